about: The telephone band and mu-law
_target_: bench.distortions.telephone.Telephone
low_hz: 300
high_hz: 3400
