"""Scores of words: what the harness asks of a recognizer. `word_scorer` counts its errors."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import ClassVar

from bench.cache import Cache
from bench.corpus.manifest import Manifest, Mixture, Recordings, Signal, Utterance
from bench.recognizers import spelling
from denoisers.base import Audio

Words = tuple[str, ...]
#: From audio to its text, or to a list of its words.
Transcribe = Callable[[Audio], str | Sequence[str]]
TranscribeBatch = Callable[[Sequence[Audio]], Sequence[str | Sequence[str]]]


class Recognizer(ABC):
    """Subclass as a frozen dataclass whose fields are the keys of a file in conf/recognizer.

    The harness reads two fields if they exist: `language` chooses the normaliser, and `device`
    says whether the model is on a GPU.
    """

    #: Unless it does, it hears each output twice: as it is, and at the reference's level.
    ignores_level: ClassVar[bool] = False
    #: The keys that cannot change what it hears, and so are no reason to hear it again.
    keys_without_effect: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def fit(self, training: Recordings, cache: Cache) -> Transcribe:
        """The function from audio, at the training set's rate, to words."""

    def fit_for_batches(self, training: Recordings, cache: Cache) -> TranscribeBatch:
        """As `fit`, for up to `most_at_once` recordings in a call."""
        transcribe = self.fit(training, cache)
        return lambda batch: [transcribe(audio) for audio in batch]

    def most_at_once(self) -> int:
        return 1

    def training_set(
        self, train: list[Utterance], noises: Callable[[], dict[str, Signal]], seed: int
    ) -> list[tuple[Signal, Words]]:
        """What `fit` will get, from the training split. A pretrained model needs nothing."""
        return []

    def own_training_set(self, manifest: Manifest) -> list[tuple[Signal, Words]]:
        """A training set that comes with the corpus and takes the place of `training_set`."""
        return []

    def mixtures_to_denoise(
        self, manifest: Manifest, noises: Callable[[], dict[str, Signal]], seed: int
    ) -> list[Mixture]:
        """If there are any, it is trained anew for each system, on what that makes of them."""
        return []

    def obstacle(self, train: list[Utterance], test: list[Utterance]) -> str | None:
        """Why this recognizer cannot score this corpus, if it cannot."""
        return None

    def identity(self) -> str:
        """A hash or version of what its fields only point to, such as weights, for cache keys."""
        return ""

    def computation(self) -> dict[str, str]:
        """Its "engine" and "precision", for run.json, if it has a choice of them."""
        return {}

    def normalise(self, words: Sequence[str], transcript: Words) -> Words:
        """The spelling in which words are compared with `transcript`."""
        return spelling.normalise(words, transcript, getattr(self, "language", "en"))
