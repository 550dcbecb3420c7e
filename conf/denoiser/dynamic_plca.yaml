defaults: [_exemplar, _self_]
about: Compact learned dictionaries with a fourth-order prediction
atoms: learned
n_bases: 60
order: 4
beta_speech: 0.5
beta_noise: 0.2
transition_steps: 30
search:
  n_bases: {choices: [30, 60, 120]}
