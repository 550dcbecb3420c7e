"""A system is one setting of one denoiser, as the harness runs it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from bench.alignment import align, as_audio
from bench.corpus.manifest import Mixture
from bench.corpus.mixing import end_points
from bench.errors import BenchError, ScoreError
from bench.fingerprint import code_fingerprint, file_digest, fingerprint
from bench.settings import Config, build, parameters
from denoisers.base import END_POINTS, Audio, Denoiser, Enhancer, Training

#: (mixture, its audio) -> (output, delay in ms that was taken out of it)
Process = Callable[[Mixture, Audio], tuple[Audio, float]]


class Lookup(ABC):
    """A system that needs to know which mixture it hears, and so cannot be a denoiser."""

    learns_from: ClassVar[tuple[str, ...]] = ()
    side_information: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def output(self, mixture: Mixture, noisy: Audio, sample_rate: int) -> tuple[Audio, float]: ...

    def identity(self, mixture: Mixture) -> str:
        """A hash of whatever else the output for this mixture depends on."""
        return ""

    def check(self, mixtures: list[Mixture]) -> None:  # noqa: B027 (optional)
        """Raise, before the long work, if these mixtures cannot be served."""


class Unprocessed(Lookup):
    def output(self, mixture: Mixture, noisy: Audio, sample_rate: int) -> tuple[Audio, float]:
        return noisy, 0.0


@dataclass(frozen=True)
class Plain(Denoiser):
    """Any callable `f(noisy, sample_rate) -> audio`, which needs no training."""

    function: Callable[[Audio, int], Audio]

    def fit(self, training: Training) -> Enhancer:
        return lambda noisy: self.function(noisy, training.sample_rate)


@dataclass(frozen=True)
class System:
    label: str
    config: Config

    @cached_property
    def denoiser(self) -> Denoiser | Lookup:
        built = build(self.config, "denoiser")
        if isinstance(built, Denoiser | Lookup):
            return built
        if not callable(built):
            raise BenchError(
                f"denoiser={self.config['name']}: {self.config['_target_']} must subclass "
                "denoisers.base.Denoiser or define __call__(noisy, sample_rate)"
            )
        return Plain(built)

    @property
    def outside(self) -> bool:
        """Ours are tested to add no delay and to read nothing but their arguments."""
        ours = self.config["_target_"].startswith("denoisers.")
        return not (ours or isinstance(self.denoiser, Lookup))

    @property
    def code(self) -> list[str]:
        """Any parameter may name code, such as a function or a voice activity detector."""
        return [value for value in self.config.values() if _is_dotted(value)]

    @cached_property
    def digest(self) -> str:
        code = [code_fingerprint(name) for name in self.code]
        files = [file_digest(path) for path in getattr(self.denoiser, "files", ())]
        return fingerprint(self.config["_target_"], parameters(self.config), code, files)

    def __getstate__(self) -> dict[str, Any]:
        """Each worker builds its own denoiser, so a user's class need not be picklable."""
        return {"label": self.label, "config": self.config, "digest": self.digest}

    def enhancer(self, training: Training) -> Enhancer:
        assert isinstance(self.denoiser, Denoiser)
        return self.denoiser.fit(training)

    def fit(self, training: Training) -> Process:
        denoiser, rate = self.denoiser, training.sample_rate
        if isinstance(denoiser, Lookup):
            return lambda mixture, noisy: denoiser.output(mixture, noisy, rate)
        enhance = denoiser.fit(training)

        def process(mixture: Mixture, noisy: Audio) -> tuple[Audio, float]:
            told = {}
            if END_POINTS in denoiser.side_information:
                told["end_points"] = end_points(mixture.utterance.audio.read(rate), rate)
            return self.checked(noisy, enhance(noisy.copy(), **told), rate)

        return process

    def checked(self, noisy: Audio, output: Audio, sample_rate: int) -> tuple[Audio, float]:
        """The output fit for scoring, and the delay in ms that was taken out of it."""
        output = as_audio(output)
        if len(output) != len(noisy) and not getattr(self.denoiser, "loose_length", False):
            raise ScoreError(f"the output has {len(output)} samples, not {len(noisy)}")
        return align(noisy, output, sample_rate) if self.outside else (output, 0.0)


def _is_dotted(value: object) -> bool:
    parts = value.replace(":", ".").split(".") if isinstance(value, str) else []
    return len(parts) > 1 and all(part.isidentifier() for part in parts)


NOISY = System("noisy", {"name": "noisy", "_target_": "bench.systems.Unprocessed"})
