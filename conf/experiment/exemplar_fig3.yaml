about: "Exemplar paper, Fig. 3: gains against the number of exemplars"
paper: exemplar
overrides: >
  denoiser.supervision=none denoiser.n_bases=200,800,1600,3200
  noise.types=[babble,factory,highway,city] noise.dev_share=0
  snrs_db=[5] metrics=[segsnr,pesq] sample_rate=16000 limit=14
sweeps:
  - denoiser=dynamic_exemplar denoiser.atoms=random,manifold
  - denoiser=sparse_exemplar
embedded: limit=8 denoiser.training_frames=12000
centre: {denoiser: dynamic_exemplar, atoms: random}
layout: bench.papers.exemplar.sizes
margins: {segsnr: 0.5, pesq_raw: 0.05}
claims:
  - statement: Above 1600 exemplars, how they are selected does not matter
    section: "4.2"
    relation: similar
    first: {n_bases: 3200, atoms: manifold}
    second: {n_bases: 3200, atoms: random}
  - statement: Above 1600 exemplars, their number matters little
    section: "4.2"
    relation: similar
    first: {n_bases: 3200, atoms: [random, manifold]}
    second: {n_bases: 1600}
    alike: [atoms]
  - statement: At every size, dynamic exemplars beat sparse exemplars by a wide gap
    section: "4.2"
    relation: much_better
    first: {n_bases: [200, 800, 1600, 3200]}
    second: {denoiser: sparse_exemplar}
    alike: [n_bases]
