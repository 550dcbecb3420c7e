about: The error split into artifacts (SAR) and leftover noise (residual SNR)
_target_: bench.metrics.sar.score
needs_noisy_input: true
ignores_level: true
options: {filter_ms: 32}  # 512 taps at 16 kHz, as in BSS Eval
scores:
  sar: {label: SAR, unit: dB, range: [-100, 100], min_effect: 0.2}
  residual_snr: {label: Residual SNR, unit: dB, range: [-100, 100], min_effect: 0.2}
