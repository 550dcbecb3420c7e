about: PESQ (P.862) raw and MOS-LQO, and wideband at 16 kHz
_target_: bench.metrics.pesq.score
any_length: true
ignores_level: true
scores:
  pesq_raw: {label: Raw PESQ, range: [-0.5, 4.5], min_effect: 0.02}
  pesq_lqo: {label: PESQ MOS-LQO, range: [1.0, 4.55], min_effect: 0.02}
  pesq_wb: {label: Wideband PESQ, range: [1.0, 4.65], min_effect: 0.02}
