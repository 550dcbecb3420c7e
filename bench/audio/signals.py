"""The rates of audio, mixing its channels down, and cutting it at its pauses."""

import numpy as np
from numpy.typing import NDArray

from denoisers.base import TINY, Audio, Matrix

#: Codecs, resamplers and programs that work in frames change a length by less than this.
LENGTH_TOLERANCE_S = 0.1
#: Audio is mixed and scored at its own rate, between these two.
LOWEST_RUN_RATE, HIGHEST_RUN_RATE = 8000, 48000
#: A channel whose correlation with the leading one is under this is wired the other way round.
_OPPOSITE = -0.5
#: So many samples from its start show a channel's phase against a reference.
_COMPARED = 2**21


def is_narrower(sample_rate: int, than: int) -> bool:
    """Whether it lacks a part of the other rate's band that matters. 44.1 kHz lacks none of 48."""
    return sample_rate < 0.9 * than


def working_rate(sample_rate: int) -> int:
    """The rate for whatever knows only 8 and 16 kHz, as PESQ and our own denoisers do."""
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


def to_mono(samples: NDArray[np.float32], reference: Audio | None = None) -> Audio:
    """The mean of samples x channels, with any channel in opposite phase turned over first.

    Loud noise can hide the phase of the speech, or feign the opposite one. A reference shows it.
    """
    if samples.shape[1] == 1:
        return samples[:, 0] + 0  # As in any mean, -0 becomes 0, and so hashes alike.
    likeness = _to_loudest(samples) if reference is None else _to_reference(samples, reference)
    is_opposite = likeness < _OPPOSITE
    signs = np.where(is_opposite == is_opposite[0], 1, -1).astype(np.float32)
    mono: Audio = (samples * signs if is_opposite.any() else samples).mean(axis=1)
    return mono


def _to_loudest(samples: NDArray[np.float32]) -> Matrix:
    """Each channel's correlation with the loudest one."""
    offset = samples.mean(axis=0, dtype=np.float64)
    products = samples.T @ samples / len(samples) - np.outer(offset, offset)
    power = products.diagonal().clip(TINY)
    correlation: Matrix = products[power.argmax()] / np.sqrt(power * power.max())
    return correlation


def _to_reference(samples: NDArray[np.float32], reference: Audio) -> Matrix:
    """How much of the reference each channel holds, over the most that any does, at their delay."""
    import scipy.fft

    samples, reference = samples[:_COMPARED], reference[:_COMPARED]
    size = scipy.fft.next_fast_len(len(samples) + len(reference), real=True)
    cross = scipy.fft.rfft(samples.T, size) * scipy.fft.rfft(reference, size).conj()
    products = scipy.fft.irfft(cross, size)
    at_delay = products[:, np.abs(products).sum(axis=0).argmax()]
    shares: Matrix = at_delay / (at_delay[np.abs(at_delay).argmax()] or 1)
    return shares
