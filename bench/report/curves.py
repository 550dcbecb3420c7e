"""The curve figure: panels of a score against a key, for a run's figures and the papers' alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bench.report import style
from bench.report.axes import Scale, mark_x
from bench.report.looks import MOST_CURVES_WITH_BARS, Look
from bench.stats.intervals import Floats

#: Curves that stand side by side are this share of the axis apart.
_SIDESTEP = 0.013


@dataclass(frozen=True)
class Panel:
    """`statistic` against the column `key` of the summary `lines`, a curve for each `curve`.

    Panels with the same `scale` share their y limits.
    """

    title: str
    lines: pd.DataFrame
    key: str
    x_label: str
    y_label: str = ""
    statistic: str = "gain"
    scale: str = ""


def has_bars(looks: Mapping[str, Look]) -> bool:
    return sum(not look.faint for look in looks.values()) <= MOST_CURVES_WITH_BARS


def draw_curves(
    title: str,
    caption: str,
    panels: Sequence[Panel],
    looks: Mapping[str, Look],
    *,
    synthetic: bool,
    most_columns: int = 4,
) -> tuple[Figure, list[Axes]]:
    """The figure and its axes. `looks` has each value of the lines' column `curve`.

    A system that lacks the key is a flat dashed line. The bars are the interval of the gain over
    the noisy input, drawn about the curve: a mean's own interval is mostly the spread between
    utterances, which all systems share, so it would hide real differences. Curves with bars are
    set a little apart, so that no bar hides another.
    """
    lines = pd.concat([panel.lines for panel in panels])
    legend = {name: look for name, look in looks.items() if not look.faint}
    if len(legend) < len(looks):
        caption += (
            " Named: each denoiser's best setting on the run's first score. Thin: its others."
        )
    if lines["own_failures"].any():
        caption += " A cross on the axis: that system failed on some rows, so it has no mean."
    if lines["left_out"].any():
        caption += " Mixtures that cannot be scored are left out."
    figure, axes = style.sheet(
        title,
        caption,
        [panel.title for panel in panels],
        "",
        legend if len(looks) > 1 else {},
        synthetic=synthetic,
        most_columns=most_columns,
    )
    for axis, panel in zip(axes, panels, strict=True):
        style.label(axis, panel.x_label, panel.y_label)
        draw_panel(axis, panel, looks)
    for scale in {panel.scale for panel in panels} - {""}:
        _share_y([axis for axis, panel in zip(axes, panels, strict=True) if panel.scale == scale])
    return figure, axes


def _share_y(axes: list[Axes]) -> None:
    lows, highs = zip(*(axis.get_ylim() for axis in axes), strict=True)
    for axis in axes:
        axis.set_ylim(min(lows), max(highs))


def _say(axis: Axes, text: str) -> None:
    axis.set_yticks([])
    axis.text(0.5, 0.5, text, ha="center", color=style.MUTED, transform=axis.transAxes)


def draw_panel(axis: Axes, panel: Panel, looks: Mapping[str, Look]) -> None:
    lines, scale = panel.lines, Scale.of(panel.lines[panel.key])
    if not scale.places:
        axis.set_xticks([])
        _say(axis, "not in this run")
        return
    mark_x(axis, scale)
    x = lines[panel.key].map(scale.places).to_numpy(float)
    y = lines[panel.statistic].to_numpy()
    half_widths = (lines["gain_high"] - lines["gain"]).to_numpy()
    names, failed = lines["curve"].to_numpy(), (lines["own_failures"] > 0).to_numpy()
    joined, bars = scale.numeric and len(scale.places) > 1, has_bars(looks)
    with_bars = [name for name, look in looks.items() if look.marker and not look.faint]
    apart = list(looks) if not joined else with_bars if bars else []
    places = _sidestepped(axis, x, apart, joined=joined) if len(apart) > 1 else {}

    for number, (name, look) in enumerate(looks.items()):
        own = names == name
        for level in y[own & np.isnan(x)]:
            axis.axhline(level, **replace(look, marker="").line)
        points = np.flatnonzero(own & ~np.isnan(x))
        points = points[np.argsort(x[points])]
        at = places.get(name, x)[points]
        axis.plot(at, y[points], **(look.line if joined else _unjoined(look)))
        if bars and not look.faint:
            # One line with gaps draws far faster than errorbar does.
            ends = y[points, None] + half_widths[points, None] * [-1, 1, np.nan]
            axis.plot(np.repeat(at, 3), ends.ravel(), color=look.colour, linewidth=0.7)
        if failed[points].any():
            _mark_failures(axis, x[points[failed[points]]], look, height=0.04 + 0.06 * (number % 8))

    bottom, top = axis.get_ylim()
    if not np.isfinite(y).any():
        _say(axis, "no score")
    elif panel.statistic == "gain" and bottom < 0 < top:
        axis.axhline(0, color=style.MUTED, linewidth=0.6, zorder=1)


def _sidestepped(axis: Axes, x: Floats, names: list[str], *, joined: bool) -> dict[str, Floats]:
    """Where each curve's points are drawn. The axis is widened to keep them all inside."""
    to_screen = axis.xaxis.get_transform()  # A step is a factor on a logarithmic axis.
    left, right = to_screen.transform(axis.get_xlim())
    width = _SIDESTEP * len(names) * (right - left) if joined else 0.7
    back = to_screen.inverted().transform
    if joined:
        axis.set_xlim(*back([left - width / 2, right + width / 2]))
    steps = width * ((np.arange(len(names)) + 0.5) / len(names) - 0.5)
    return {
        name: back(to_screen.transform(x) + step) for name, step in zip(names, steps, strict=True)
    }


def _unjoined(look: Look) -> dict[str, Any]:
    """Values that are not numbers on a scale get no line between them."""
    if look.marker:
        return look.line | {"linestyle": "", "marker": look.marker}
    return look.line | {"linestyle": "", "marker": "_", "markeredgewidth": 1.5, "markersize": 8}


def _mark_failures(axis: Axes, x: Floats, look: Look, height: float) -> None:
    cross: dict[str, Any] = {"color": look.colour, "markersize": 5, "markeredgewidth": 1.2}
    axis.plot(x, np.full(len(x), height), "x", transform=axis.get_xaxis_transform(), **cross)
