defaults: [_outside, _self_]
about: Any program that prints the words, as recognizer.command="prog {input}"
_target_: bench.recognizers.outside.Command
command: null   # with {output} in it, the words are read from that file
timeout_s: 300  # for each file
format: pcm16   # of the WAV file that it gets; or float
