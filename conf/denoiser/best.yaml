about: "Our own: a trained mask network, for any speaker and noise"
_target_: denoisers.best.Best
weights: null  # a file from `python -m bench train`; by default those that it ships with
strength: 0.9  # scales each gain in dB; less leaves more noise and takes less of the speech
search:        # what `tune` tries
  strength: {low: 0.5, high: 1.3}
