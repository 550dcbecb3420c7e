"""A system is one setting of one denoiser, or audio from elsewhere, as the harness runs it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral, Real
from os.path import isfile
from typing import Any, ClassVar

from bench.audio import working_rate
from bench.cache.sources import code_fingerprint, is_code, is_ours
from bench.corpus.manifest import Mixture
from bench.corpus.mixing import end_points
from bench.errors import BenchError, CacheError
from bench.fingerprint import file_digests, fingerprint
from bench.settings import (
    CACHE_VERSION,
    MIX_BACK,
    SAMPLE_RATE,
    Config,
    build,
    common_key,
    parameters,
)
from bench.systems.checks import as_audio, as_long_as
from denoisers.base import END_POINTS, Audio, Denoiser, Enhancer, Training

#: From noisy audio, and its mixture where it is a benchmark's, to the output. That is not aligned.
Process = Callable[[Audio, Mixture | None], Audio]


class Lookup(ABC):
    """A system that the harness gives the whole mixture, and that checks its own output.

    These are ours alone: one finds a file, one reads the clean speech, and one calls a user's
    live function.
    """

    learns_from: ClassVar[tuple[str, ...]] = ()
    side_information: ClassVar[tuple[str, ...]] = ()
    #: Whether it only reads what was processed elsewhere, so that its time means nothing.
    reads_files: ClassVar[bool] = False
    #: Whether its output may come late or upside down.
    may_shift: ClassVar[bool] = True

    @abstractmethod
    def output(self, mixture: Mixture, noisy: Audio, sample_rate: int) -> Audio:
        """One channel of finite audio at this rate."""

    def identity(self, mixture: Mixture) -> str | None:
        """A hash of whatever else this mixture's output depends on. None means do not cache."""
        return ""

    def check(self, mixtures: list[Mixture]) -> None:  # noqa: B027 (optional)
        """Raise, before the long work, if these mixtures cannot be served."""


class Unprocessed(Lookup):
    may_shift: ClassVar[bool] = False

    def output(self, mixture: Mixture, noisy: Audio, sample_rate: int) -> Audio:
        return noisy


@dataclass(frozen=True)
class Plain(Denoiser):
    """Any callable `f(noisy, sample_rate) -> audio`, which needs no training."""

    function: Callable[[Audio, int], Audio]

    def fit(self, training: Training) -> Enhancer:
        return lambda noisy: self.function(noisy, training.sample_rate)


