"""Whether each system helps or hurts against the noisy input: over all rows, and at each SNR."""

import numpy as np
import pandas as pd

from bench.scoring import Score
from bench.stats.comparisons import verdicts
from bench.stats.groups import conditions_of
from bench.stats.intervals import holm
from bench.stats.level import depends_on_level
from bench.stats.pairing import pair


def against_input(rows: pd.DataFrame, score: Score, resample: str) -> pd.DataFrame:
    """A line for each system and condition, of one protocol's rows, which hold the noisy input.

    Holm's correction runs over the systems for the headline lines, which are over all noisy rows,
    and over all the other lines together.

    Returns
    -------
    system, is_headline, snr_db, the scores before and after, their difference with its interval
    (low, high), and a verdict as in comparisons.csv.
    """
    table = pair(rows)
    assert table.noisy is not None
    terms, clusters = table.terms(score), table.samples(resample)
    used = conditions_of(table.mixtures).within(terms.usable)
    change = used.difference(terms.values, terms.values[table.noisy], terms.weights, clusters)
    at_level = table.level_matched(score)
    matched = used.difference(at_level, at_level[table.noisy], terms.weights, clusters)
    after = used.ratio(terms.values, terms.weights)
    columns = {
        "before": np.broadcast_to(after[table.noisy], after.shape),
        "after": after,
        "difference": change.value,
        "low": change.low,
        "high": change.high,
        "p": change.p,
        "by_level": depends_on_level(change.value, matched.value, matched.p, score.min_effect),
    }
    lines = table.systems[["system"]].merge(used.labels, how="cross")
    lines = lines.assign(**{name: column.ravel() for name, column in columns.items()})
    is_kept = lines["condition"].isin(["overall", "snr", "clean"])
    lines = lines[is_kept & (lines["system"] != table.names[table.noisy])]
    headline = "overall" if "overall" in set(lines["condition"]) else "clean"
    lines = lines.assign(is_headline=lines["condition"] == headline)
    adjusted = lines.groupby("is_headline")["p"].transform(lambda p: holm(p.to_numpy()))
    facts = lines["difference"].to_numpy(), adjusted.to_numpy(), lines["by_level"].to_numpy()
    return lines.assign(verdict=verdicts(*facts, score)).drop(
        columns=["condition", "noise", "by_level"]
    )
