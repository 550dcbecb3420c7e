about: The Opus codec
_target_: bench.distortions.codec.Codec
kbps: 12
encoder: libopus
container: ogg
rates: [8000, 12000, 16000, 24000, 48000]
options: {vbr: "off", application: audio, compression_level: 1}
