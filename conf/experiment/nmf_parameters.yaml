about: "Sparse NMF paper, section 4.2: window length, frame shift and number of bases"
paper: sparse_nmf
overrides: denoiser=ond split=dev test_noises=[car] metrics=[pesq] sample_rate=8000 limit=200
sweeps:
  - denoiser.window_ms=10,15,20,25,30,35,40,45
  - denoiser.shift_ms=1,2.5,5,10
  - denoiser.n_bases=10,20,30,40,50,60,70,80
  - denoiser.cost=euclidean
embedded: limit=8
centre: {denoiser: ond, window_ms: 40, shift_ms: 2.5, n_bases: 50, cost: kl}
layout: bench.papers.nmf.parameters
margins: {pesq_raw: 0.05}
claims:
  - statement: Windows of 25 to 45 ms give a higher PESQ than windows of 10 or 15 ms
    section: "4.2"
    first: {window_ms: [25, 30, 35, 40, 45]}
    second: {window_ms: [10, 15]}
  - statement: A shorter frame shift gives a higher PESQ, so 1 to 5 ms beat 10 ms
    section: "4.2"
    first: {shift_ms: [1, 2.5, 5]}
    second: {shift_ms: 10}
  - statement: Fewer than 30 bases give a lower PESQ than 40 to 80
    section: "4.2"
    first: {n_bases: [40, 50, 60, 70, 80]}
    second: {n_bases: [10, 20]}
  - statement: From 40 to 80 bases, PESQ is about the same
    section: "4.2"
    relation: similar
    first: {n_bases: [40, 60, 70, 80]}
    second: {n_bases: 50}
  - statement: The KL divergence gives a higher PESQ than the Euclidean distance
    section: "4.2"
    first: {cost: kl}
    second: {cost: euclidean}
