about: Weighted spectral slope distance; lower is better
_target_: bench.metrics.wss.score
ignores_level: true
scores:
  wss: {label: WSS, range: [0, null], higher_is_better: false, min_effect: 1.0}
