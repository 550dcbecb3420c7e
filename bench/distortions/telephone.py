"""A telephone line: a band-pass filter, and G.711's mu-law at 8 kHz."""

from dataclasses import dataclass

import numpy as np

from bench.audio import resample
from bench.distortions import Channel
from bench.distortions.codec import through_codec
from denoisers.base import Audio, require

RATE, _TAPS = 8000, 257


@dataclass(frozen=True)
class Telephone(Channel):
    """The filter is 6 dB down at `low_hz` and `high_hz`, and changes no phase."""

    low_hz: float
    high_hz: float

    def __post_init__(self) -> None:
        require(self, "low_hz", 50, 1000)
        require(self, "high_hz", 1500, 3600)

    def __call__(self, audio: Audio, sample_rate: int, rng: np.random.Generator) -> Audio:
        from scipy.signal import firwin, oaconvolve

        band = firwin(_TAPS, [self.low_hz, self.high_hz], pass_zero=False, fs=RATE)
        narrow = oaconvolve(resample(audio, sample_rate, RATE), band.astype(np.float32), "same")
        coded = through_codec(narrow, RATE, "wav", "pcm_mulaw")
        return resample(coded.audio, RATE, sample_rate)[: len(audio)]
