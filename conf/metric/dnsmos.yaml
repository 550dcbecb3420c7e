about: DNSMOS, which needs no clean reference (needs the dnsmos extra)
_target_: bench.metrics.dnsmos.score
needs_reference: false
extra: {dnsmos: [speechmos, onnx, onnxruntime]}
scores:
  dnsmos_sig: {label: DNSMOS SIG, range: [0, 5], min_effect: 0.03}
  dnsmos_bak: {label: DNSMOS BAK, range: [0, 5], min_effect: 0.03}
  dnsmos_ovrl: {label: DNSMOS OVRL, range: [0, 5], min_effect: 0.03}
  dnsmos_p808: {label: DNSMOS P.808, range: [0, 5], min_effect: 0.03}
