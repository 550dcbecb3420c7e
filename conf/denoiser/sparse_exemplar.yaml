about: Sparse sums of exemplars that span 12 Mel frames, after Gemmeke and others
_target_: denoisers.sparse_exemplar.SparseExemplar
window_ms: 64
shift_ms: 16
taper: hann
n_bases: 800                # exemplars per source
supervision: speaker_noise  # or none (general speech, pooled noise), noise, speaker
mel_bands: 26
span: 12                    # frames in an exemplar
lambda_speech: 1            # L1 penalties, tuned on development data
lambda_noise: 0
steps: 18                   # of the KL solver
training_frames: 41000      # at most, per source
