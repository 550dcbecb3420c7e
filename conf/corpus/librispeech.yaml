about: LibriSpeech sentences with transcripts; 16 kHz
_target_: bench.corpus.librispeech.LibriSpeech
default_limit: 100  # limit=null takes them all
root: null       # your copy; by default the folder of downloads
download: false  # true fetches what is missing
subset: null     # clean or other; by default clean, where both are there
adapt_per_speaker: 0  # first utterances of each speaker, set aside for speaker-dependent models
source:
  folder: librispeech
  credit: LibriSpeech dev-clean (Panayotov, Chen, Povey, Khudanpur)
  licence: CC BY 4.0
  archives:
    dev-clean:
      file: dev-clean.tar.gz
      url: https://www.openslr.org/resources/12/dev-clean.tar.gz
      checksum: sha256:76f87d090650617fca0cac8f88b9416e0ebf80350acb97b343a85fa903728ab3
