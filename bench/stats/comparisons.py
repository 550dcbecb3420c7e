"""Paired differences between two sets of rows, and between all the systems of a run."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bench.scoring import KNOWN_RATES, Score
from bench.stats.groups import Groups
from bench.stats.intervals import ALPHA, Codes, Flags, Floats, holm
from bench.stats.level import DEPENDS_ON_LEVEL, depends_on_level
from bench.stats.pairing import MIXTURE_KEYS, PairedTable, pair
from bench.store import Run
from bench.store.run import ProtocolRows

#: A difference within so many least effects of its group's median is never wild.
_LEAST_WILD = 15


def paired_difference(
    first: pd.DataFrame,
    second: pd.DataFrame,
    score: str | Score,
    *,
    by: Sequence[str] = (),
    on: Sequence[str] = MIXTURE_KEYS,
    resample: str = "auto",
    less: float = 0.0,
    tamed: bool = False,
) -> pd.DataFrame:
    """First minus second, over the rows that agree in `on`, for each value of the columns `by`.

    A row that both sides lack the score for is left out. If one side alone lacks it, or lacks the
    row, the difference is NaN: the rows that remain would flatter that side. `less` is taken off
    the difference, so that `p` tests it against that value in place of zero. `tamed` clips a
    mixture's wild difference in PESQ, and counts those in the column `outliers`.

    Returns
    -------
    The `by` columns, difference, low, high, p (not adjusted), utterances, rows, failures_first
    and failures_second (rows that only this side lacks), left_out and depends_on_level.
    """
    if isinstance(score, str):
        score = Score(score, score, counts=KNOWN_RATES.get(score))
    sides = [first.assign(system="first"), second.assign(system="second")]
    table = pair(pd.concat(sides, ignore_index=True), list(dict.fromkeys([*on, *by])))
    terms, groups = table.terms(score), Groups.by(table.mixtures, by)
    ours, theirs = _sides(table, terms.values)
    each_speaker = resample == "auto" and "speaker" in by
    used = groups.within(terms.usable)
    clusters = table.samples("utterance" if each_speaker else resample)
    outliers = np.zeros(len(ours), bool)
    if tamed and score.has_wild_values:
        difference = used.winsorised(ours - theirs, _LEAST_WILD * score.min_effect)
        outliers = np.abs(difference - (ours - theirs)) > 0
        ours = np.where(outliers, theirs + difference, ours)
    result = used.difference(ours - less * terms.weights, theirs, terms.weights, clusters)
    matched = used.difference(*_sides(table, table.level_matched(score)), terms.weights, clusters)
    return groups.labels.assign(
        difference=result.value,
        low=result.low,
        high=result.high,
        p=result.p,
        utterances=used.count_distinct(table.clusters("utterance")),
        rows=groups.sizes(),
        failures_first=used.count(np.isnan(ours)),
        failures_second=used.count(np.isnan(theirs)),
        left_out=groups.count(~terms.usable),
        outliers=used.count(outliers),
        depends_on_level=(result.p < ALPHA)
        & depends_on_level(result.value + less, matched.value, matched.p, score.min_effect),
    )


def _sides(table: PairedTable, grid: Floats) -> tuple[Floats, Floats]:
    by_name = dict(zip(table.names, grid, strict=True))
    no_rows = np.full(len(table.mixtures), np.nan)
    return by_name.get("first", no_rows), by_name.get("second", no_rows)


def compare_systems(run: Run) -> pd.DataFrame:
    """Every pair of systems on every score, over all rows but the clean ones.

    Holm's correction runs over the pairs of one score in one protocol. Relative PESQ is raw PESQ
    on another scale, so it gets no test of its own.
    """
    parts = [compare_within(run, protocol) for protocol in run.protocols]
    return pd.concat(parts, ignore_index=True)


def compare_within(run: Run, protocol: ProtocolRows) -> pd.DataFrame:
    table = pair(protocol.rows)
    clusters = table.samples(run.resample)
    parts = [
        pd.DataFrame(protocol.settings | {"score": name} | _all_pairs(table, score, clusters))
        for name, score in run.scores.items()
    ]
    return pd.concat(parts, ignore_index=True)


def _all_pairs(table: PairedTable, score: Score, clusters: Codes) -> dict[str, object]:
    terms = table.terms(score)
    used = terms.usable & (table.mixtures["snr_db"] != np.inf).to_numpy()
    # Each cluster is summed first and then stands for one mixture: there may be very many pairs.
    present, codes = np.unique(clusters[used], axis=0, return_inverse=True)
    each = np.arange(len(present))
    per_cluster = Groups(pd.DataFrame(index=each), np.flatnonzero(used), codes.ravel())
    weights = per_cluster.sum(terms.weights)
    together = Groups(pd.DataFrame(index=[0]), each, np.zeros_like(each))

    def differences(values: Floats) -> Floats:
        """(4, pairs): each pair's difference, its interval's ends and its p."""
        sums = per_cluster.sum(values)
        results = [
            together.difference(own, sums[:i], weights, present) for i, own in enumerate(sums)
        ]
        return np.hstack([[r.value, r.low, r.high, r.p] for r in results])[..., 0]

    difference, low, high, p = differences(terms.values)
    by_level = np.zeros(len(p), bool)
    if score.level_matched_column in table.rows:
        matched, _, _, matched_p = differences(table.level_matched(score))
        by_level = depends_on_level(difference, matched, matched_p, score.min_effect)

    first, second = np.tril_indices(len(table.systems), -1)
    names = table.systems["system"].to_numpy()
    failures = np.isnan(terms.values[:, used]).sum(axis=1)
    p_holm = holm(p)
    return {
        "first": names[first],
        "second": names[second],
        "difference": difference,
        "low": low,
        "high": high,
        "p": p,
        "p_holm": p_holm,
        "verdict": verdicts(difference, p_holm, by_level, score),
        "utterances": len(np.unique(table.clusters("utterance")[used])),
        "failures_first": failures[first],
        "failures_second": failures[second],
    }


def verdicts(difference: Floats, p: Floats, by_level: Flags, score: Score) -> list[str]:
    cases = {
        "incomparable": np.isnan(difference),
        "inconclusive": ~(p < ALPHA),
        "negligible": np.abs(difference) < score.min_effect,
        DEPENDS_ON_LEVEL: by_level,
        "better": score.sign * difference > 0,
    }
    return list(np.select(list(cases.values()), list(cases), "worse"))
