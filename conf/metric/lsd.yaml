about: Log-spectral distance over the whole band
_target_: bench.metrics.lsd.score
full_band: true
scores:
  lsd: {label: LSD, unit: dB, range: [0, null], higher_is_better: false, min_effect: 0.2}
