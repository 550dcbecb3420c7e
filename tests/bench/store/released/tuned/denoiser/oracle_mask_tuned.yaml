about: 'oracle_mask, the best of 3 trials: segsnr 7.399 on 1 development mixtures of embedded'
_target_: bench.oracle.OracleMask
window_ms: 64
shift_ms: 8
taper: hann
