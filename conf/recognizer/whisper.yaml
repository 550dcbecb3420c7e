defaults: [_pretrained, _self_]
about: OpenAI's pretrained Whisper (needs the asr extra)
_target_: bench.recognizers.whisper.Whisper
model: openai/whisper-base  # a name on Hugging Face, or a folder
