defaults: [best, _self_]
about: Our own, set for use in front of a speech recognizer
mix_back: 0.2
search:
  mix_back: {low: 0, high: 0.6}
