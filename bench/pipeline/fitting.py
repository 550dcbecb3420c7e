"""A model is a system with its training data. Each process fits a model or a recognizer once."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from bench.cache import Cache
from bench.corpus.manifest import Mixture, Utterance
from bench.corpus.training_data import TrainingData
from bench.fingerprint import fingerprint
from bench.scoring import Scorer
from bench.systems import Lookup, Process, System
from denoisers.base import Training

_fitted: dict[str, Any] = {}


@dataclass(frozen=True, eq=False)
class Model:
    system: System
    training: Training

    @classmethod
    def of(
        cls,
        system: System,
        data: TrainingData,
        seed: int,
        cache: Cache,
        *,
        speaker_of: Utterance | None = None,
        noise: str | None = None,
    ) -> "Model":
        """The model for one speaker and noise type. Without them, it is the general one."""
        kinds = system.denoiser.learns_from
        speech = data.speech(speaker_of) if "speech" in kinds else ()
        noises = data.noise(noise) if "noise" in kinds else ()
        return cls(system, Training(data.sample_rate, speech, noises, seed, cache.once))

    @cached_property
    def digest(self) -> str:
        data = self.training
        return fingerprint(self.system, data.sample_rate, data.speech, data.noise, data.seed)

    def fit(self) -> Process:
        return self.system.fit(self.training)

    def output_key(self, mixture: Mixture) -> str | None:
        """The cache key of this model's output for a mixture. None means do not cache."""
        denoiser = self.system.denoiser
        identity = denoiser.identity(mixture) if isinstance(denoiser, Lookup) else ""
        if identity is None:
            return None
        utterance = mixture.utterance
        return fingerprint(self, identity, mixture, utterance.words, utterance.is_clean)


def fitted(learner: Model | Scorer) -> Any:
    """What `learner.fit()` gives. It is remembered for as long as tasks keep asking for it."""
    if isinstance(learner, Model) and learner.system.in_process:
        return learner.fit()
    if learner.digest not in _fitted:
        _fitted[learner.digest] = learner.fit()
    return _fitted[learner.digest]


def forget_fitted(keep: Iterable[Model | Scorer] = ()) -> None:
    for digest in set(_fitted) - {learner.digest for learner in keep}:
        _fitted.pop(digest, None)
