defaults: [_statistical, _self_]
about: Amplitude estimator with a generalised Gamma prior and Hendriks's noise tracker
_target_: denoisers.statistical.GammaMmse
window_ms: 64
shift_ms: 16
tracker: hendriks  # or gerkmann
prior_ms: 792      # 0.98 at a shift of 16 ms
search:
  window_ms: {choices: [32, 48, 64]}  # at least twice the shift
