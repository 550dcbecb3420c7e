"""Every system against one reference, such as the noisy input or a sweep's best setting."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from bench.scoring import Score
from bench.stats.comparisons import verdicts
from bench.stats.groups import conditions_of
from bench.stats.intervals import holm
from bench.stats.level import depends_on_level
from bench.stats.pairing import PairedTable


def against(
    table: PairedTable,
    score: Score,
    reference: str,
    resample: str,
    *,
    among: Collection[str] | None = None,
    by_snr: bool = False,
) -> pd.DataFrame:
    """A headline line for each other system, or each `among` them, over all noisy rows.

    Holm's correction runs over these comparisons alone. The lines that `by_snr` adds, for each SNR
    and for clean speech, are corrected as a second family.

    Returns
    -------
    system, is_headline, snr_db, the score `before` (the reference's) and `after` (the system's),
    their difference with its interval (low, high) and p, and a verdict as in comparisons.csv.
    """
    terms, clusters, base = (
        table.terms(score),
        table.samples(resample),
        table.names.index(reference),
    )
    own = [
        i for i, name in enumerate(table.names) if i != base and (among is None or name in among)
    ]
    conditions = conditions_of(table.mixtures)
    kinds = conditions.labels["condition"]
    headline = "overall" if (kinds == "overall").any() else "clean"
    wanted = kinds.isin([headline, *(["snr", "clean"] if by_snr else [])]).to_numpy()
    used = conditions.only(wanted).within(terms.usable)

    change = used.difference(terms.values[own], terms.values[base], terms.weights, clusters)
    at_level = table.level_matched(score)
    matched = used.difference(at_level[own], at_level[base], terms.weights, clusters)
    means = used.ratio(terms.values, terms.weights)
    columns = {
        "before": np.broadcast_to(means[base], change.value.shape),
        "after": means[own],
        "difference": change.value,
        "low": change.low,
        "high": change.high,
        "p": change.p,
    }
    lines = table.systems.loc[own, ["system"]].merge(used.labels, how="cross")
    lines = lines.assign(**{name: column.ravel() for name, column in columns.items()})
    is_headline, adjusted = (lines["condition"] == headline).to_numpy(), change.p.flatten()
    for family in is_headline, ~is_headline:
        adjusted[family] = holm(adjusted[family])
    by_level = depends_on_level(change.value, matched.value, matched.p, score.min_effect)
    verdict = verdicts(change.value.ravel(), adjusted, by_level.ravel(), score)
    return lines.assign(is_headline=is_headline, verdict=verdict).drop(
        columns=["condition", "noise", "distortion"]
    )
