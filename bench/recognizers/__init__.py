"""Scores of words: what the harness asks of a recognizer. `word_scorer` counts its errors."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import ClassVar

from bench.cache import Cache
from bench.corpus.manifest import Manifest, Recordings, Signal, Utterance
from denoisers.base import Audio

Words = tuple[str, ...]
Transcribe = Callable[[Audio], Sequence[str]]


class Recognizer(ABC):
    """Subclass as a frozen dataclass whose fields are the keys of a file in conf/recognizer."""

    #: Unless it does, it hears each output twice: as it is, and at the reference's level.
    ignores_level: ClassVar[bool] = False

    @abstractmethod
    def fit(self, training: Recordings, cache: Cache) -> Transcribe:
        """The function from audio, at the training set's rate, to words."""

    def training_set(
        self, train: list[Utterance], noises: Callable[[], dict[str, Signal]], seed: int
    ) -> list[tuple[Signal, Words]]:
        """What `fit` will get, from the training split. A pretrained model needs nothing."""
        return []

    def own_training_set(self, manifest: Manifest) -> list[tuple[Signal, Words]]:
        """A training set that comes with the corpus and takes the place of `training_set`."""
        return []

    def obstacle(self, train: list[Utterance], test: list[Utterance]) -> str | None:
        """Why this recognizer cannot score this corpus, if it cannot."""
        return None

    def identity(self) -> str:
        """A hash or version of what its fields only point to, such as weights, for cache keys."""
        return ""

    def normalise(self, words: Sequence[str], transcript: Words) -> Words:
        """The spelling in which words are compared with `transcript`."""
        return tuple(words)
