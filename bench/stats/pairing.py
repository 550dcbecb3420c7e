"""The one paired table: rows lined up as systems x mixtures, so that every statistic is paired."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bench.errors import BenchError
from bench.scoring import Score
from bench.settings import NO_DISTORTION, SEED
from bench.stats.intervals import Codes, Flags, Floats
from bench.store import NOISY
from bench.store.run import DISTORTION, distinct

MIXTURE_KEYS = ("speaker", "utterance", "noise", "snr_db")
#: With fewer, an interval over speakers is too wide to say anything.
FEWEST_SPEAKERS = 5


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
        return Terms(values, weights, self._usable(score, values))

    def _usable(self, score: Score, values: Floats) -> Flags:
        """The noisy input shows which mixtures can be scored. Without it, any other system does.

        A system that stands alone, as in `score`, answers for all but unscorable references.
        """
        if len(self.systems) > 1 or self.noisy is not None:
            deciding = values if self.noisy is None else values[[self.noisy]]
            return np.asarray(np.any(~np.isnan(deciding), axis=0))
        listed = self.mixtures.get("unscorable", [""] * len(self.mixtures))
        return np.array([score.name not in names.split() for names in listed], bool)

    def level_matched(self, score: Score) -> Floats:
        """As the `values` of its terms, with each output at the reference's level, or NaN."""
        if score.level_matched_column not in self.rows:
            return np.full(self.present.shape, np.nan)
        return self.grid(score.level_matched_column) * self.terms(score).weights

    def grid(self, column: str) -> Floats:
        """(systems, mixtures): a column of numbers, with NaN where there is no row."""
        grid = np.full((len(self.systems), len(self.mixtures)), np.nan)
        grid[self.places] = self.rows[column].to_numpy(float, na_value=np.nan)
        return grid

    def unit(self, resample: str) -> str:
        """What intervals take as one sample. A speaker's utterances rise and fall together."""
        if resample in ("utterance", "speaker"):
            return resample
        if resample != "auto":
            raise BenchError(
                f"resample={resample} is unknown. Choose utterance or speaker, or auto."
            )
        speakers = self.mixtures["speaker"]
        count = with_noise(self.mixtures)["speaker"].nunique()
        # Folders that hold the same recordings are conditions, and were only taken for speakers.
        are_people = speakers.groupby(self.clusters("utterance")).nunique().max() == 1
        return "speaker" if are_people and count >= FEWEST_SPEAKERS else "utterance"

    def samples(self, resample: str) -> Codes:
        """As `clusters`, with a second column for the seed where several are pooled."""
        clusters, seeds = self.clusters(resample), self.mixtures.get(SEED)
        if seeds is None or seeds.nunique() < 2:
            return clusters
        return np.column_stack([clusters, distinct(self.mixtures, [SEED])[0]])

    def clusters(self, resample: str) -> Codes:
        """For each mixture, the code of its clean utterance or of its speaker."""
        if self.unit(resample) == "speaker":
            return distinct(self.mixtures, ["speaker"])[0]
        # Rows have a `reference` where several names stand for one clean recording.
        shared = "reference" in self.mixtures and (self.mixtures["reference"] != "").all()
        return distinct(self.mixtures, ["reference"] if shared else ["speaker", "utterance"])[0]


def with_noise(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows behind the headline means: all but clean speech, unless there is nothing else."""
    is_clean = rows["snr_db"] == np.inf
    return rows if is_clean.all() else rows[~is_clean]


def with_optional(keys: Sequence[str], rows: pd.DataFrame) -> list[str]:
    """The columns that name a mixture: `keys`, and the seed and distortion if rows have them."""
    return list(dict.fromkeys([*keys, *(key for key in (DISTORTION, SEED) if key in rows)]))


def pair(rows: pd.DataFrame, on: Sequence[str] = MIXTURE_KEYS) -> PairedTable:
    """Pair the rows that agree in the columns `on`, and in their seed and distortion."""
    if (
        DISTORTION in rows and rows[DISTORTION].hasnans
    ):  # An early run's rows, beside a later one's.
        rows = rows.fillna({DISTORTION: NO_DISTORTION})
    on = with_optional(on, rows)
    system, systems = distinct(rows, ["system"])
    mixture, mixtures = distinct(rows, on)
    if DISTORTION not in mixtures:
        mixtures[DISTORTION] = NO_DISTORTION
    repeated = pd.Index(system * len(mixtures) + mixture).duplicated()
    if repeated.any():
        row = rows[repeated].iloc[0]
        where = ", ".join(f"{key}={row[key]}" for key in on)
        raise BenchError(f"Rows cannot be paired: {row['system']} has two rows for {where}.")
    noisy = next((int(i) for i in np.flatnonzero(systems["system"] == NOISY)), None)
    return PairedTable(rows, systems, mixtures, (system, mixture), noisy)
