about: Extended STOI, which also holds in fluctuating noise
_target_: bench.metrics.stoi.score
options: {extended: true}
ignores_level: true
scores:
  estoi: {label: ESTOI, range: [-1, 1], min_effect: 0.005}
