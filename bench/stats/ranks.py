"""One rank over several scores, as the URGENT challenge makes it."""

import pandas as pd

from bench.scoring import Score


def mean_ranks(means: pd.DataFrame, scores: list[Score]) -> "pd.Series[float]":
    """From systems x scores: each score's ranks, averaged within each kind and then over kinds.

    Equal means share a rank, and the next follows without a gap. Without a mean there is no rank.
    """
    by_kind: dict[str, list[pd.Series[float]]] = {}
    for score in scores:
        rank = means[score.name].rank(method="dense", ascending=not score.higher_is_better)
        by_kind.setdefault(_kind(score), []).append(rank)
    kinds = [pd.concat(ranks, axis=1).mean(axis=1, skipna=False) for ranks in by_kind.values()]
    return pd.concat(kinds, axis=1).mean(axis=1, skipna=False)


def _kind(score: Score) -> str:
    if score.counts:
        return "words"
    return "without a reference" if score.name.startswith("dnsmos") else "against a reference"
