about: Berouti spectral subtraction, with the noise taken from the pauses
_target_: denoisers.subtraction.SpectralSubtraction
window_ms: 40
shift_ms: 2.5
taper: hamming
oversubtraction: 4  # at a frame SNR of 0 dB; it falls to 1 at 20 dB
floor: 0.02         # share of the noise power that is left
domain: power       # or magnitude
vad: adaptive       # or g729b, endpoints (side information), or a function's dotted name
search:             # what `tune` tries
  window_ms: {choices: [20, 32, 40, 64]}
  oversubtraction: {low: 1, high: 8}
  floor: {low: 0.001, high: 0.3, log: true}
