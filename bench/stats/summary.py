"""summary.csv: each system's mean and gain, by condition and score."""

import numpy as np
import pandas as pd

from bench.scoring import RELATIVE_PESQ, Score
from bench.stats.groups import Groups, conditions_of, subtract
from bench.stats.intervals import Codes, Estimate, Flags, Floats, wilson
from bench.stats.level import depends_on_level
from bench.stats.pairing import PairedTable, Terms, pair
from bench.store import NOISY, Run
from bench.store.run import ProtocolRows

#: Columns of the summary, each (systems, conditions) or (conditions,).
Columns = dict[str, Floats | Codes | Flags]


def scores_of(run: Run) -> list[Score]:
    """The run's scores in display order, with relative PESQ where there is a noisy input."""
    scores = []
    for score in run.scores.values():
        scores.append(score)
        if score.name == "pesq_raw" and NOISY in run.rows["denoiser"].unique():
            scores.append(RELATIVE_PESQ)
    return scores


def summarize(run: Run) -> pd.DataFrame:
    """A line per protocol, score, system and condition. docs/results.md lists the columns."""
    parts = [summarize_protocol(run, protocol) for protocol in run.protocols]
    return pd.concat(parts, ignore_index=True)


def summarize_protocol(run: Run, protocol: ProtocolRows) -> pd.DataFrame:
    table = pair(protocol.rows)
    conditions = conditions_of(table.mixtures)
    systems = table.systems[["system", "denoiser", *run.swept]]
    labels = systems.merge(conditions.labels, how="cross")
    shape = len(systems), len(conditions)
    parts = []
    for score in scores_of(run):
        columns = _statistics(table, score, conditions, run.resample)
        flat = {name: np.broadcast_to(column, shape).ravel() for name, column in columns.items()}
        parts.append(pd.concat([labels, pd.DataFrame({"score": score.name} | flat)], axis=1))
    return pd.concat(parts, ignore_index=True)


def _statistics(table: PairedTable, score: Score, conditions: Groups, resample: str) -> Columns:
    terms = table.terms(score if score.is_stored else Score("pesq_raw", "Raw PESQ"))
    used, clusters = conditions.within(terms.usable), table.samples(resample)
    noisy = np.full(len(clusters), np.nan) if table.noisy is None else terms.values[table.noisy]
    if score.is_stored:
        means = _means(score, terms, noisy, used, clusters)
    else:
        means = _relative_gains(terms, noisy, used, clusters)
    failed = np.isnan(terms.values)
    counts = {
        "utterances": used.count_distinct(table.clusters("utterance")),
        "rows": conditions.sizes(),
        "failures": conditions.count(failed),
        "own_failures": used.count(failed),
        "left_out": conditions.count(~terms.usable),
    }
    over_scored_rows = {name: means.pop(name) for name in ("scored_mean", "scored_gain")}
    by_level = _depends_on_level(table, score, means, used, clusters)
    return {**means, **counts, **over_scored_rows, "depends_on_level": by_level}


def _depends_on_level(
    table: PairedTable, score: Score, means: Columns, used: Groups, clusters: Codes
) -> Flags:
    """Whether a gain that would count does not hold at matched levels."""
    gain = np.asarray(means["gain"], float)
    if table.noisy is None or score.level_matched_column not in table.rows:
        return np.zeros(gain.shape, bool)
    values = table.level_matched(score)
    matched = used.difference(values, values[table.noisy], table.terms(score).weights, clusters)
    is_open = (means["gain_low"] <= 0) & (means["gain_high"] >= 0)
    counts = ~is_open & (np.abs(gain) >= score.min_effect) & (gain != 0)
    return np.asarray(counts & depends_on_level(gain, matched.value, matched.p, score.min_effect))


def _means(score: Score, terms: Terms, noisy: Floats, used: Groups, clusters: Codes) -> Columns:
    mean = used.mean(terms.values, terms.weights, clusters)
    if score.counts:
        # Each seed has the same words.
        seeds = len(np.unique(clusters[:, 1])) if clusters.ndim == 2 else 1
        mean = _at_least_binomial(mean, used.sum(terms.weights) / seeds)
    gain = used.difference(terms.values, noisy, terms.weights, clusters)
    return {
        "mean": mean.value,
        "mean_low": np.maximum(mean.low, score.lowest),
        "mean_high": np.minimum(mean.high, score.highest),
        "gain": gain.value,
        "gain_low": gain.low,
        "gain_high": gain.high,
        "scored_mean": _over_scored(terms, terms.values, terms.weights, used),
        "scored_gain": _over_scored(terms, subtract(terms.values, noisy), terms.weights, used),
    }


def _relative_gains(terms: Terms, noisy: Floats, used: Groups, clusters: Codes) -> Columns:
    """Equation 5 of the sparse NMF paper, on the means: the gain in per cent of the input's score.

    Raw PESQ reaches 0 and below, where one row's ratio explodes or changes sign. Even the ratio of
    means needs a denominator that is clearly positive.
    """
    base = used.mean(noisy, terms.weights, clusters)
    percent = np.where((base.value > 0) & ~(base.low <= 0), 100, np.nan)
    gain = used.difference(terms.values, noisy, noisy, clusters)
    scored = _over_scored(terms, subtract(terms.values, noisy), noisy, used)
    columns: Columns = {}
    for name in ("mean", "gain"):  # The score is a gain already, so the two are the same.
        columns[name] = percent * gain.value
        columns[f"{name}_low"] = percent * gain.low
        columns[f"{name}_high"] = percent * gain.high
    return columns | {"scored_mean": percent * scored, "scored_gain": percent * scored}


def _over_scored(terms: Terms, values: Floats, weights: Floats, used: Groups) -> Floats:
    """The mean over the rows on which a system did not fail."""
    scored = ~np.isnan(terms.values)
    return used.ratio(np.where(scored, values, 0), np.where(scored, weights, 0))


def _at_least_binomial(percent: Estimate, trials: Floats) -> Estimate:
    """Widen to Wilson's interval: with no error in 50 words the jackknife says 100% +- 0."""
    share = np.where(percent.value >= 0, percent.value / 100, np.nan)
    low, high = wilson(share, trials)
    return Estimate(
        percent.value,
        np.where(100 * low < percent.low, 100 * low, percent.low),
        np.where(100 * high > percent.high, 100 * high, percent.high),
        percent.p,
    )
