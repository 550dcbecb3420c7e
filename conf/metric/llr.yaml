about: Log-likelihood ratio of the LPC spectra, as in the composite measures; lower is better
_target_: bench.metrics.llr.score
ignores_level: true
scores:
  llr: {label: LLR, range: [0, null], higher_is_better: false, min_effect: 0.02}
