"""A check that the clean files and the processed ones were not given the wrong way round."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from bench.cache.sources import code_fingerprint
from bench.corpus.ready_made import looks_swapped
from bench.scoring import Measure, Sample, Score, Scorer, Values


@dataclass(frozen=True)
class SwapCheck(Scorer):
    """It gives no score, only a note: every measure accepts swapped arguments."""

    name: str = "swap check"
    scores: tuple[Score, ...] = ()
    ignores_level: bool = True
    needs_reference: bool = True

    @cached_property
    def digest(self) -> str:
        return code_fingerprint(__name__)

    def fit(self) -> Measure:
        return lambda samples: list(map(_looks_swapped, samples))

    def notes(self, found: Sequence[Values]) -> list[str]:
        if sum(values.get("swapped", False) for values in found) > len(found) / 2:
            return ["The clean audio looks noisier than the processed. Are the two swapped?"]
        return []


def _looks_swapped(sample: Sample) -> Values:
    assert sample.reference is not None
    return {"swapped": looks_swapped(sample.reference, sample.output, sample.sample_rate)}
