_target_: denoisers.exemplar.Exemplar
window_ms: 64
shift_ms: 16
taper: hann
n_bases: 800                # atoms per source
supervision: speaker_noise  # or none (general speech, pooled noise), noise, speaker
atoms: random               # exemplars by random frame shift; or manifold; or learned by PLCA
beta_speech: 0.4            # weights of the predicted activations
beta_noise: 0.1
prior: dynamic              # or flat
order: 1                    # frames that the prediction looks back
mel_bands: null             # find the activations on this many Mel bands
sparsity: 0                 # sparse PLCA's entropic prior
steps: 18                   # of the KL solver; 18 go as far as 100 plain updates
transition_steps: 10
training_frames: 41000      # at most, per source
search:                     # what `tune` tries
  n_bases: {choices: [200, 600, 800]}
  beta_speech: {low: 0.05, high: 0.8}  # both at 0 would be the static method
  beta_noise: {low: 0, high: 0.5}
  steps: {choices: [9, 18, 27]}
