about: "Exemplar paper, Fig. 2: gains with speaker- and noise-dependent models"
paper: exemplar
overrides: >
  noise.types=[babble,factory,highway,city] noise.dev_share=0 test_noises=[babble,city]
  snrs_db=[0,5,10] metrics=[segsnr,pesq] sample_rate=16000 limit=14
sweeps:
  - denoiser=dynamic_exemplar,static_exemplar,hybrid_mel,sparse_exemplar,dynamic_plca,gamma_mmse
  - denoiser=flat_prior
embedded: limit=8
layout: bench.papers.exemplar.supervised
margins: {segsnr: 0.5, pesq_raw: 0.05}
claims:
  - statement: Dynamic exemplars beat static ones
    section: "4.1"
    first: {denoiser: dynamic_exemplar}
    second: {denoiser: static_exemplar}
    each: {noise: [babble, city]}
  - statement: "Control: the dynamics do it, not the two prior weights alone, so a flat prior is worse"
    section: "3.1; the control is ours"
    first: {denoiser: dynamic_exemplar}
    second: {denoiser: flat_prior}
    each: {noise: [babble, city]}
  - statement: Full resolution beats the hybrid with Mel bands
    section: "4.1, 5"
    first: {denoiser: dynamic_exemplar}
    second: {denoiser: hybrid_mel}
    each: {noise: [babble, city]}
  - statement: Dynamic exemplars beat sparse exemplars, dynamic PLCA and spectral enhancement
    section: "4.1"
    first: {denoiser: dynamic_exemplar}
    second: {denoiser: [sparse_exemplar, dynamic_plca, gamma_mmse]}
    each: {noise: [babble, city]}
  - statement: In babble, the earlier supervised methods do not clearly beat spectral enhancement
    section: "4.1"
    relation: no_worse
    first: {denoiser: gamma_mmse}
    second: {denoiser: [sparse_exemplar, dynamic_plca]}
    each: {noise: babble}
  - statement: In city traffic, every supervised method beats spectral enhancement
    section: "4.1"
    first: {denoiser: [dynamic_exemplar, static_exemplar, hybrid_mel, sparse_exemplar, dynamic_plca]}
    second: {denoiser: gamma_mmse}
    each: {noise: city}
