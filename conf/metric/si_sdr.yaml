about: Scale-invariant signal-to-distortion ratio
_target_: bench.metrics.si_sdr.score
ignores_level: true
full_band: true
scores:
  si_sdr: {label: SI-SDR, unit: dB, range: [-100, 100], min_effect: 0.2}
