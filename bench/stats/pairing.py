"""The one paired table: rows lined up as systems x mixtures, so that every statistic is paired."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bench.errors import BenchError
from bench.scoring import Score
from bench.stats.intervals import Codes, Flags, Floats
from bench.store import NOISY
from bench.store.run import distinct

MIXTURE_KEYS = ("speaker", "utterance", "noise", "snr_db")


@dataclass(frozen=True)
class Terms:
    """One score as terms of sum(values) / sum(weights).

    values : (systems, mixtures), NaN where a system has no score or no row
    weights : (mixtures,)
    usable : (mixtures,), False where the mixture itself cannot be scored
    """

    values: Floats
    weights: Floats
    usable: Flags


@dataclass(frozen=True)
class PairedTable:
    """Rows, and the place of each in a grid of systems x mixtures.

    `systems` and `mixtures` hold the first row of each, and `noisy` is the input's place in
    `systems`.
    """

    rows: pd.DataFrame
    systems: pd.DataFrame
    mixtures: pd.DataFrame
    places: tuple[Codes, Codes]
    noisy: int | None

    @property
    def names(self) -> list[str]:
        return list(self.systems["system"])

    @cached_property
    def present(self) -> Flags:
        """(systems, mixtures): whether there is such a row."""
        grid = np.zeros((len(self.systems), len(self.mixtures)), bool)
        grid[self.places] = True
        return grid

    def terms(self, score: Score) -> Terms:
        if counts := score.counts:
            values, totals = counts.terms({name: self.grid(name) for name in counts.columns})
            weights = np.fmax.reduce(totals)
        else:
            values, weights = self.grid(score.name), np.ones(len(self.mixtures))
        # The noisy input shows which mixtures can be scored. Without it, any system does.
        deciding = values if self.noisy is None else values[[self.noisy]]
        return Terms(values, weights, np.any(~np.isnan(deciding), axis=0))

    def grid(self, column: str) -> Floats:
        """(systems, mixtures): a column of numbers, with NaN where there is no row."""
        grid = np.full((len(self.systems), len(self.mixtures)), np.nan)
        grid[self.places] = self.rows[column].to_numpy(float, na_value=np.nan)
        return grid

    def clusters(self, resample: str) -> Codes:
        """For each mixture, the code of its clean utterance or of its speaker."""
        if resample == "speaker":
            return distinct(self.mixtures, ["speaker"])[0]
        if resample != "utterance":
            raise BenchError(f"resample={resample} is unknown. Choose utterance or speaker.")
        # Rows have a `reference` where several names stand for one clean recording.
        shared = "reference" in self.mixtures and (self.mixtures["reference"] != "").all()
        return distinct(self.mixtures, ["reference"] if shared else ["speaker", "utterance"])[0]


def pair(rows: pd.DataFrame, on: Sequence[str] = MIXTURE_KEYS) -> PairedTable:
    """Pair the rows that agree in the columns `on`."""
    system, systems = distinct(rows, ["system"])
    mixture, mixtures = distinct(rows, on)
    repeated = pd.Index(system * len(mixtures) + mixture).duplicated()
    if repeated.any():
        row = rows[repeated].iloc[0]
        where = ", ".join(f"{key}={row[key]}" for key in on)
        raise BenchError(f"Rows cannot be paired: {row['system']} has two rows for {where}.")
    noisy = next((int(i) for i in np.flatnonzero(systems["system"] == NOISY)), None)
    return PairedTable(rows, systems, mixtures, (system, mixture), noisy)
