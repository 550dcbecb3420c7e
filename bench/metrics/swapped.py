"""A check that the clean files and the processed ones were not given the wrong way round."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from bench.cache.sources import code_fingerprint
from bench.scoring import Sample, Score, Scorer, Values
from denoisers.base import Audio

#: Clean speech has at least this range, and a swapped pair differs by at least the margin.
CLEAN_RANGE_DB, MARGIN_DB = 25, 6


@dataclass(frozen=True)
class SwapCheck(Scorer):
    """It gives no score, only a note: every measure accepts swapped arguments."""

    needs_reference: ClassVar[bool] = True

    name: str = "swap check"
    scores: tuple[Score, ...] = ()

    @property
    def digest(self) -> str:
        return code_fingerprint(__name__)

    def fit(self) -> Callable[[Sample], Values]:
        return _looks_swapped

    def notes(self, found: Sequence[Values]) -> list[str]:
        if sum(values.get("swapped", False) for values in found) > len(found) / 2:
            return ["The clean audio looks noisier than the processed. Are the two swapped?"]
        return []


def _looks_swapped(sample: Sample) -> Values:
    assert sample.reference is not None
    clean, processed = (_range_db(x, sample.sample_rate) for x in (sample.reference, sample.output))
    return {"swapped": clean < min(processed - MARGIN_DB, CLEAN_RANGE_DB)}


def _range_db(audio: Audio, sample_rate: int) -> float:
    """How far the loud frames stand above the quiet ones."""
    energy = np.add.reduceat(audio**2, np.arange(0, len(audio), sample_rate // 50))
    quiet, loud = np.quantile(energy, [0.1, 0.95]) + 1e-20
    return float(10 * np.log10(loud / quiet))
