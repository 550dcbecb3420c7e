about: VoiceBank-DEMAND, ready-made pairs; scored at 16 kHz
_target_: bench.corpus.voicebank.VoiceBank
root: null       # your copy; by default the folder of downloads
download: false  # true fetches what is missing
default_sample_rate: 16000  # as in the literature; the files have 48000
dev_speakers: [p226, p287]  # of the training set, if you have it
source:
  folder: voicebank
  credit: VoiceBank-DEMAND test set (Valentini-Botinhao)
  licence: CC BY 4.0
  archives:
    clean_testset_wav:
      file: clean_testset_wav.zip
      url: https://datashare.ed.ac.uk/bitstreams/dec213d3-bf57-4777-9663-c24bdce92d5e/download
      checksum: md5:34eb1c0ba7ef667e9b966866c542fc16
    noisy_testset_wav:
      file: noisy_testset_wav.zip
      url: https://datashare.ed.ac.uk/bitstreams/13c1bfbf-14a6-41db-9b41-8f7310f01ad5/download
      checksum: md5:fb1b86caa31e8ba5b506c0c64da9aab5
