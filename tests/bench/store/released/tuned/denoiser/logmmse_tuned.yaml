about: 'logmmse, the best of 3 trials: segsnr 0.823 on 1 development mixtures of embedded'
_target_: denoisers.statistical.LogMmse
window_ms: 32
shift_ms: 4
taper: hann
tracker: gerkmann
noise_ms: 72
prior_ms: 396
prior_floor_db: -25
gain_floor_db: -60
