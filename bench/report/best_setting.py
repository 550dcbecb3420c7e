"""A denoiser's best setting in words, for a whole sweep and for a race."""

from bench.report.wording import decimals, key_name, listed
from bench.scoring import Score
from bench.stats.best_setting import BestSetting
from bench.stats.level import DEPENDS_ON_LEVEL


def lead(denoiser: str, score: Score, protocol: str) -> str:
    return f"{denoiser}, {score.title}{f' ({protocol})' if protocol else ''}:"


def verdicts_on(best: BestSetting, score: Score, denoiser: str) -> str:
    """The settings are named without their denoiser, which leads the paragraph."""

    def names(systems: list[str]) -> str:
        return listed((name.removeprefix(f"{denoiser} ") for name in systems), "; ")

    verdicts = best.others.groupby("verdict")["system"].agg(list)
    sentences = [f"{names([best.system])} is best, at {best.mean:.{decimals(score)}f}."]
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
    return " ".join(sentences)


def place_in_grid(edges: dict[str, str] | None) -> str:
    if edges is None:
        return ""
    if sides := [f"the {side} {key_name(key)}" for key, side in edges.items()]:
        return f" It lies on the edge of the grid, at {' and '.join(sides)}."
    return " It lies inside the grid."
