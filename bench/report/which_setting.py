"""The plain answer of a sweep: which setting to use, for each score."""

import pandas as pd

from bench.report.analysis import Analysis, Sweep
from bench.report.wording import MOST_LISTED, decimals, key_name, listed
from bench.scoring import Score
from bench.stats.best_setting import BestSetting
from bench.stats.level import DEPENDS_ON_LEVEL

QUESTION, FILE = "Which setting is best?", "settings.csv"


def of(analysis: Analysis) -> list[str]:
    """A paragraph for each swept denoiser and score. It is empty if nothing was swept."""
    paragraphs = [
        _paragraph(sweep, score)
        for sweep in analysis.sweeps
        for score in analysis.main_scores
        if score.is_stored
    ]
    if any(sweep.lines["system"].nunique() > MOST_LISTED + 1 for sweep in analysis.sweeps):
        paragraphs.append(f"{FILE} has every setting.")
    if any(sweep.protocol.source.record.get("split") == "test" for sweep in analysis.sweeps):
        paragraphs.append(
            "These are test scores, and the best of them is a little lucky. To publish a setting's "
            "score, choose the setting with split=dev."
        )
    return paragraphs


def every_setting(analysis: Analysis) -> pd.DataFrame | None:
    """What settings.csv holds: each setting against its denoiser's best, in every score."""
    parts = [
        best.others.assign(protocol=sweep.protocol.label, score=score.name, best=best.system)
        for sweep in analysis.sweeps
        for score in analysis.scores
        if score.is_stored and (best := sweep.best(score))
    ]
    columns = ["protocol", "score", "best", "system", "difference", "low", "high", "p", "verdict"]
    return pd.concat(parts)[columns] if parts else None


def _paragraph(sweep: Sweep, score: Score) -> str:
    label = sweep.protocol.label
    lead = f"{sweep.denoiser}, {score.title}{f' ({label})' if label else ''}:"
    if not (best := sweep.best(score)):
        return f"{lead} no setting has this score on every row."

    def names(systems: list[str]) -> str:
        return listed((_setting(name, sweep) for name in systems), "; ")

    verdicts = best.others.groupby("verdict")["system"].agg(list)
    sentences = [f"{lead} {names([best.system])} is best, at {best.mean:.{decimals(score)}f}."]
    if "inconclusive" in verdicts and best.others["low"].isna().all():
        sentences.append("There is too little data to compare the others with it.")
    elif "inconclusive" in verdicts:
        sentences.append(f"Cannot be told from it: {names(verdicts['inconclusive'])}.")
    if "negligible" in verdicts:
        least = f"{score.min_effect:g}"
        sentences.append(f"Behind it by under {least}: {names(verdicts['negligible'])}.")
    if "worse" in verdicts:
        sentences.append(f"Worse: {names(verdicts['worse'])}.")
    if DEPENDS_ON_LEVEL in verdicts:
        sentences.append(f"Its lead over {names(verdicts[DEPENDS_ON_LEVEL])} depends on the level.")
    if "incomparable" in verdicts:
        sentences.append(f"Left out, as some rows failed: {names(verdicts['incomparable'])}.")
    return " ".join([*sentences, *_place_in_grid(sweep, best)])


def _setting(system: str, sweep: Sweep) -> str:
    """A system's name less that of its denoiser, which leads the paragraph."""
    return system.removeprefix(f"{sweep.denoiser} ")


def _place_in_grid(sweep: Sweep, best: BestSetting) -> list[str]:
    if edges := [f"the {side} {key_name(key)}" for key, side in best.edges.items()]:
        return [f"It lies on the edge of the grid, at {' and '.join(edges)}."]
    is_a_grid = any(sweep.lines[key].dtype.kind in "iuf" for key in sweep.keys)
    return ["It lies inside the grid."] if is_a_grid else []
