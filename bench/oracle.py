"""The ceiling for methods that scale short-time magnitudes. It alone sees the clean audio."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from bench.corpus.manifest import Mixture
from bench.systems import Lookup
from denoisers.base import Audio, wiener_gain
from denoisers.resampling import with_length
from denoisers.stft import Framing


@dataclass(frozen=True, kw_only=True)
class OracleMask(Framing, Lookup):
    """The Wiener gain from the true speech and noise powers, applied to the noisy spectrum."""

    side_information: ClassVar[tuple[str, ...]] = ("clean audio",)
    may_shift: ClassVar[bool] = False

    def output(self, mixture: Mixture, noisy: Audio, sample_rate: int) -> Audio:
        stft = self.stft(sample_rate)
        assert mixture.reference is not None
        clean = with_length(mixture.reference.read(sample_rate), len(noisy))
        heard, speech = (stft.analyse(np.pad(x, stft.window)) for x in (noisy, clean))
        gain = wiener_gain(np.abs(speech) ** 2, np.abs(heard - speech) ** 2)
        return stft.overlap_add(heard * gain.astype(np.float32))[stft.window :][: len(noisy)]
