"""Wiener, log-MMSE and Gamma MMSE: a noise tracker and a gain rule, with no training."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from denoisers import gains
from denoisers.base import Audio, Spectrum, Training, require
from denoisers.muting import skipping_mutes
from denoisers.stft import Causal, Filter, Framed, Taper
from denoisers.tracking import NOISE_MS, PRIOR_MS, DecisionDirected, Gerkmann, Hendriks, Tracker

TrackerName = Literal["gerkmann", "hendriks"]
TRACKERS: dict[TrackerName, type[Tracker]] = {"gerkmann": Gerkmann, "hendriks": Hendriks}


@dataclass(frozen=True)
class Tracking(Causal):
    """In a whole recording it passes over any mute. A stream cannot see a mute's end coming, and
    passes over exact zeros alone."""

    sample_rate: int

    def __call__(self, noisy: Audio) -> Audio:
        return skipping_mutes(super().__call__, self.sample_rate)(noisy)


@dataclass(frozen=True, kw_only=True)
class Statistical(Framed):
    """A causal filter that applies `rule` to the tracked noise and a decision-directed prior SNR.

    `noise_ms` and `prior_ms` are the time constants of those two estimates. The default of the
    second is the usual weight of 0.98 at a shift of 8 ms.
    """

    rule: ClassVar[gains.Rule]

    window_ms: float = 32.0
    shift_ms: float = 8.0
    taper: Taper = "hann"
    tracker: TrackerName = "gerkmann"
    noise_ms: float = NOISE_MS
    prior_ms: float = PRIOR_MS / 2
    prior_floor_db: float = -25.0
    gain_floor_db: float = -60.0

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self, "noise_ms prior_ms", 1)
        require(self, "prior_floor_db", gains.LOWEST_DB, 0)
        require(self, "gain_floor_db", -200, 0)

    def _start(self) -> Filter:
        track = TRACKERS[self.tracker](
            window_ms=self.window_ms, shift_ms=self.shift_ms, noise_ms=self.noise_ms
        )
        gain = DecisionDirected(type(self).rule, self.shift_ms, self.prior_ms, self.prior_floor_db)
        floor = 10 ** (self.gain_floor_db / 20)

        def process(spectrum: Spectrum) -> Spectrum:
            power = np.square(np.abs(spectrum), dtype=np.float64)
            return spectrum * np.maximum(gain(power, track(power)), floor).astype(np.float32)

        return process

    def fit(self, training: Training) -> Causal:
        return Tracking(self.stft(training.sample_rate), self._start, training.sample_rate)


@dataclass(frozen=True, kw_only=True)
class Wiener(Statistical):
    """The Wiener filter with a decision-directed prior SNR (Scalart and Vieira Filho, 1996)."""

    rule = gains.wiener

    #: Tuned on development data. Left to fall to -50 dB, this rule scores below the noisy input.
    gain_floor_db: float = -15.0


@dataclass(frozen=True, kw_only=True)
class LogMmse(Statistical):
    """The log-spectral amplitude estimator (Ephraim and Malah, 1985)."""

    rule = gains.log_amplitude


@dataclass(frozen=True, kw_only=True)
class GammaMmse(Statistical):
    """The exemplar paper's "spectral enhancement", on the frames it states for all its tests."""

    rule = gains.gamma_amplitude

    window_ms: float = 64.0
    shift_ms: float = 16.0
    tracker: TrackerName = "hendriks"
    prior_ms: float = PRIOR_MS
