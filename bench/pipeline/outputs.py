"""A system's output for one mixture: making it, aligning it, and the facts that are kept of it."""

import random
import sys
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from bench.audio import resample
from bench.corpus.alignment import Shift, align
from bench.corpus.distorted import InRoom, Transmitted
from bench.corpus.manifest import Mixture
from bench.corpus.mixing import Mixed
from bench.corpus.ready_made import ReadyMade
from bench.errors import ScoreError
from bench.fingerprint import fingerprint
from bench.pipeline.fitting import Model, fitted
from bench.settings import NO_DISTORTION
from bench.systems import INPUT
from bench.systems.checks import level_db
from bench.systems.mixing_back import mixed_back
from bench.systems.rates import restored
from denoisers.base import Audio
from denoisers.reuse import timed

_SKETCH_SIZE = 32
#: In a call that takes longer, the time of loading a library hardly shows.
_LONG_CALL_S = 20


@dataclass(frozen=True)
class Heard:
    """A mixture's samples. `shift` is what was taken out of a ready-made noisy recording."""

    mixture: Mixture
    sample_rate: int
    noisy: Audio
    clean: Audio | None
    shift: Shift | None
    _resampled: dict[int, Heard] = field(default_factory=dict, init=False)

    @classmethod
    def read(cls, mixture: Mixture, rate: int) -> Heard:
        if isinstance(sent := mixture.audio, Transmitted):
            before = cls.read(replace(mixture, audio=sent.source), rate)
            return replace(before, mixture=mixture, noisy=sent.transmit(before.noisy, rate))
        if mixture.reference is None:
            if not (noisy := mixture.audio.read(rate)).any():
                raise ScoreError("the recording is silent")
            return cls(mixture, rate, noisy, None, Shift())
        clean = mixture.reference.read(rate)
        if isinstance(mixture.audio, ReadyMade):
            noisy, shift = mixture.audio.aligned(clean, rate)
        elif mixture.audio is mixture.reference:
            noisy, shift = clean, Shift()
        elif isinstance(mixture.audio, Mixed | InRoom):
            noisy, shift = mixture.audio.read(rate), Shift()
        else:
            noisy, shift = align([clean], mixture.audio.read(rate), rate)
        return cls(mixture, rate, noisy, clean, shift)

    def at(self, rate: int) -> Heard:
        """The same samples, resampled."""
        if rate == self.sample_rate:
            return self
        if rate not in self._resampled:
            noisy = resample(self.noisy, self.sample_rate, rate)
            clean = None if self.clean is None else resample(self.clean, self.sample_rate, rate)
            self._resampled[rate] = replace(self, sample_rate=rate, noisy=noisy, clean=clean)
        return self._resampled[rate]

    @cached_property
    def digest(self) -> str:
        return fingerprint(self.noisy, self.clean, self.sample_rate)

    @property
    def anchors(self) -> list[Audio]:
        """What an output is aligned to. The reference comes first, since it is what scores it."""
        if self.clean is None or self.clean is self.noisy:
            return [self.noisy]
        return [self.clean, self.noisy]


@dataclass(frozen=True)
class Output:
    """A system's aligned output. Its shift is None if it resembles neither input nor reference.

    The real-time factor is the system's time over that of the audio.
    """

    audio: Audio
    shift: Shift | None
    real_time_factor: float

    def mixed_back(self, heard: Heard, share: float) -> Output:
        return replace(self, audio=mixed_back(self.audio, heard.noisy, share))


@dataclass(frozen=True)
class OutputFacts:
    """What is kept of an output. The two keys lead to its samples and its scores in the cache.

    The sketch is of what foreign code gave, before any input was mixed back.
    """

    audio_key: str
    scores_key: str
    level_db: float | None
    delay_ms: float | None
    polarity: int
    real_time_factor: float
    sketch: list[float]

    @classmethod
    def of(cls, output: Output, heard: Heard, sketch: list[float]) -> OutputFacts:
        audio, shift, clean = output.audio, output.shift, heard.clean
        audio_key = fingerprint(audio)
        return cls(
            audio_key,
            fingerprint(audio_key, heard.digest),
            level_db=None if clean is None else level_db(clean, audio),
            delay_ms=None if shift is None else 1000 * shift.lag / heard.sample_rate,
            polarity=-1 if shift and shift.inverted else 1,
            real_time_factor=output.real_time_factor,
            sketch=sketch,
        )


def denoise(model: Model, heard: Heard) -> Output:
    """The denoiser's own output at the run's rate, with no input mixed back."""
    own = heard.at(model.training.sample_rate)
    output = _at_its_own_rate(model, own)
    if own is heard:
        return output
    audio = restored(
        output.audio,
        own.noisy,
        own.sample_rate,
        heard.noisy,
        heard.sample_rate,
        with_upper_band=model.system.wanted_rate is None,
    )
    if shift := output.shift:
        shift = replace(shift, lag=round(shift.lag * heard.sample_rate / own.sample_rate))
    return replace(output, audio=audio, shift=shift)


def _at_its_own_rate(model: Model, heard: Heard) -> Output:
    system, process, rate = model.system, fitted(model), heard.sample_rate
    if system.is_foreign and not system.in_process:
        _seed_global_generators(heard.mixture, model.training.seed)
    modules = len(sys.modules)
    audio, seconds = timed(process, heard.noisy, heard.mixture)
    imports_show = len(sys.modules) > modules and seconds < _LONG_CALL_S
    if imports_show and not (system.is_foreign or system.reads_files):
        audio, seconds = timed(process, heard.noisy, heard.mixture)
    real_time_factor = seconds * rate / len(heard.noisy)
    if system.may_shift:
        # A codec or a room smears the delay. No shift between the anchors is the system's own.
        is_smeared = heard.mixture.distortion != NO_DISTORTION
        return Output(*align(heard.anchors, audio, rate, to_closest=is_smeared), real_time_factor)
    is_input = system.config["_target_"] == INPUT.config["_target_"]
    return Output(audio, heard.shift if is_input else Shift(), real_time_factor)


def read_and_denoise(model: Model, mixture: Mixture) -> Output:
    return denoise(model, Heard.read(mixture, model.run_rate))


def scored_audio(model: Model, mixture: Mixture) -> Audio:
    """What the scorers get from this model, made anew."""
    heard = Heard.read(mixture, model.run_rate)
    return denoise(model, heard).mixed_back(heard, model.system.mix_back).audio


def _seed_global_generators(mixture: Mixture, seed: int) -> None:
    """So that a user's dither does not depend on which rows a worker had before."""
    own = int(fingerprint(mixture, seed)[:8], 16)
    random.seed(own)
    np.random.seed(own)  # noqa: NPY002


def sketch(audio: Audio) -> list[float]:
    """A few sums of the samples under random signs, which keep the distance between two outputs.

    Unlike a hash, it tells a GPU's rounding from a real change.
    """
    signed = audio * (2 * np.random.default_rng(0).integers(2, size=len(audio), dtype=np.int8) - 1)
    return [float(signed[i::_SKETCH_SIZE].sum(dtype=np.float64)) for i in range(_SKETCH_SIZE)]


def distance(first: list[float], second: list[float]) -> float:
    """About the norm of two outputs' difference over that of the larger, from their sketches."""
    size = max(np.linalg.norm(first), np.linalg.norm(second))
    return float(np.linalg.norm(np.subtract(first, second)) / size)
