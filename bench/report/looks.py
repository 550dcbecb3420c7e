"""The colour and marker of each system, for figures and dashboard alike. Needs no matplotlib."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from bench.scoring import Score
from bench.store import NOISY

# Okabe and Ito's colours without the yellow, which is faint on white, then four of Paul Tol's.
HUES = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"]
HUES += ["#332288", "#882255", "#999933", "#44AA99"]
MARKERS = "osD^vP<>Xph"
INK = "#222222"
MOST_CURVES = 10
MOST_CURVES_WITH_BARS = 8


@dataclass(frozen=True)
class Look:
    """How one system or curve is drawn. Without a marker, the line is dashed."""

    colour: str
    marker: str = ""
    faint: bool = False

    @property
    def line(self) -> dict[str, Any]:
        if self.faint:
            return {"color": self.colour, "linewidth": 0.5, "alpha": 0.4, "zorder": 1.5}
        dashes = "-" if self.marker else "--"
        return {"color": self.colour, "marker": self.marker, "linestyle": dashes}


def palette(denoisers: Mapping[str, str]) -> dict[str, Look]:
    """A look for each name, given its denoiser: a hue per denoiser, light to dark by setting."""
    families: dict[str, list[str]] = {}
    for name, denoiser in denoisers.items():
        families.setdefault(denoiser, []).append(name)
    inputs = families.pop(NOISY, [])
    looks = {name: Look(_shade(INK, 0.8 * j / len(inputs))) for j, name in enumerate(inputs)}
    for i, names in enumerate(families.values()):
        hue = _shade(HUES[i % len(HUES)], 0.65 ** (i // len(HUES)) - 1)
        reach = min(0.45, 0.3 * (len(names) - 1))
        for j, name in enumerate(names):
            lightness = reach * (1 - 2 * j / max(len(names) - 1, 1))
            marker = MARKERS[(i + j) % len(MARKERS)]
            looks[name] = Look(_shade(hue, lightness), marker)
    return {name: looks[name] for name in denoisers}


def thinned(looks: dict[str, Look], lines: pd.DataFrame, by: str, score: Score) -> dict[str, Look]:
    """Among many curves, each denoiser's best on one score stands out and the rest are faint."""
    if len(looks) <= MOST_CURVES:
        return looks
    lines = lines[lines["score"] == score.name]
    ranked = lines.sort_values("mean", ascending=not score.higher_is_better, kind="stable")
    best = set(ranked.drop_duplicates("denoiser")[by])
    return {name: replace(look, faint=name not in best) for name, look in looks.items()}


def palette_of(lines: pd.DataFrame, by: str) -> dict[str, Look]:
    """While the hues last, each name has its own: shades of one are hard to tell apart."""
    firsts = lines.drop_duplicates(by)
    denoisers = dict(zip(firsts[by], firsts["denoiser"], strict=True))
    if sum(denoiser != NOISY for denoiser in denoisers.values()) <= len(HUES):
        denoisers = {name: own if own == NOISY else f"{name} " for name, own in denoisers.items()}
    return palette(denoisers)


def _shade(colour: str, lightness: float) -> str:
    """Towards white for a positive lightness, and towards black for a negative one."""
    channels = (c + abs(lightness) * (255 * (lightness > 0) - c) for c in bytes.fromhex(colour[1:]))
    return "#" + bytes(map(round, channels)).hex()
