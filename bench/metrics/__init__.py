"""Scores of processed speech, most of them against its clean reference.

A measure is a function `(reference, estimate, sample_rate) -> {score: value}` named by a file in
conf/metric. It gets one-dimensional, finite, aligned audio of equal length at 8 or 16 kHz (with
`full_band`, at the run's rate), never all zeros, and raises `ScoreError` rather than return a value
that means nothing. One that needs no reference is called without it, and one that needs the noisy
input gets that as `noisy`.
"""

from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import find_spec
from typing import Any, Self

import numpy as np

from bench.audio import working_rate
from bench.cache.sources import code_fingerprint, is_ours
from bench.errors import BenchError, ScoreError
from bench.fingerprint import fingerprint
from bench.scoring import Measure, Sample, Score, Scorer, Values, declared_scores
from bench.settings import CACHE_VERSION, Config, locate
from denoisers.base import Audio

_KEYS = (
    *("any_length", "options", "ignores_level", CACHE_VERSION),
    *("needs_reference", "needs_noisy_input", "full_band"),
)


@dataclass(frozen=True)
class Metric(Scorer):
    """A measure and the scores that it returns. `any_length` spares it the cut to equal length."""

    name: str
    target: str
    scores: tuple[Score, ...]
    any_length: bool = False
    options: dict[str, Any] = field(default_factory=dict)
    ignores_level: bool = False
    cache_version: str | None = None
    needs_reference: bool = True
    needs_noisy_input: bool = False
    full_band: bool = False

    @classmethod
    def of(cls, config: Config) -> Self:
        """From the contents of a file in conf/metric."""
        if "_target_" not in config:
            raise BenchError(
                f"metric {config['name']} needs a _target_, its function's dotted name"
            )
        for extra, modules in config.get("extra", {}).items():
            if not all(map(find_spec, modules)):
                raise BenchError(f'{config["name"]} needs its extra: pip install -e ".[{extra}]"')
        given = {key: config[key] for key in _KEYS if key in config}
        return cls(config["name"], config["_target_"], declared_scores(config), **given)

    @property
    def code(self) -> list[str]:
        return [__name__, self.target]

    @cached_property
    def digest(self) -> str:
        code = [code_fingerprint(name) for name in self.code]
        names = [score.name for score in self.scores]
        return fingerprint(self.target, code, names, [getattr(self, key) for key in _KEYS])

    @property
    def is_cached(self) -> bool:
        return is_ours(self.target) or self.cache_version is not None

    def rate(self, run_rate: int) -> int:
        return run_rate if self.full_band else working_rate(run_rate)

    def fit(self) -> Measure:
        def score(sample: Sample) -> Values:
            reference = sample.reference if self.needs_reference else None
            noisy = {"noisy": sample.noisy} if self.needs_noisy_input else {}
            return self(reference, sample.output, sample.sample_rate, **noisy)

        return lambda samples: list(map(score, samples))

    def __call__(
        self, reference: Audio | None, estimate: Audio, sample_rate: int, **more: Any
    ) -> Values:
        signals = {"output": estimate}
        if reference is not None:
            length = None if self.any_length else min(len(reference), len(estimate))
            signals = {"reference": reference[:length], "output": estimate[:length]}
        for role, audio in signals.items():
            if not audio.any():
                raise ScoreError(f"the {role} is silent")
        measure = locate(self.target, f"metric {self.name}")
        found = measure(*signals.values(), sample_rate, **more, **self.options)
        values = found if isinstance(found, dict) else {self.scores[0].name: found}
        if undeclared := set(values) - {score.name for score in self.scores}:
            raise ScoreError(f"returned {sorted(undeclared)}, which its file does not declare")
        if not np.isfinite(list(values.values())).all():
            raise ScoreError("the result is not finite")
        return {name: float(value) for name, value in values.items()}
