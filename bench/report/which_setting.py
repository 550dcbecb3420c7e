"""The plain answer of a sweep: which setting to use, for each score."""

import pandas as pd

from bench.report import race
from bench.report.analysis import Analysis, Sweep
from bench.report.best_setting import lead, place_in_grid, verdicts_on
from bench.report.wording import MOST_LISTED
from bench.scoring import Score

QUESTION, FILE = "Which setting is best?", "settings.csv"


def of(analysis: Analysis) -> list[str]:
    """A paragraph for each swept denoiser and score. It is empty if nothing was swept."""
    paragraphs = race.paragraphs(analysis) if "race" in analysis.run.meta else _of_sweeps(analysis)
    if paragraphs and any(each.source.record.get("split") == "test" for each in analysis.protocols):
        paragraphs.append(
            "These are test scores, and the best of them is a little lucky. To publish a setting's "
            "score, choose the setting with split=dev."
        )
    return paragraphs


def _of_sweeps(analysis: Analysis) -> list[str]:
    paragraphs = [
        _paragraph(sweep, score)
        for sweep in analysis.sweeps
        for score in analysis.main_scores
        if score.is_stored
    ]
    if any(sweep.lines["system"].nunique() > MOST_LISTED + 1 for sweep in analysis.sweeps):
        paragraphs.append(f"{FILE} has every setting.")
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
    start = lead(sweep.denoiser, score, sweep.protocol.label)
    if not (best := sweep.best(score)):
        return f"{start} no setting has this score on every row."
    place = place_in_grid(best.edges)
    return f"{start} {verdicts_on(best, score, sweep.denoiser)}{place}"
