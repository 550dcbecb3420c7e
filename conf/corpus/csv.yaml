about: Your manifest in corpus.path, of clean speech, noisy recordings or pairs
_target_: bench.corpus.table.Table
path: null
