"""Spectral subtraction (Berouti, Schwartz and Makhoul, 1979)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from denoisers.base import TINY, Audio, Enhancer, Matrix, Spectrum, Training, require, rms
from denoisers.vad import PauseBased


@dataclass(frozen=True, kw_only=True)
class SpectralSubtraction(PauseBased):
    """Subtract a multiple of the mean power in the pauses, down to a spectral floor.

    The multiple is `oversubtraction` at a frame SNR of 0 dB and falls to 1 at 20 dB. The floor
    is a share of the noise power. With `domain="magnitude"`, the rule acts on magnitudes, as
    Boll's (1979) does.
    """

    oversubtraction: float = 4.0
    floor: float = 0.02
    domain: Literal["power", "magnitude"] = "power"

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self, "oversubtraction", 1)
        require(self, "floor", 0, 1)

    def gain(self, power: Matrix, noise: Matrix) -> Matrix:
        """Magnitude gain for noisy power (bins x frames) and noise power (bins x 1)."""
        snr_db = 10 * np.log10((power.sum(axis=0) + TINY) / (noise.sum() + TINY))
        multiple = 1 + (self.oversubtraction - 1) * (1 - np.clip(snr_db, -5, 20) / 20)
        if self.domain == "magnitude":
            left = np.maximum(np.sqrt(power) - multiple * np.sqrt(noise), 0) ** 2
        else:
            left = power - multiple * noise
        speech = np.maximum(left, self.floor * noise)
        gain: Matrix = np.sqrt(np.minimum(speech / (power + TINY), 1))
        return gain

    def fit(self, training: Training) -> Enhancer:
        stft = self.stft(training.sample_rate)

        def enhance(noisy: Audio, end_points: tuple[int, int] | None = None) -> Audio:
            level = rms(noisy)
            pauses = self.noise_frames(noisy / level, training.sample_rate, end_points)
            noise = np.mean(pauses**2, axis=1, keepdims=True)

            def subtract(spectrum: Spectrum) -> Spectrum:
                return spectrum * self.gain(np.abs(spectrum) ** 2, noise).astype(np.float32)

            return level * stft.apply(subtract, noisy / level)

        return self.for_any_recording(enhance, training.sample_rate)
