about: The MP3 codec
_target_: bench.distortions.codec.Codec
kbps: 32  # from 32 kHz on, the least that it has
encoder: libmp3lame
container: mp3
rates: [8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000]
options: {}
