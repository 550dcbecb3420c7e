about: A room, simulated (needs the rooms extra) or from measured responses in distortion.reverb.root
_target_: bench.distortions.reverb.Reverb
rt60_s: 0.5   # the reverberation time of simulated rooms
rooms: 6      # so many are simulated for each split
root: null    # a folder of measured impulse responses, in place of those
early_ms: 50  # the reference has the reflections within this time
