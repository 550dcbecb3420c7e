"""Bringing a denoiser's output back to the rate of the audio, where it works at another."""

import numpy as np

from denoisers.base import TINY, Audio, Matrix
from denoisers.resampling import resample, with_length
from denoisers.stft import Stft


def restored(
    output: Audio, heard: Audio, own_rate: int, noisy: Audio, rate: int, *, with_upper_band: bool
) -> Audio:
    """`output` is what the denoiser made of `heard`, which is `noisy` at its own rate.

    With `with_upper_band`, what it could not hear is not thrown away: that follows the gain that it
    gave the octave below.
    """
    output = with_length(output, len(heard))

    def at_rate(audio: Audio) -> Audio:
        return with_length(resample(audio, own_rate, rate), len(noisy))

    enhanced = at_rate(output)
    if with_upper_band and rate > own_rate:
        stft = Stft(own_rate // 50, own_rate // 100)
        kept_share = _top_octave_energy(output, stft) / (_top_octave_energy(heard, stft) + TINY)
        gain = np.sqrt(np.minimum(kept_share, 1))
        frame_centres = stft.centres(len(heard)) * (rate / own_rate)
        enhanced += (noisy - at_rate(heard)) * np.interp(np.arange(len(noisy)), frame_centres, gain)
    return enhanced


def _top_octave_energy(audio: Audio, stft: Stft) -> Matrix:
    """One value for each frame."""
    return np.hstack([np.sum(m[len(m) // 2 :] ** 2, axis=0) for m in stft.magnitudes(audio)])