@dataclass(frozen=True, eq=False)
class System:
    """`config` is a file of conf/denoiser with its overrides, and `swept` its swept values.

    A system that is `in_process` is a live object of the user's. It has no file, and is run in the
    user's own process, never in a worker.
    """

    label: str
    config: Config
    swept: dict[str, Any] = field(default_factory=dict)
    in_process: Lookup | None = None

    @cached_property
    def denoiser(self) -> Denoiser | Lookup:
        built = self.in_process or build(self.config, "denoiser")
        if isinstance(built, Denoiser | Lookup):
            return built
        if not callable(built):
            raise BenchError(
                f"denoiser={self.config['name']}: {self.config['_target_']} must subclass "
                "denoisers.base.Denoiser or define __call__(noisy, sample_rate)"
            )
        return Plain(built)

    def validate(self) -> Denoiser | Lookup:
        """Raise for any bad setting."""
        if not 0 <= self.mix_back <= 1:
            raise BenchError(f"denoiser.{MIX_BACK} is a share from 0 to 1, not {self.mix_back:g}")
        if self.wanted_rate is not None:
            if isinstance(self.denoiser, Lookup) and not self.in_process:
                raise BenchError(
                    f"{self.label} hears no audio of its own, and has no {SAMPLE_RATE}"
                )
            if not 4000 <= self.wanted_rate <= 192_000:
                raise BenchError(f"denoiser.{SAMPLE_RATE} is in Hz, from 4000 to 192000")
        return self.denoiser

    def check(self, mixtures: list[Mixture]) -> None:
        """Raise, before the long work, if it cannot be scored on these mixtures."""
        if isinstance(denoiser := self.denoiser, Lookup):
            denoiser.check(mixtures)
        elif heard := list(filter(denoiser.has_heard, (m.utterance.name for m in mixtures))):
            raise BenchError(
                f"{self.label} was trained on the speaker of {heard[0]}, so its scores would be "
                "too good. Test on other speakers, such as those of LibriSpeech's test-clean. "
                "corpus=librispeech leaves such speakers out of a folder named dev-clean"
            )

    @cached_property
    def wanted_rate(self) -> int | None:
        """The rate that its settings declare, or else an attribute of its class or function."""
        rate = common_key(self.config, "denoiser", SAMPLE_RATE, int | None)
        rate = rate if rate is not None else self._attribute(SAMPLE_RATE)
        if rate is not None and not (isinstance(rate, Real) and float(rate).is_integer()):
            raise BenchError(f"{self.label}: its {SAMPLE_RATE} must be whole Hz, not {rate!r}")
        return None if rate is None else round(float(rate))

    def _attribute(self, name: str) -> object:
        return getattr(getattr(self.denoiser, "function", self.denoiser), name, None)

    def rate(self, audio_rate: int) -> int:
        """The rate at which it hears audio. Ours, and any that learns here, know 8 and 16 kHz."""
        takes_any = isinstance(self.denoiser, Lookup) or (
            self.may_shift and not self.denoiser.learns_from
        )
        return self.wanted_rate or (audio_rate if takes_any else working_rate(audio_rate))

    @property
    def mix_back(self) -> float:
        """The share of the noisy input in its output. The denoiser itself never knows of it."""
        return float(common_key(self.config, "denoiser", MIX_BACK, float))

    @property
    def denoiser_key(self) -> object:
        """What systems have in common that differ in `mix_back` alone."""
        return (self.in_process, self.wanted_rate) if self.in_process else self.digest

    @cached_property
    def may_shift(self) -> bool:
        """Whether its output needs aligning. Those in `denoisers` are tested to add no delay."""
        if isinstance(self.denoiser, Lookup):
            return self.denoiser.may_shift
        return not self.config["_target_"].startswith("denoisers.")

    @cached_property
    def is_foreign(self) -> bool:
        """Whether it runs code that is not ours, which may read anything and keep state."""
        runs_a_program = getattr(self.denoiser, "runs_a_program", False)
        return bool(self.in_process or runs_a_program) or not all(map(is_ours, self.code))

    @property
    def is_cached(self) -> bool:
        """Whether its outputs serve later runs. For foreign code, only the user can say so."""
        return not self.is_foreign or self.config.get(CACHE_VERSION) is not None

    @property
    def reads_files(self) -> bool:
        return isinstance(self.denoiser, Lookup) and self.denoiser.reads_files

    @property
    def parameter_count(self) -> int | None:
        """What an attribute of that name says, of its class or its function."""
        count = self._attribute("parameter_count")
        return int(count) if isinstance(count, Integral) else None

    @property
    def needs_reference(self) -> bool:
        """Whether any of its side information comes from the clean speech."""
        return any(kind.startswith("clean") for kind in self.denoiser.side_information)

    @property
    def code(self) -> list[str]:
        """Any parameter may name code, such as a function or a voice activity detector."""
        texts = [value for value in parameters(self.config).values() if isinstance(value, str)]
        # A file such as bench.wav may look like a name in one of our packages.
        dotted = [text for text in texts if ("." in text or ":" in text) and not isfile(text)]  # noqa: PTH113
        named = [text for text in dotted if is_code(text)]
        return [self.config["_target_"], *named]

    @cached_property
    def file_digests(self) -> list[str]:
        """Of the files that it reads, such as weights, as they were when the run was planned."""
        return file_digests(self.denoiser)

    @cached_property
    def digest(self) -> str:
        code = [code_fingerprint(name) for name in self.code]
        version = self.config.get(CACHE_VERSION) if self.is_foreign else None
        settings = parameters(self.config, "denoiser")
        return fingerprint(
            self.config["_target_"], settings, code, self.file_digests, version, self.wanted_rate
        )

    def __getstate__(self) -> dict[str, Any]:
        """Each worker builds its own denoiser, so a user's class need not be picklable."""
        names = "label", "config", "digest", "file_digests", "is_foreign", "may_shift"
        return {name: getattr(self, name) for name in names}

    def fit(self, training: Training) -> Process:
        denoiser, rate = self.denoiser, training.sample_rate
        if isinstance(denoiser, Lookup):

            def look_up(noisy: Audio, mixture: Mixture | None) -> Audio:
                assert mixture is not None
                return denoiser.output(mixture, noisy, rate)

            return look_up

        enhance = denoiser.fit(training)
        if file_digests(denoiser) != self.file_digests:
            raise CacheError(
                f"a file of {self.label} changed during the run: run the command again"
            )

        def denoise(noisy: Audio, mixture: Mixture | None) -> Audio:
            side_information = {}
            if END_POINTS in denoiser.side_information:
                assert mixture is not None and mixture.reference is not None
                side_information["end_points"] = end_points(mixture.reference.read(rate), rate)
            output = enhance(noisy.copy(), **side_information)
            loose = getattr(denoiser, "loose_length", False)
            return as_audio(output) if loose else as_long_as(noisy, output)

        return denoise


#: The noisy input, as a system.
INPUT = System("noisy", {"name": "noisy", "_target_": "bench.systems.Unprocessed"})
