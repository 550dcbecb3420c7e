"""The audio of a run: the mixtures that every system hears, and what models may learn from."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import inf

from bench.corpus.duplicates import originals
from bench.corpus.manifest import Manifest, Mixture, Utterance
from bench.corpus.noise import Noises
from bench.corpus.training_data import TrainingData

#: The `noise` of a dataset whose mixtures came with it.
READY_MADE = "ready-made"


@dataclass(frozen=True)
class Origin:
    """Where the mixtures come from, as run.json has it. `noise` is empty if there is no input."""

    corpus: str
    noise: str
    split: str
    synthetic: bool


@dataclass(frozen=True, eq=False)
class Dataset:
    """Every file behind `mixtures` has been read and checked. All audio is heard at `rate`.

    `code` has the dotted names of the classes that read it.
    """

    mixtures: list[Mixture]
    utterances: list[Utterance]
    rate: int
    seed: int
    training_data: TrainingData
    origin: Origin
    code: tuple[str, ...]
    #: With speaker folds, each fold's training data in place of `training_data`.
    folds: tuple[TrainingData, ...] = ()

    @property
    def manifest(self) -> Manifest:
        return self.training_data.manifest

    @property
    def noises(self) -> Noises:
        return self.training_data.noises

    @property
    def has_input(self) -> bool:
        """Whether the noisy audio is known. It is not for files that were processed elsewhere."""
        return bool(self.origin.noise)

    @cached_property
    def originals(self) -> dict[str, str]:
        return originals(self.utterances)

    def parts(self) -> list[Dataset]:
        """A dataset for each speaker fold, or else this one."""
        parts = []
        for data in self.folds:
            names = {utterance.name for utterance in data.held_out}
            own = [mixture for mixture in self.mixtures if mixture.utterance.name in names]
            parts.append(
                replace(self, mixtures=own, utterances=data.held_out, training_data=data, folds=())
            )
        return parts or [self]

    def without_noise(self) -> Dataset:
        """The clean speech of the same utterances."""
        scored = {mixture.utterance.name for mixture in self.mixtures}
        clean = [each for each in self.utterances if each.is_clean and each.name in scored]
        return replace(self, utterances=clean, mixtures=unmixed(clean))


def by_speaker(utterances: list[Utterance]) -> list[Utterance]:
    return sorted(utterances, key=lambda utterance: (utterance.speaker, utterance.name))


def unmixed(utterances: list[Utterance]) -> list[Mixture]:
    """Clean speech as a condition of its own."""
    return [
        Mixture(each, "clean", inf, each.audio) for each in by_speaker(utterances) if each.is_clean
    ]
