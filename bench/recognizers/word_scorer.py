"""A recognizer as a scorer: it hears each output, and its words are counted as HResults does."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property
from typing import Any, ClassVar, Self

from bench.cache import Cache
from bench.cache.sources import code_fingerprint, is_ours
from bench.corpus.dataset import Dataset
from bench.corpus.manifest import Recordings
from bench.errors import BenchError, NotScorable
from bench.fingerprint import fingerprint
from bench.recognizers import Recognizer
from bench.scoring import Sample, Score, Scorer, Values, declared_scores
from bench.settings import CACHE_VERSION, Config, build, parameters
from recognizer.scoring import Counts, count

_COUNTED = [field.name for field in fields(Counts)]


@dataclass(frozen=True)
class WordScorer(Scorer):
    """A recognizer's settings with its training data. Each worker builds the recognizer itself."""

    needs_transcript: ClassVar[bool] = True
    trains: ClassVar[bool] = True
    has_yardstick: ClassVar[bool] = True
    extra_columns: ClassVar[tuple[str, ...]] = ("transcript", "recognized")

    name: str
    scores: tuple[Score, ...]
    config: Config
    training: Recordings
    cache: Cache
    trains_on_own_set: bool = False
    ignores_level: bool = False

    @classmethod
    def of(cls, metric: Config, config: Config, dataset: Dataset, cache: Cache) -> Self:
        """Raises `NotScorable` if the recognizer that `config` describes cannot score this data."""
        scores = declared_scores(metric)
        for score in scores:
            if not score.counts or not set(score.columns) <= set(_COUNTED):
                raise BenchError(f"{score.name} needs `counts`, made of {', '.join(_COUNTED)}")
        if all(utterance.words is None for utterance in dataset.utterances):
            raise NotScorable("the corpus has no transcripts")
        recognizer: Recognizer = build(config, "recognizer")
        train = dataset.manifest.split("train")
        if obstacle := recognizer.obstacle(train, dataset.utterances):
            raise NotScorable(obstacle)
        own = recognizer.own_training_set(dataset.manifest)
        pairs = own or recognizer.training_set(
            train, dataset.training_data.noise_types, dataset.seed
        )
        audio = dataset.training_data.checked([signal for signal, _ in pairs])
        training = replace(audio, transcripts=tuple(words for _, words in pairs))
        ignores_level = recognizer.ignores_level
        return cls(metric["name"], scores, config, training, cache, bool(own), ignores_level)

    def _build(self) -> Recognizer:
        recognizer: Recognizer = build(self.config, "recognizer")
        return recognizer

    @cached_property
    def identity(self) -> str:
        return self._build().identity()

    @property
    def code(self) -> list[str]:
        return [__name__, self.config["_target_"]]

    @cached_property
    def digest(self) -> str:
        code = [code_fingerprint(name) for name in self.code]
        settings = self.config["_target_"], parameters(self.config), self.config.get(CACHE_VERSION)
        return fingerprint(settings, code, self.identity, self.training)

    @property
    def is_cached(self) -> bool:
        is_pinned = bool(self.identity) or self.config.get(CACHE_VERSION) is not None
        return is_pinned or is_ours(self.config["_target_"])

    @property
    def learns_here(self) -> bool:
        return len(self.training) > 0

    def fit(self) -> Callable[[Sample], Values]:
        recognizer = self._build()
        transcribe = recognizer.fit(self.training, self.cache)

        def score(sample: Sample) -> Values:
            assert sample.transcript is not None
            said = recognizer.normalise(sample.transcript, sample.transcript)
            heard = recognizer.normalise(transcribe(sample.output), sample.transcript)
            texts = {"transcript": " ".join(said), "recognized": " ".join(heard)}
            return asdict(count(said, heard)) | texts

        return score

    def provenance(self) -> dict[str, Any]:
        return {"recognizer_identity": self.identity}

    def notes(self, found: Sequence[Values]) -> list[str]:
        if self.trains_on_own_set:
            return ["The recognizer learned from the corpus's own multi-condition files."]
        return []
