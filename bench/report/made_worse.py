"""worse.csv: the mixtures in which a system gave the recognizer more errors than the input did."""

import pandas as pd

from bench.report.analysis import Analysis
from bench.stats.pairing import MIXTURE_KEYS, with_optional
from bench.store import NOISY

FILE = "worse.csv"


def made_worse(analysis: Analysis) -> pd.DataFrame | None:
    """Each system's rows, the worst first. It is None for a run that has no recognized words."""
    run, score = analysis.run, analysis.word_score
    if score is None or score.counts is None or "recognized" not in run.rows:
        return None
    if NOISY not in analysis.side_information:
        return None
    keys = with_optional([*run.protocol_keys, *MIXTURE_KEYS], run.rows)
    errors = run.rows[list(score.counts.errors)].sum(axis=1, skipna=False)
    rows = run.rows.assign(errors=errors)
    is_input = rows["system"] == NOISY
    both = rows[~is_input].merge(
        rows.loc[is_input, [*keys, "errors", "recognized"]], on=keys, suffixes=("_after", "_before")
    )
    both["more_errors"] = both["errors_after"] - both["errors_before"]
    order = {name: place for place, name in enumerate(rows["system"].unique())}
    worse = both[both["more_errors"] > 0].sort_values("more_errors", ascending=False, kind="stable")
    worse = worse.sort_values("system", key=lambda names: names.map(order), kind="stable")
    counts = [score.counts.total, "errors_before", "errors_after", "more_errors"]
    texts = {"transcript": "transcript", "recognized_before": "before", "recognized_after": "after"}
    table = worse[["system", *keys, *counts, *texts]].rename(columns=texts)
    return table.astype(dict.fromkeys(counts, int)).reset_index(drop=True)
