about: "Control: no denoising, for a run of the baseline alone"
_target_: bench.systems.Unprocessed
