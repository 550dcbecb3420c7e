"""The best setting of a swept denoiser, and those that cannot be told from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bench.scoring import Score
from bench.stats.pairing import PairedTable
from bench.stats.reference import against


@dataclass(frozen=True)
class BestSetting:
    """`others` has the lines of `against`, from the closest to the best on.

    `edges` is from `edges_of`, for the grid of the settings that have a mean.
    """

    system: str
    mean: float
    others: pd.DataFrame
    edges: dict[str, str] | None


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
    edges = edges_of(best.to_dict(), means.loc[means["mean"].notna(), keys])
    ranked = others.sort_values("difference", ascending=score.sign < 0, kind="stable")
    return BestSetting(best["system"], best["mean"], ranked, edges)


def edges_of(setting: Mapping[Any, Any], grid: pd.DataFrame) -> dict[str, str] | None:
    """Each key for which the setting has the "smallest" or the "largest" value in the grid.

    It is None if no number varies, as the grid then has neither an edge nor an inside.
    """
    varied = [key for key in grid.select_dtypes("number") if grid[key].nunique() > 1]
    edges: dict[str, str] = {}
    for key in map(str, varied):
        sides = {grid[key].min(): "smallest", grid[key].max(): "largest"}
        edges |= {key: sides[setting[key]]} if setting[key] in sides else {}
    return edges if varied else None
