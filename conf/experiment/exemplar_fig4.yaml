about: "Exemplar paper, Fig. 4: gains with general speech and noise models"
paper: exemplar
overrides: >
  noise.types=[babble,factory,highway,city] noise.dev_share=0 test_noises=[babble,city]
  snrs_db=[0,5,10] metrics=[segsnr,pesq] sample_rate=16000 limit=14
sweeps:
  - >
    denoiser=dynamic_exemplar,static_exemplar,hybrid_mel,sparse_exemplar,gamma_mmse,flat_prior
    denoiser.supervision=none denoiser.n_bases=3200
  # Fig. 2's systems, to measure what less supervision costs
  - denoiser=dynamic_exemplar,static_exemplar,hybrid_mel,sparse_exemplar
embedded: limit=8 denoiser.training_frames=12000
centre: {supervision: none}
layout: bench.papers.exemplar.general
margins: {segsnr: 0.5, pesq_raw: 0.05}
claims:
  - statement: With general models, dynamic exemplars beat the static and the hybrid method
    section: "4.2"
    first: {denoiser: dynamic_exemplar}
    second: {denoiser: [static_exemplar, hybrid_mel]}
    each: {noise: [babble, city]}
  - statement: With general models, dynamic exemplars beat sparse exemplars and spectral enhancement
    section: "4.2"
    first: {denoiser: dynamic_exemplar}
    second: {denoiser: [sparse_exemplar, gamma_mmse]}
    each: {noise: [babble, city]}
  - statement: "Control: with general models too, a flat prior is worse than the dynamic one"
    section: "3.1; the control is ours"
    first: {denoiser: dynamic_exemplar}
    second: {denoiser: flat_prior}
    each: {noise: [babble, city]}
  - statement: In babble at 10 dB, the hybrid method falls far behind full resolution
    section: "4.2"
    relation: much_better
    first: {denoiser: dynamic_exemplar}
    second: {denoiser: hybrid_mel}
    each: {noise: babble, snr_db: 10}
  - statement: Every exemplar method does worse with general models than with supervised ones
    section: "4.2"
    first:
      denoiser: [dynamic_exemplar, static_exemplar, hybrid_mel, sparse_exemplar]
      supervision: speaker_noise
    second: {supervision: none}
    alike: [denoiser]
