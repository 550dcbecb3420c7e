"""Resampling audio, mixing its channels down, and cutting it at its pauses."""

import librosa
import numpy as np
from numpy.typing import NDArray

from denoisers.base import Audio

#: Codecs, resamplers and programs that work in frames change a length by less than this.
LENGTH_TOLERANCE_S = 0.1
#: A channel whose correlation with the loudest one is under this is wired the other way round.
#: Loud noise of its own brings that close to 0, but unrelated channels do not come this far.
_OPPOSITE = -0.1


def resample(audio: Audio, from_rate: int, to_rate: int) -> Audio:
    if from_rate == to_rate:
        return audio
    return librosa.resample(audio, orig_sr=from_rate, target_sr=to_rate)


def working_rate(sample_rate: int) -> int:
    """The rate at which audio is denoised and scored: PESQ knows only 8 and 16 kHz."""
    return 16000 if sample_rate >= 16000 else 8000


def pieces(audio: Audio, sample_rate: int, longest_s: int) -> list[slice]:
    """Stretches of at most `longest_s` that hold speech, cut at the quietest tenth of a second."""
    step, longest = sample_rate // 10, longest_s * 10
    energy = np.add.reduceat(np.square(audio), np.arange(0, len(audio), step))
    cuts = [0]
    while len(energy) - cuts[-1] > longest:
        first, last = cuts[-1] + longest // 2, min(cuts[-1] + longest - 1, len(energy) - 50)
        cuts.append(first + int(energy[first:last].argmin()))
    edges = [None, *(cut * step + step // 2 for cut in cuts[1:]), None]
    # Heard by itself, a long pause's hiss would be taken for speech.
    speech = np.maximum.reduceat(energy, cuts) > 1e-3 * energy.max()
    return [slice(edges[index], edges[index + 1]) for index in np.flatnonzero(speech)]


def to_mono(samples: NDArray[np.float32]) -> Audio:
    """The mean of samples x channels, with any channel in opposite phase turned over first."""
    if samples.shape[1] == 1:
        return samples[:, 0] + 0  # As in any mean, -0 becomes 0, and so hashes alike.
    offset = samples.mean(axis=0, dtype=np.float64)
    products = samples.T @ samples / len(samples) - np.outer(offset, offset)
    power = products.diagonal().clip(0)
    loudest = power.argmax()
    is_opposite = products[loudest] < _OPPOSITE * np.sqrt(power * power[loudest])
    signs = np.where(is_opposite == is_opposite[0], 1, -1).astype(np.float32)
    mono: Audio = (samples * signs if is_opposite.any() else samples).mean(axis=1)
    return mono
