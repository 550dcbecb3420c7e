"""The best setting of a swept denoiser, and those that cannot be told from it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bench.scoring import Score
from bench.stats.pairing import PairedTable
from bench.stats.reference import against


@dataclass(frozen=True)
class BestSetting:
    """`others` has the lines of `against`, from the closest to the best on.

    `edges` has "smallest" or "largest" for each key whose best value is that of the settings
    that have a mean.
    """

    system: str
    mean: float
    others: pd.DataFrame
    edges: dict[str, str]


def best_setting(
    table: PairedTable, means: pd.DataFrame, score: Score, keys: list[str], resample: str
) -> BestSetting | None:
    """Of the systems in `means`, which are one denoiser's lines of the summary for this score.

    It is None if all of them have failed somewhere.
    """
    if means["mean"].isna().all():
        return None
    best = means.iloc[int(np.nanargmax(score.sign * means["mean"]))]
    others = against(table, score, best["system"], resample, among=set(means["system"]))
    edges: dict[str, str] = {}
    for key in keys:
        values = means[key][means["mean"].notna()].dropna()
        if values.dtype.kind in "iuf" and values.nunique() > 1:
            sides = {values.min(): "smallest", values.max(): "largest"}
            edges |= {key: sides[best[key]]} if best[key] in sides else {}
    ranked = others.sort_values("difference", ascending=score.sign < 0, kind="stable")
    return BestSetting(best["system"], best["mean"], ranked, edges)
