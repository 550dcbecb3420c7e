"""Word accuracy: what the harness asks of a recognizer, and how its words are counted."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, ClassVar

from bench.cache import Cache
from bench.corpus.manifest import Recordings, Signal, Utterance
from bench.fingerprint import code_fingerprint, fingerprint
from bench.settings import Config, build, parameters
from denoisers.base import Audio
from recognizer.scoring import count

Words = tuple[str, ...]
Transcribe = Callable[[Audio], Sequence[str]]


class Recognizer(ABC):
    """Subclass as a frozen dataclass whose fields are the keys of a file in conf/recognizer."""

    #: Most clean utterances on which its accuracy is checked, whatever the run's `limit`.
    clean_check: ClassVar[int] = 20

    @abstractmethod
    def fit(self, training: Recordings, cache: Cache) -> Transcribe:
        """The function from audio, at the training set's rate, to words."""

    def training_set(
        self, train: list[Utterance], noises: Callable[[], dict[str, Signal]], seed: int
    ) -> list[tuple[Signal, Words]]:
        """What `fit` will get, from the training split. A pretrained model needs nothing."""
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


@dataclass(frozen=True)
class Listener:
    """A recognizer with its training data."""

    config: Config
    training: Recordings

    @cached_property
    def identity(self) -> str:
        recognizer: Recognizer = build(self.config, "recognizer")
        return recognizer.identity()

    @cached_property
    def digest(self) -> str:
        target = self.config["_target_"]
        code = code_fingerprint(target)
        return fingerprint(target, code, parameters(self.config), self.identity, self.training)

    def fit(self, cache: Cache) -> Callable[[Words, Audio], dict[str, Any]]:
        """The function from a transcript and audio to a row's word counts."""
        recognizer: Recognizer = build(self.config, "recognizer")
        transcribe = recognizer.fit(self.training, cache)

        def score(transcript: Words, audio: Audio) -> dict[str, Any]:
            said, heard = (
                recognizer.normalise(words, transcript) for words in (transcript, transcribe(audio))
            )
            texts = {"transcript": " ".join(said), "recognized": " ".join(heard)}
            return asdict(count(said, heard)) | texts

        return score
