about: Your clean speech, a folder per speaker
_target_: bench.corpus.folder.Folder
root: null
test_per_speaker: null  # the last files by name: by default 1, or all if there is only one folder
dev_per_speaker: 0      # the files before those
