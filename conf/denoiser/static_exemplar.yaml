defaults: [_exemplar, _self_]
about: Exemplar dictionaries, frame by frame
beta_speech: 0
beta_noise: 0
search: {beta_speech: null, beta_noise: null}  # any other beta is the dynamic method
