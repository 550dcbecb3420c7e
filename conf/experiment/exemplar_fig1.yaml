about: "Exemplar paper, Fig. 1: speech and babble on a simplex of three Mel bands"
paper: exemplar
overrides: noise.types=[babble] noise.dev_share=0 sample_rate=16000
layout: bench.papers.simplex.figure
