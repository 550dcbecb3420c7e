"""A protocol is everything but the denoiser: the audio, and the scorers that judge each output."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from bench.cache import Cache
from bench.cache.sources import code_fingerprint
from bench.corpus.dataset import Dataset
from bench.errors import BenchError, NoReference, NotScorable
from bench.fingerprint import fingerprint
from bench.metrics import Metric
from bench.pipeline import tasks
from bench.recognizers.word_scorer import WordScorer
from bench.scoring import Scorer, declared_scores
from bench.settings import Config, build


@dataclass(frozen=True, eq=False)
class Protocol:
    """`config` is the run's settings for run.json, and `swept` this protocol's swept values.

    `left_out` has a sentence for the scores that were asked for and cannot be had on this data.
    Speaker folds and pooled seeds are `parts`: each has models of its own, and all make one table.
    The whole has the first seed's dataset, and the first part's scorers stand for all.
    """

    dataset: Dataset
    scorers: list[Scorer]
    cache: Cache
    config: Config
    swept: dict[str, Any] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    #: Those of these sentences whose cause is that there is no reference.
    without_reference: list[str] = field(default_factory=list)
    parts: list[Protocol] = field(default_factory=list)

    @classmethod
    def of(
        cls,
        config: Config,
        datasets: Sequence[Dataset],
        cache_folder: Path,
        checks: Sequence[Scorer] = (),
    ) -> Protocol:
        """From a dataset for each seed. `checks` are scorers that give only notes."""
        own = [cls._part(config, part, cache_folder) for each in datasets for part in each.parts()]
        # A score that one fold cannot have would be a mean over the other speakers alone.
        names = set.intersection(*({scorer.name for scorer in part.scorers} for part in own))
        parts = [
            replace(part, scorers=[*(s for s in part.scorers if s.name in names), *checks])
            for part in own
        ]
        left_out = list(dict.fromkeys(sentence for part in own for sentence in part.left_out))
        return replace(parts[0], dataset=datasets[0], left_out=left_out, parts=parts)

    @classmethod
    def _part(cls, config: Config, dataset: Dataset, cache_folder: Path) -> Protocol:
        if not config["metrics"]:
            raise BenchError("metrics=[] leaves nothing to score")
        build(config["recognizer"], "recognizer")  # A bad setting is refused even if it is unused.
        cache = salted_cache(cache_folder, dataset.code)
        scorers, names_by_reason = [], dict[tuple[str, type], list[str]]()
        for metric in config["metrics"]:
            try:
                scorers.append(_scorer(metric, config, dataset, cache))
            except NotScorable as error:
                names_by_reason.setdefault((str(error), type(error)), []).append(
                    _plain_name(metric)
                )
        kinds = {f"No {', '.join(n)}: {why}.": kind for (why, kind), n in names_by_reason.items()}
        unreferenced = [sentence for sentence, kind in kinds.items() if kind is NoReference]
        return cls(dataset, scorers, cache, config, {}, list(kinds), unreferenced)

    @property
    def code(self) -> list[str]:
        """The dotted names of what workers run for this protocol."""
        scorers = [name for scorer in self.scorers for name in scorer.code]
        return [tasks.__name__, *self.dataset.code, *scorers]

    @property
    def seeds(self) -> list[int]:
        return list(dict.fromkeys(part.dataset.seed for part in self.parts))

    def on_clean_speech(self) -> list[Protocol]:
        """For each part, the protocol that measures its recognizer on clean speech."""
        return [
            replace(part, dataset=part.dataset.without_noise(), scorers=scorers)
            for part in self.parts
            if part.dataset.seed == self.dataset.seed
            and (scorers := [scorer for scorer in part.scorers if scorer.has_yardstick])
        ]


def salted_cache(folder: Path, readers: Sequence[str]) -> Cache:
    """The cache, with keys that cover the workers' own code and the code that reads the audio."""
    return Cache(
        folder, fingerprint([code_fingerprint(name) for name in (tasks.__name__, *readers)])
    )


def _scorer(metric: Config, config: Config, dataset: Dataset, cache: Cache) -> Scorer:
    """The scorer that a file of conf/metric describes."""
    scorer: Scorer
    if metric.get("from_recognizer"):
        scorer = WordScorer.of(metric, config["recognizer"], dataset, cache)
    else:
        scorer = Metric.of(metric)
    if scorer.needs_reference and not any(utterance.is_clean for utterance in dataset.utterances):
        raise NoReference("there is no clean reference")
    if scorer.needs_noisy_input and not dataset.has_input:
        raise NoReference("the noisy input is not known")
    return scorer


def _plain_name(metric: Config) -> str:
    """Such as "word accuracy" or "STOI", to stand inside a sentence."""
    first, *others = declared_scores(metric)
    if others:
        return str(metric["name"]).upper()
    return first.label.lower() if first.label == first.label.capitalize() else first.label
