# What `paper` stands for in an experiment's file.
sparse_nmf: >
  The sparse NMF paper: "Speech Denoising Using Non-negative Matrix Factorization with
  Kullback-Leibler Divergence and Sparseness Constraints", doi:10.1007/978-3-642-35292-8_22.
  SS is spectral subtraction. OND (offline noise data) is NMF with a noise dictionary that is learned
  beforehand for each noise type. VADND (voice activity detector noise data) learns that dictionary
  from each utterance's own pauses.
exemplar: >
  The exemplar paper: Mohammadiha and Doclo, "Single-channel dynamic exemplar-based speech
  enhancement", Interspeech 2014. PLCA is probabilistic latent component analysis, a form of NMF.
aurora2: >
  AURORA-2: Hirsch and Pearce, "The AURORA experimental framework for the performance evaluation of
  speech recognition systems under noisy conditions", ISCA ITRW ASR2000.
