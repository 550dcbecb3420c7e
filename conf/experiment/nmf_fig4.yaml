about: "Sparse NMF paper, Fig. 4: relative PESQ of SS, OND and VADND by noise and SNR"
paper: sparse_nmf
overrides: metrics=[pesq] sample_rate=8000 limit=200
sweeps:
  - denoiser=ss,ond,vadnd
embedded: limit=16
layout: bench.papers.nmf.quality
margins: {pesq_raw: 0.05}
claims:
  - statement: >
      In subway, babble and exhibition noise from -5 to 10 dB, OND and VADND beat SS on PESQ
    section: "4.3"
    first: {denoiser: [ond, vadnd]}
    second: {denoiser: ss}
    each: {noise: [subway, babble, exhibition], snr_db: [-5, 0, 5, 10]}
  - statement: >
      In subway, babble and exhibition noise at 15 dB, OND and VADND are about as good as SS
    section: "4.3"
    relation: similar
    first: {denoiser: [ond, vadnd]}
    second: {denoiser: ss}
    each: {noise: [subway, babble, exhibition], snr_db: 15}
  - statement: In subway, babble and exhibition noise at 20 dB, SS beats OND and VADND
    section: "4.3"
    first: {denoiser: ss}
    second: {denoiser: [ond, vadnd]}
    each: {noise: [subway, babble, exhibition], snr_db: 20}
  - statement: In car noise from -5 to 5 dB, OND beats SS
    section: "4.3"
    first: {denoiser: ond}
    second: {denoiser: ss}
    each: {noise: car, snr_db: [-5, 0, 5]}
  - statement: In car noise from 10 to 20 dB, SS beats OND
    section: "4.3"
    first: {denoiser: ss}
    second: {denoiser: ond}
    each: {noise: car, snr_db: [10, 15, 20]}
  - statement: In car noise, SS beats VADND at every SNR
    section: "4.3"
    first: {denoiser: ss}
    second: {denoiser: vadnd}
    each: {noise: car, snr_db: [-5, 0, 5, 10, 15, 20]}
  - statement: Averaged over the noises from -5 to 10 dB, OND and VADND beat SS on PESQ
    section: "4.3, 6"
    first: {denoiser: [ond, vadnd]}
    second: {denoiser: ss}
    over: {snr_db: [-5, 0, 5, 10]}
  - statement: OND beats VADND on PESQ in every noise at every SNR
    section: "4.3"
    first: {denoiser: ond}
    second: {denoiser: vadnd}
    each: {noise: [subway, babble, car, exhibition], snr_db: [-5, 0, 5, 10, 15, 20]}
  - statement: VADND improves PESQ in every noise, without being told its type
    section: "4.3"
    first: {denoiser: vadnd}
    second: {denoiser: noisy}
    each: {noise: [subway, babble, car, exhibition]}
