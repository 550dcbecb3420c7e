about: Loizou's frequency-weighted segmental SNR
_target_: bench.metrics.segsnr.frequency_weighted
ignores_level: true
scores:
  fwsegsnr: {label: fwSegSNR, unit: dB, range: [-10, 35], min_effect: 0.2}
