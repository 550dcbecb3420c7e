about: "Sparse NMF paper, Fig. 3: relative PESQ against alpha_h and omega"
paper: sparse_nmf
overrides: >
  denoiser=ond,vadnd denoiser.update=spread,printed
  split=dev test_noises=[car] metrics=[pesq] sample_rate=8000 limit=200
sweeps:
  - denoiser.alpha_h=0,0.3,0.6,1,1.2 denoiser.omega=1
  - denoiser.alpha_h=0 denoiser.omega=1,1.5,2,2.5
embedded: limit=8
centre: {denoiser: ond, update: spread, alpha_h: 0, omega: 1}
layout: bench.papers.nmf.regularisation
margins: {pesq_raw: 0.05}
claims:
  - statement: For OND, both alpha_h = 1 and omega = 2 give a higher PESQ than no regularisation
    section: "4.2"
    first: [{alpha_h: 1}, {omega: 2}]
    second: {alpha_h: 0, omega: 1}
  - statement: For VADND, both alpha_h = 1 and omega = 2 give a higher PESQ than no regularisation
    section: "4.2"
    first: [{denoiser: vadnd, alpha_h: 1}, {denoiser: vadnd, omega: 2}]
    second: {denoiser: vadnd, alpha_h: 0, omega: 1}
  - statement: With equation 4 exactly as printed, both alpha_h = 1 and omega = 2 raise OND's PESQ
    section: "2, 4.2"
    first: [{update: printed, alpha_h: 1}, {update: printed, omega: 2}]
    second: {update: printed, alpha_h: 0, omega: 1}
  - statement: For OND, no other alpha_h is clearly better than 1
    section: "4.2"
    relation: no_worse
    first: {alpha_h: 1}
    second: {alpha_h: [0, 0.3, 0.6, 1.2]}
  - statement: For OND, no other omega is clearly better than 2
    section: "4.2"
    relation: no_worse
    first: {omega: 2}
    second: {omega: [1, 1.5, 2.5]}
