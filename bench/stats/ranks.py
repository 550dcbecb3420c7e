"""One rank over several scores, as the URGENT challenge makes it."""

from collections.abc import Collection

import pandas as pd

from bench.scoring import Score


def mean_ranks(
    means: pd.DataFrame, scores: list[Score], without_reference: Collection[str]
) -> pd.Series[float]:
    """From systems x scores: each score's ranks, averaged within each kind and then over kinds.

    The kinds are scores against a reference, scores without one, and words.
    Equal means share a rank, and the next follows without a gap. Without a mean there is no rank.
    """
    by_kind: dict[str, list[pd.Series[float]]] = {}
    for score in scores:
        rank = means[score.name].rank(method="dense", ascending=not score.higher_is_better)
        kind = "words" if score.counts else "alone" if score.name in without_reference else "paired"
        by_kind.setdefault(kind, []).append(rank)
    kinds = [pd.concat(ranks, axis=1).mean(axis=1, skipna=False) for ranks in by_kind.values()]
    return pd.concat(kinds, axis=1).mean(axis=1, skipna=False)
