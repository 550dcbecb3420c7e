about: Short-time objective intelligibility
_target_: bench.metrics.stoi.score
ignores_level: true
scores:
  stoi: {label: STOI, range: [0, 1], min_effect: 0.005}
