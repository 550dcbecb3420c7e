"""A recognizer as a scorer. What it hears is cached as text, and its errors are counted later."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

from bench.audio import working_rate
from bench.cache import Cache
from bench.cache.sources import code_fingerprint, is_code, is_ours
from bench.corpus.dataset import Dataset
from bench.corpus.manifest import Mixture, Recordings
from bench.corpus.text import words_of
from bench.errors import BenchError, NotScorable, ScoreError
from bench.fingerprint import file_digests, fingerprint
from bench.recognizers import Recognizer, Words, counting, spelling
from bench.recognizers.devices import is_gpu
from bench.scoring import Measure, Sample, Score, Scorer, Values, declared_scores
from bench.settings import (
    CACHE_VERSION,
    NORMALISER,
    SAMPLE_RATE,
    Config,
    build,
    common_key,
    parameters,
)
from recognizer.scoring import PAUSE, SILENCE

#: A text is a runaway if it has this many words more than twice its transcript's.
_RUNAWAY_WORDS = 20


@dataclass(frozen=True)
class WordScorer(Scorer):
    """A recognizer's settings with its training data. Each worker builds the recognizer itself."""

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
    batch_size: int = 1
    uses_gpu: bool = False
    normaliser: spelling.Normaliser = "auto"

    @classmethod
    def of(cls, metric: Config, config: Config, dataset: Dataset, cache: Cache) -> Self:
        """Raises `NotScorable` if the recognizer that `config` describes cannot score this data."""
        scores = declared_scores(metric)
        for score in scores:
            if not score.counts or not set(score.columns) <= set(counting.COLUMNS):
                known = ", ".join(counting.COLUMNS)
                raise BenchError(f"{score.name} needs `counts`, made of {known}")
        if all(utterance.words is None for utterance in dataset.utterances):
            has_some = any(each.words for each in dataset.manifest.split(dataset.origin.split))
            cause = "no utterance within `limit` has a transcript"
            raise NotScorable(cause if has_some else "the corpus has no transcripts")
        recognizer: Recognizer = build(config, "recognizer")
        train = [each.in_plain_words() for each in dataset.manifest.split("train")]
        test = [each.in_plain_words() for each in dataset.utterances]
        if obstacle := recognizer.obstacle(train, test):
            raise NotScorable(obstacle)
        own = recognizer.own_training_set(dataset.manifest)
        pairs = own or recognizer.training_set(
            train, dataset.training_data.noise_types, dataset.seed
        )
        audio = dataset.training_data.checked([signal for signal, _ in pairs])
        # One that names a rate of its own resamples the whole band itself.
        rate = dataset.rate if config.get(SAMPLE_RATE) else working_rate(dataset.rate)
        return cls(
            metric["name"],
            scores,
            config,
            replace(audio, sample_rate=rate, transcripts=tuple(words for _, words in pairs)),
            cache,
            trains_on_own_set=bool(own),
            ignores_level=recognizer.ignores_level,
            batch_size=recognizer.most_at_once(),
            uses_gpu=is_gpu(getattr(recognizer, "device", "cpu")),
            normaliser=common_key(config, "recognizer", NORMALISER, spelling.Normaliser),
        )

    @cached_property
    def _recognizer(self) -> Recognizer:
        recognizer: Recognizer = build(self.config, "recognizer")
        return recognizer

    def __getstate__(self) -> dict[str, Any]:
        """A user's class need not be picklable."""
        return {name: value for name, value in vars(self).items() if name != "_recognizer"}

    def mixtures_to_denoise(self, dataset: Dataset) -> list[Mixture]:
        noises = dataset.training_data.noise_types
        return self._recognizer.mixtures_to_denoise(dataset.manifest, noises, dataset.seed)

    @cached_property
    def identity(self) -> str:
        return self._recognizer.identity()

    @cached_property
    def computation(self) -> dict[str, str]:
        return self._recognizer.computation()

    @property
    def code(self) -> list[str]:
        function = self.config.get("target")
        named = [function] if isinstance(function, str) and is_code(function) else []
        return [__name__, self.config["_target_"], *named]

    @cached_property
    def digest(self) -> str:
        code = [code_fingerprint(name) for name in self.code]
        settings = parameters(self.config, "recognizer")
        for key in self._recognizer.keys_without_effect:
            settings.pop(key, None)
        settings[CACHE_VERSION] = self.config.get(CACHE_VERSION)
        files = file_digests(self._recognizer)
        model = self.config["_target_"], settings, code, files, self.identity, self.computation
        return fingerprint(model, self.training)

    @cached_property
    def is_cached(self) -> bool:
        is_pinned = bool(self.identity) or self.config.get(CACHE_VERSION) is not None
        runs_a_program = getattr(self._recognizer, "runs_a_program", False)
        return is_pinned or (all(map(is_ours, self.code)) and not runs_a_program)

    @property
    def learns_here(self) -> bool:
        return len(self.training) > 0

    def rate(self, run_rate: int) -> int:
        return self.training.sample_rate

    def fit(self) -> Measure:
        transcribe = self._recognizer.fit_for_batches(self.training, self.cache)

        def hear(samples: Sequence[Sample]) -> list[Values]:
            answers = transcribe([sample.output for sample in samples])
            return [{"text": _as_text(answer)} for answer in answers]

        return hear

    def values(self, measured: Values, transcript: Words | None) -> Values:
        assert transcript is not None
        said = self.spelled(transcript, transcript)
        heard = self.spelled(words_of(measured["text"]) or (), transcript)
        found: Values = {"transcript": " ".join(said), "recognized": " ".join(heard)}
        for score in self.scores:
            found |= counting.counts(said, heard, score.columns)
            if score.counts and score.counts.is_error_rate:
                found[score.name] = score.pooled([found])
        return found

    def obstacle(self, transcript: Words | None) -> str | None:
        if transcript is None:
            return "no transcript"
        return None if self.spelled(transcript, transcript) else "the transcript holds no words"

    def spelled(self, words: Sequence[str], transcript: Words) -> Words:
        """Normalised, and without HTK's labels for silence."""
        words, transcript = _without_silence(words), _without_silence(transcript)
        if self.normaliser == "auto":
            return _without_silence(self._recognizer.normalise(words, transcript))
        return _without_silence(spelling.BY_NAME[self.normaliser](" ".join(words)))

    def provenance(self) -> dict[str, Any]:
        return {
            f"recognizer_{k}": v
            for k, v in ({"identity": self.identity} | self.computation).items()
        }

    def notes(self, found: Sequence[Values]) -> list[str]:
        notes = []
        if self.trains_on_own_set:
            notes.append("The recognizer learned from the corpus's own multi-condition files.")
        if runaways := sum(map(_is_runaway, filter(None, found))):
            notes.append(
                f"In {runaways:,} of {len(found):,} rows the recognizer wrote far more words than "
                "were said, as when it repeats itself. They all count as errors."
            )
        return notes


def _without_silence(words: Sequence[str]) -> Words:
    return tuple(word for word in words if word.lower() not in (SILENCE, PAUSE))


def _as_text(answer: object) -> str:
    if isinstance(answer, str):
        return answer
    if isinstance(answer, Sequence) and all(isinstance(word, str) for word in answer):
        if len(answer) > 1 and any(len(word.split()) > 1 for word in answer):
            raise ScoreError(f"the recognizer must return one text, not a list of {len(answer)}")
        return " ".join(answer)
    raise ScoreError(f"the recognizer must return text, not {type(answer).__name__}")


def _is_runaway(values: Values) -> bool:
    said, heard = (len(values[column].split()) for column in ("transcript", "recognized"))
    return heard > 2 * said + _RUNAWAY_WORDS
