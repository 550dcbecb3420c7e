defaults: [best, _self_]
about: Our own, set for use in front of a speech recognizer
mix_back: 0.2
