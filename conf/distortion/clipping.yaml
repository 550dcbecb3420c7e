about: An overdriven input
_target_: bench.distortions.clipping.Clipping
share: 0.1  # of each recording's samples
