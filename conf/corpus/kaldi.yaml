about: A Kaldi data folder of your recordings, in corpus.root
_target_: bench.corpus.kaldi.Kaldi
root: null
default_metrics: [pesq, segsnr, stoi, wer]
add_noise: false  # true takes the recordings for clean speech, and mixes them with noise
