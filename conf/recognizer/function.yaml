defaults: [_outside, _self_]
about: Your Python function hear(audio, sample_rate), named by recognizer.target=module.name
_target_: bench.recognizers.outside.Function
target: null
options: {}  # keyword arguments: recognizer.options.beam=4
