about: 'dynamic_exemplar, the best of 15 trials: pesq_raw 2.61 on 72 development mixtures of fsdd'
_target_: denoisers.exemplar.Exemplar
window_ms: 64
shift_ms: 16
taper: hann
n_bases: 600
supervision: speaker_noise
atoms: random
beta_speech: 0.252
beta_noise: 0.0316
prior: dynamic
order: 1
mel_bands: null
sparsity: 0
steps: 27
transition_steps: 10
training_frames: 41000
