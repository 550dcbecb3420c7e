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

from bench.cache.sources import code_fingerprint
from bench.errors import BenchError, ScoreError
from bench.fingerprint import fingerprint
from bench.scoring import Sample, Score, Scorer, Values, declared_scores
from bench.settings import Config, locate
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

    @classmethod
    def of(cls, config: Config) -> Self:
        """From the contents of a file in conf/metric."""
        if "_target_" not in config:
            raise BenchError(
                f"metric {config['name']} needs a _target_, its function's dotted name"
            )
        any_length, options = config.get("any_length", False), config.get("options", {})
        return cls(config["name"], config["_target_"], declared_scores(config), any_length, options)

    @property
    def code(self) -> list[str]:
        return [__name__, self.target]

    @cached_property
    def digest(self) -> str | None:
        code = [code_fingerprint(name) for name in self.code]
        probe = "" if self.target.startswith("bench.") else self._probe()
        if probe is None:
            return None
        names = [score.name for score in self.scores]
        return fingerprint(self.target, code, probe, names, self.any_length, self.options)

    def _probe(self) -> str | None:
        """What a user's measure makes of one fixed pair. It may load weights that we cannot see."""
        bursts, noise = np.random.default_rng(0).normal(0, 0.05, (2, 48000)).astype(np.float32)
        bursts[np.arange(48000) % 8000 < 3000] *= 0.01
        try:
            return fingerprint(self(bursts, bursts + noise / 3, 16000))
        except (Exception, SystemExit):  # Then nothing is known, and no old score is trusted.
            return None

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
