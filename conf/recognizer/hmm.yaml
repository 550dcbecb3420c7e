about: Whole-word GMM-HMMs on HTK's MFCCs, trained on the corpus by the AURORA-2 recipe
_target_: bench.recognizers.hmm.Hmm
training: clean  # multi shares the strings out over the training noises and these SNRs;
                 # enhanced trains on what each system makes of those mixtures
multi_snrs_db: [.inf, 20, 15, 10, 5]
mean_normalisation: true  # of the cepstra, as in the sparse NMF paper; AURORA-2's baseline has none
insertion_penalty: 0
recipe:          # any other field of recognizer.recipe.Recipe can be added with +
  word_states: 16
  silence_states: 3
  passes: [3, 3, 3, 7]
  word_gaussians: [1, 1, 2, 3]
  silence_gaussians: [1, 2, 3, 6]
