"""Scores of processed speech against its clean reference.

A measure is a function `(reference, estimate, sample_rate) -> {score: value}` named by a file in
conf/metric. It gets one-dimensional, finite, aligned audio of equal length at 8 or 16 kHz, never
all zeros, and raises `ScoreError` rather than return a value that means nothing.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from bench.cache.sources import code_fingerprint, is_ours
from bench.errors import BenchError, ScoreError
from bench.fingerprint import fingerprint
from bench.scoring import Sample, Score, Scorer, Values, declared_scores
from bench.settings import CACHE_VERSION, Config, locate
from denoisers.base import Audio


@dataclass(frozen=True)
class Metric(Scorer):
    """A measure and the scores that it returns. `any_length` spares it the cut to equal length."""

    needs_reference: ClassVar[bool] = True

    name: str
    target: str
    scores: tuple[Score, ...]
    any_length: bool = False
    options: dict[str, Any] = field(default_factory=dict)
    ignores_level: bool = False
    cache_version: str | None = None

    @classmethod
    def of(cls, config: Config) -> Self:
        """From the contents of a file in conf/metric."""
        if "_target_" not in config:
            raise BenchError(
                f"metric {config['name']} needs a _target_, its function's dotted name"
            )
        keys = "any_length", "options", "ignores_level", CACHE_VERSION
        given = {key: config[key] for key in keys if key in config}
        return cls(config["name"], config["_target_"], declared_scores(config), **given)

    @property
    def code(self) -> list[str]:
        return [__name__, self.target]

    @cached_property
    def digest(self) -> str:
        code = [code_fingerprint(name) for name in self.code]
        names = [score.name for score in self.scores]
        settings = self.any_length, self.options, self.ignores_level, self.cache_version
        return fingerprint(self.target, code, names, settings)

    @property
    def is_cached(self) -> bool:
        return is_ours(self.target) or self.cache_version is not None

    def fit(self) -> Callable[[Sample], Values]:
        def score(sample: Sample) -> Values:
            assert sample.reference is not None
            return self(sample.reference, sample.output, sample.sample_rate)

        return score

    def __call__(self, reference: Audio, estimate: Audio, sample_rate: int) -> Values:
        if not self.any_length:
            reference, estimate = reference[: len(estimate)], estimate[: len(reference)]
        for role, audio in (("reference", reference), ("output", estimate)):
            if not audio.any():
                raise ScoreError(f"the {role} is silent")
        measure = locate(self.target, f"metric {self.name}")
        found = measure(reference, estimate, sample_rate, **self.options)
        values = found if isinstance(found, dict) else {self.scores[0].name: found}
        if undeclared := set(values) - {score.name for score in self.scores}:
            raise ScoreError(f"returned {sorted(undeclared)}, which its file does not declare")
        if not np.isfinite(list(values.values())).all():
            raise ScoreError("the result is not finite")
        return {name: float(value) for name, value in values.items()}
