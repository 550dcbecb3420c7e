about: "Sparse NMF paper, Fig. 5 and Table 1: word accuracy"
paper: sparse_nmf
overrides: denoiser.omega=1.25 denoiser.alpha_h=0.2 metrics=[accuracy] sample_rate=8000
sweeps:
  - denoiser=ss,ond,vadnd
embedded: limit=24
layout: bench.papers.nmf.recognition
printed:  # Table 1 of the paper: AURORA-2 test set A, word accuracy in % over all SNRs
  subway: {ond: 77.12, vadnd: 76.62, ss: 73.95, noisy: 65.34}
  babble: {ond: 70.19, vadnd: 69.66, ss: 65.35, noisy: 66.83}
  car: {ond: 75.29, vadnd: 74.94, ss: 75.72, noisy: 63.86}
  exhibition: {ond: 71.81, vadnd: 70.66, ss: 68.83, noisy: 62.23}
margins: {accuracy: 2}
claims:
  - statement: >
      In subway, babble and exhibition noise from -5 to 10 dB, OND and VADND give a higher word
      accuracy than SS
    section: "5.2"
    first: {denoiser: [ond, vadnd]}
    second: {denoiser: ss}
    each: {noise: [subway, babble, exhibition], snr_db: [-5, 0, 5, 10]}
  - statement: >
      In subway, babble and exhibition noise from -5 to 10 dB, OND and VADND give a higher word
      accuracy than no denoising
    section: "5.2"
    first: {denoiser: [ond, vadnd]}
    second: {denoiser: noisy}
    each: {noise: [subway, babble, exhibition], snr_db: [-5, 0, 5, 10]}
  - statement: >
      In subway, babble and exhibition noise at 15 and 20 dB, OND and VADND change word accuracy
      little
    section: "5.2"
    relation: similar
    first: {denoiser: [ond, vadnd]}
    second: {denoiser: noisy}
    each: {noise: [subway, babble, exhibition]}
    over: {snr_db: [15, 20]}
  - statement: In babble at 15 and 20 dB, SS is worse than OND, VADND and no denoising
    section: "5.2"
    first: {denoiser: [ond, vadnd, noisy]}
    second: {denoiser: ss}
    over: {noise: babble, snr_db: [15, 20]}
  - statement: Averaged over the SNRs, OND and VADND beat SS in subway, babble and exhibition noise
    section: "5.2, Table 1"
    first: {denoiser: [ond, vadnd]}
    second: {denoiser: ss}
    each: {noise: [subway, babble, exhibition]}
    over: {snr_db: [-5, 0, 5, 10, 15, 20]}
  - statement: In car noise, OND and VADND give about the word accuracy of SS
    section: "5.2, Table 1"
    relation: similar
    first: {denoiser: [ond, vadnd]}
    second: {denoiser: ss}
    over: {noise: car, snr_db: [-5, 0, 5, 10, 15, 20]}
  - statement: On average, OND gives a higher word accuracy than VADND
    section: "5.2, Table 1"
    first: {denoiser: ond}
    second: {denoiser: vadnd}
