"""Changing the rate and the length of audio."""

from math import ceil

import numpy as np
import soxr

from denoisers.base import Audio


def resample(audio: Audio, from_rate: int, to_rate: int) -> Audio:
    """The samples that `librosa.resample` gives, without the second that it takes to import."""
    if from_rate == to_rate:
        return audio
    length = ceil(len(audio) * (to_rate / from_rate))
    return with_length(soxr.resample(audio, from_rate, to_rate, "HQ"), length)


def with_length(audio: Audio, length: int) -> Audio:
    """Cut short, or filled up with zeros."""
    return np.pad(audio[:length], (0, max(length - len(audio), 0)))
