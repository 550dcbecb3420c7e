"""Choosing some of a run's rows: by the values of their columns, and by the harm that was done."""

import csv
from collections.abc import Mapping

import pandas as pd

from bench.errors import BenchError, unknown
from bench.report import race
from bench.report.analysis import Analysis
from bench.report.made_worse import made_worse
from bench.report.wording import listed
from bench.stats.pairing import MIXTURE_KEYS, with_optional
from bench.store.run import value_text


def chosen_rows(
    analysis: Analysis,
    values: Mapping[str, str],
    *,
    among: pd.DataFrame | None = None,
    worse: bool = False,
    top: int | None = None,
) -> pd.DataFrame:
    """The rows that have these values, in the run's order or in that of `among`.

    Parameters
    ----------
    values : by column, one value as text or several with commas between them
    among : rows of the run, or of one of its tables, to choose from
    worse : choose from the rows of worse.csv, the worst first
    top : keep so many rows of each system
    """
    run = analysis.run
    rows, keys = run.rows, with_optional(["system", *run.protocol_keys, *MIXTURE_KEYS], run.rows)
    if worse:
        if (harmed := made_worse(analysis)) is None:
            raise BenchError("worse=true needs a run with the recognized words of its noisy input")
        if harmed.empty:
            raise BenchError("no system made any utterance worse, so there is nothing to export")
        rows = harmed[[*keys, "more_errors", "before"]].merge(rows, on=keys)
    if among is not None:
        shared = [key for key in keys if key in among]
        if "utterance" not in shared:
            raise BenchError("rows must be a table of the run's, with the column `utterance`")
        rows = among[shared].drop_duplicates().merge(rows, on=shared)
    for column, text in values.items():
        named = _values_named(analysis, column, text)
        rows = rows[rows[column].isin(named)]
    if rows.empty:
        raise BenchError("no row of the run fits this choice")
    if top is not None:
        rows = rows.groupby(["system", *run.protocol_keys], sort=False, dropna=False).head(top)
    return rows.reset_index(drop=True)


def split_list(text: str) -> list[str]:
    """The items of a,b or [a,b]. One with a comma in it stands in double quotes."""
    inner = text[1:-1] if text.startswith("[") and text.endswith("]") else text
    [items] = csv.reader([inner], skipinitialspace=True)
    return [item.strip(" '") for item in items]


def _values_named(analysis: Analysis, column: str, text: str) -> list[object]:
    rows = analysis.run.rows
    if column not in rows:
        raise unknown("column", column, [*rows.columns, "worse", "top"])
    by_text = {value_text(value): value for value in rows[column].unique()}
    names = [text] if text in by_text else split_list(text)
    if missing := [name for name in names if name not in by_text]:
        choices = listed(map(value_text, rows[column].dropna().unique()), "; ")
        is_raced = analysis.raced and (column == "system" or column.startswith("denoiser."))
        why = f". The settings that the race dropped are in {race.FILE}" if is_raced else ""
        raise BenchError(f"no row has {column}={missing[0]}. There are: {choices}{why}")
    return [by_text[name] for name in names]
