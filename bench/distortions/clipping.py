"""An overdriven input."""

from dataclasses import dataclass

import numpy as np

from bench.distortions import Channel
from denoisers.base import Audio, require


@dataclass(frozen=True)
class Clipping(Channel):
    """The limit is set for each recording, so that `share` of its samples are clipped."""

    share: float

    def __post_init__(self) -> None:
        require(self, "share", 0, 0.9)

    def __call__(self, audio: Audio, sample_rate: int, rng: np.random.Generator) -> Audio:
        limit = np.quantile(np.abs(audio[audio != 0]), 1 - self.share)
        return np.clip(audio, -limit, limit).astype(np.float32)
