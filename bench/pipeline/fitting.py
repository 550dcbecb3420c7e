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

_models: dict[str, Any] = {}
_scorers: dict[str, Any] = {}


@dataclass(frozen=True, eq=False)
class Model:
    """`run_rate` is that of the mixtures. The system itself works at the rate of `training`."""

    system: System
    training: Training
    run_rate: int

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
    ) -> Model:
        """The model for one speaker and noise type. Without them, it is the general one."""
        kinds, rate = system.denoiser.learns_from, system.rate(data.sample_rate)
        speech = data.speech(speaker_of).at(rate) if "speech" in kinds else ()
        noises = data.noise(noise).at(rate) if "noise" in kinds else ()
        return cls(system, Training(rate, speech, noises, seed, cache.once), data.sample_rate)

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
        heard = mixture, mixture.code, mixture.utterance.is_clean, self.run_rate
        return fingerprint(self, self.system.mix_back, identity, heard)


def fitted(learner: Model | Scorer) -> Any:
    """What `learner.fit()` gives. It is remembered for as long as tasks keep asking for it."""
    if isinstance(learner, Model) and learner.system.in_process:
        return learner.fit()
    known = _models if isinstance(learner, Model) else _scorers
    if learner.digest not in known:
        known[learner.digest] = learner.fit()
    return known[learner.digest]


def forget_models(keep: Iterable[Model] = ()) -> None:
    for digest in set(_models) - {model.digest for model in keep}:
        _models.pop(digest, None)


def forget_scorers(keep: Iterable[Scorer] = ()) -> None:
    for digest in set(_scorers) - {scorer.digest for scorer in keep}:
        _scorers.pop(digest, None)
