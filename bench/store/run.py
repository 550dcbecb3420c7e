"""A run in memory: its rows, what run.json says of them, and their split by protocol."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bench.scoring import KNOWN_RATES, Rate, Score

#: The system that stands for the unprocessed input.
NOISY = "noisy"
#: Runs from before there were distortions lack this column.
DISTORTION = "distortion"
REQUIRED_COLUMNS = ["system", "denoiser", "utterance", "speaker", "noise", "snr_db", "failure"]
#: The keys that a score's entry in run.json must have.
SCORE_FACTS = [field.name for field in fields(Score) if field.name not in ("name", "counts")]
_OPTIONAL_TEXT = ["side_information", "mixture", "reference", "transcript", "recognized"]
_OPTIONAL_TEXT += ["unscorable", "output", DISTORTION]
_TEXT_COLUMNS = {*REQUIRED_COLUMNS, *_OPTIONAL_TEXT} - {"snr_db"}


@dataclass(frozen=True, eq=False)
class ProtocolRows:
    """The rows of a run that took the same test, and the entry for that test in run.json.

    `settings` has the rows' value for each of the run's `protocol_keys`.
    """

    settings: dict[str, Any]
    rows: pd.DataFrame
    record: dict[str, Any]

    @property
    def label(self) -> str:
        """Such as "seed=1". It is empty if the run has one protocol."""
        return settings_text(self.settings)

    def is_of(self, settings: Mapping[str, Any]) -> bool:
        """Whether these swept values, as run.json has them, are this protocol's."""
        return _are_stored_as(settings, self.settings)

    def same_settings(self, other: ProtocolRows) -> bool:
        """Whether a protocol of another run has the same swept values."""
        pairs = [
            (self.settings.get(key), other.settings.get(key))
            for key in self.settings | other.settings
        ]
        return all(_is_stored_as(a, b) or _is_stored_as(b, a) for a, b in pairs)


@dataclass(frozen=True, eq=False)
class Run:
    """One row per system and mixture, and the contents of run.json.

    Each column becomes text (empty is "") or numbers (empty is NaN), so that a run is the same
    before and after it is stored.
    """

    rows: pd.DataFrame
    meta: dict[str, Any]

    def __post_init__(self) -> None:
        rows = self.rows.reset_index(drop=True)
        object.__setattr__(self, "rows", pd.DataFrame({name: _typed(rows[name]) for name in rows}))

    @property
    def swept(self) -> list[str]:
        """The swept keys that have a column of their own."""
        return [key for key in self.meta["swept"] if key != "denoiser"]

    @property
    def protocol_keys(self) -> list[str]:
        """The swept keys that change the test itself. Rows pair only where these are equal."""
        return [key for key in self.swept if not key.startswith("denoiser.")]

    @property
    def synthetic(self) -> bool:
        """Whether any of the data is synthetic."""
        return any(protocol["synthetic"] for protocol in self.meta["protocols"])

    @property
    def resample(self) -> str:
        """The unit that intervals treat as independent: "utterance", "speaker" or "auto"."""
        return str(self.meta.get("resample", "utterance"))

    @property
    def scores(self) -> dict[str, Score]:
        """The scores that the rows hold, in display order."""
        return {name: score_of(name, entry) for name, entry in self.meta["scores"].items()}

    @cached_property
    def protocols(self) -> list[ProtocolRows]:
        """The rows of each protocol, in the order in which the protocols first appear."""
        codes, firsts = distinct(self.rows, self.protocol_keys)
        protocols = []
        for code in firsts.index:
            settings = {key: firsts[key][code] for key in self.protocol_keys}
            protocols.append(
                ProtocolRows(settings, self.rows[codes == code], self._record(settings))
            )
        return protocols

    def _record(self, settings: dict[str, Any]) -> dict[str, Any]:
        records: list[dict[str, Any]] = self.meta["protocols"]
        for record in records:
            if _are_stored_as(record["settings"], settings):
                return record
        return {"synthetic": self.synthetic}  # Someone added these rows to scores.csv.


def score_of(name: str, entry: Mapping[str, Any]) -> Score:
    """A score from its entry in run.json."""
    facts = {key: entry[key] for key in SCORE_FACTS}
    facts["range"] = tuple(facts["range"])
    if counts := entry.get("counts"):
        return Score(name, **facts, counts=Rate(**counts | {"errors": tuple(counts["errors"])}))
    return Score(name, **facts, counts=KNOWN_RATES.get(name))


def distinct(table: pd.DataFrame, keys: Sequence[str]) -> tuple[NDArray[np.intp], pd.DataFrame]:
    """A code per row for its values of `keys`, and the first row of each code."""
    codes = np.zeros(len(table), np.intp)
    if keys:
        codes[:] = table.groupby(list(keys), sort=False, dropna=False).ngroup()
    return codes, table.iloc[np.unique(codes, return_index=True)[1]].reset_index(drop=True)


def value_text(value: Any) -> str:
    """A setting as the user typed it: 50, not 50.0."""
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def settings_text(settings: Mapping[str, Any]) -> str:
    given = {key: value for key, value in settings.items() if not _is_empty(value)}
    return " ".join(f"{key}={value_text(value)}" for key, value in given.items())


def _is_empty(value: Any) -> bool:
    return bool(pd.isna(value) or value == "")


def _are_stored_as(settings: Mapping[str, Any], cells: Mapping[str, Any]) -> bool:
    return all(_is_stored_as(settings.get(key), cell) for key, cell in cells.items())


def _is_stored_as(value: Any, cell: Any) -> bool:
    """Whether a cell holds a swept value. A column that has any text has its numbers as text."""
    if _is_empty(cell):
        return _is_empty(value)
    return bool(cell == (str(value) if isinstance(cell, str) else value))


def _typed(column: pd.Series[Any]) -> pd.Series[Any]:
    if column.name not in _TEXT_COLUMNS:
        if column.dtype.kind in "iuf" and column.name != "snr_db":
            return column
        filled = column.mask(column.isin([""]))
        kind = pd.api.types.infer_dtype(filled.dropna().astype(object))
        if kind in {"empty", "integer", "floating", "mixed-integer-float"}:
            return filled.astype(float)
    return column.astype(str).where(column.notna(), "")
