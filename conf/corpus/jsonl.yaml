about: A NeMo-style manifest of your recordings, in corpus.path
_target_: bench.corpus.jsonl.Jsonl
path: null
default_metrics: [pesq, segsnr, stoi, wer]
add_noise: false  # true takes the recordings for clean speech, and mixes them with noise
