defaults: [best, _self_]
about: Our own, set for use in front of a speech recognizer
strength: 1
mix_back: 0.15  # the fewest word errors of wav2vec2 and Whisper together, on development data
search:
  mix_back: {low: 0, high: 0.6}
