about: Loizou's segmental SNR
_target_: bench.metrics.segsnr.score
full_band: true
scores:
  segsnr: {label: SegSNR, unit: dB, range: [-10, 35], min_effect: 0.2}
