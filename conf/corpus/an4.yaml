about: AN4's connected digits from 84 speakers, tested in speaker folds; 16 kHz
_target_: bench.corpus.an4.An4
default_folds: 6
root: null        # your copy; by default the folder of downloads
download: false   # true fetches what is missing
dev_speakers: 12  # they are never tested
source:
  folder: an4
  credit: AN4 (Carnegie Mellon University)
  licence: CMU's BSD-style licence
  archives:
    an4:
      file: an4-b567d132.tar.gz
      url: https://github.com/cmusphinx/an4/archive/b567d132f43304e70a2b2eca6077f22255311812.tar.gz
      # GitHub may pack a commit anew, so this is the SHA-256 of the samples and words that are used.
      checksum: content:98b7806b842a67b629abf7eb45e28ad1f88d1123176d808dfb3684f9ae386be0
