about: "AURORA-2's official baseline: set A, clean training, no denoising"
paper: aurora2
overrides: >
  corpus=aurora2 corpus.dev_per_subset=0 recognizer.mean_normalisation=false
  snrs_db=[inf,20,15,10,5,0,-5] metrics=[accuracy] sample_rate=8000
sweeps:
  - denoiser=none
layout: bench.papers.aurora.baseline
printed:  # Word accuracy in % by SNR, as the corpus gives it for the ETSI front end
  subway: {.inf: 98.93, 20: 97.05, 15: 93.49, 10: 78.72, 5: 52.16, 0: 26.01, -5: 11.18}
  babble: {.inf: 99.00, 20: 90.15, 15: 73.76, 10: 49.43, 5: 26.81, 0: 9.28, -5: 1.57}
  car: {.inf: 98.96, 20: 97.41, 15: 90.04, 10: 67.01, 5: 34.09, 0: 14.46, -5: 9.39}
  exhibition: {.inf: 99.20, 20: 96.39, 15: 92.04, 10: 75.66, 5: 44.83, 0: 18.05, -5: 9.60}
