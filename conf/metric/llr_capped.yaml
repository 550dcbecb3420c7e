about: LLR with each frame at most 2, as in Loizou's stand-alone program; lower is better
_target_: bench.metrics.llr.score
options: {cap: 2}
ignores_level: true
scores:
  llr_capped: {label: Capped LLR, range: [0, 2], higher_is_better: false, min_effect: 0.02}
