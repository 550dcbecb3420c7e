defaults: [_pretrained, _self_]
about: Any speech-to-text model on Hugging Face, named by recognizer.model (needs the asr extra)
_target_: bench.recognizers.pretrained.Transformers
model: null  # such as facebook/wav2vec2-base-960h, or a folder
