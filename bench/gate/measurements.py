"""The gate's numbers, before any verdict: a line per protocol, system, score and condition."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bench.gate.matching import Match, Side
from bench.stats.groups import Groups, conditions_of, subtract
from bench.stats.intervals import Codes, Floats

NUMBERS = ["baseline", "run", "difference", "low", "high", "p", "movement", "matched", "matched_p"]
ROW_COUNTS = ["clusters", "rows", "missing", "newly_failing", "recovered", "failing"]

#: Some lines of the table, as an array for each column. DataFrames would be far slower here.
Columns = dict[str, NDArray[Any]]


def measure(matches: list[Match], gone: list[Side], extra: list[Side], resample: str) -> Columns:
    """The lines of the matched protocols, and of those that only the baseline or the run has."""
    parts = [lines for match in matches for lines in _compared(match, resample)]
    parts += [lines for side in gone for lines in _lost(side)]
    parts += [lines for match in matches for lines in _added(match.new, known=match.old)]
    parts += [lines for side in extra for lines in _added(side)]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _conditions(side: Side) -> Groups:
    """With one noise, each SNR would be tested twice, so repeated conditions are dropped."""
    groups = conditions_of(side.table.mixtures)
    in_order = groups.members[np.argsort(groups.codes, kind="stable")]
    member_sets = np.split(in_order, np.cumsum(groups.sizes())[:-1])
    is_first = ~pd.Index([members.tobytes() for members in member_sets]).duplicated()
    new_codes, kept = np.cumsum(is_first) - 1, is_first[groups.codes]
    return Groups(groups.labels[is_first], groups.members[kept], new_codes[groups.codes[kept]])


def _lines(side: Side, conditions: Groups, score: str, **columns: NDArray[Any]) -> Columns:
    """Flat columns from those given as (systems, conditions). The rest are NaN or 0."""
    labels = {
        "protocol": side.label,
        "system": side.table.systems["system"].to_numpy()[:, None],
        "score": score,
        **{str(name): column.to_numpy() for name, column in conditions.labels.items()},
        "pooled": np.arange(len(conditions)) == 0,
    }
    blank = dict.fromkeys(NUMBERS, np.nan) | dict.fromkeys(ROW_COUNTS, 0)
    values: dict[str, Any] = {**labels, **blank, **columns}
    shape = len(side.table.systems), len(conditions)
    return {name: np.broadcast_to(value, shape).ravel() for name, value in values.items()}


def _compared(match: Match, resample: str) -> Iterator[Columns]:
    """The baseline's lines, each with what the run has for it."""
    old, new, conditions = match.old.table, match.new.table, _conditions(match.old)
    clusters = match.old.clusters(resample)
    samples = old.samples(resample) if len(match.old.seeds) > 1 else clusters
    expected, given = old.present, match.aligned(new.present.astype(float)) == 1
    for name, score in match.old.scores.items():
        terms, measured = old.terms(score), name in match.new.scores
        before = terms.values
        after = match.values(score)[1] if measured else np.full_like(before, np.nan)
        had, has = ~np.isnan(before), ~np.isnan(after)
        missing = (expected & ~given) | (had & (not measured))
        per_system = [
            _change(conditions, *sides, terms.weights, samples)
            for sides in zip(before, after, strict=True)
        ]
        at_level = np.full((2, len(before), len(conditions)), np.nan)
        if measured and score.level_matched_column in old.rows:
            sides = match.aligned(new.level_matched(score)), old.level_matched(score)
            change = conditions.within(terms.usable).difference(*sides, terms.weights, samples)
            at_level = np.array([change.value, change.p])
        yield _lines(
            match.old,
            conditions,
            name,
            **{key: np.array([change[key] for change in per_system]) for key in per_system[0]},
            matched=at_level[0],
            matched_p=at_level[1],
            clusters=np.array([conditions.within(x).count_distinct(clusters) for x in had & has]),
            rows=conditions.count(expected),
            missing=conditions.count(missing),
            newly_failing=conditions.count(had & ~has & ~missing),
            recovered=conditions.count(expected & ~had & has),
            failing=conditions.count(given & ~has & measured),
        )


def _change(
    conditions: Groups, before: Floats, after: Floats, weights: Floats, clusters: Codes
) -> Columns:
    """One system's change in each condition, over the mixtures that both runs scored."""
    scored = conditions.within(~np.isnan(before) & ~np.isnan(after))
    change = scored.difference(after, before, weights, clusters)
    movement = np.abs(subtract(after, before))
    means = scored.ratio(np.array([before, after, movement]), weights)
    return {
        **dict(zip(["baseline", "run", "movement"], means, strict=True)),
        "difference": change.value,
        "low": change.low,
        "high": change.high,
        "p": change.p,
    }


def _lost(side: Side) -> Iterator[Columns]:
    """The lines of a protocol that the run lacks."""
    conditions = _conditions(side)
    rows = conditions.count(side.table.present)
    for name in side.scores:
        yield _lines(side, conditions, name, rows=rows, missing=rows)


def _added(side: Side, known: Side | None = None) -> Iterator[Columns]:
    """The lines of the run's systems and scores that the baseline's protocol `known` lacks."""
    is_new_system = ~np.isin(side.table.names, known.table.names if known else [])
    for name, score in side.scores.items():
        is_new = is_new_system | (known is None or name not in known.scores)
        if is_new.any():
            conditions, terms = _conditions(side), side.table.terms(score)
            lines = _lines(
                side,
                conditions,
                name,
                run=conditions.ratio(terms.values, terms.weights),
                recovered=conditions.count(side.table.present),
                failing=conditions.count(np.isnan(terms.values)),
            )
            yield {key: column[np.repeat(is_new, len(conditions))] for key, column in lines.items()}
