about: Your ready-made pairs, in corpus.clean and corpus.noisy
_target_: bench.corpus.pairs.Pairs
clean: null  # without it, only scores that need no reference
noisy: null
