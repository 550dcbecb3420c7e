"""Panels that are not curves: a point for each system, and heat maps."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from bench.report import style
from bench.report.axes import Scale, mark_in_a_row
from bench.report.wording import decimals, key_title
from bench.scoring import Score
from bench.store.run import value_text

_MOST_CELLS_WITH_NUMBERS = (7, 9)


def points(
    panel: Axes, lines: pd.DataFrame, looks: Mapping[str, style.Look], statistic: str
) -> None:
    """One score's means or gains with their intervals: a line for each system of `looks`."""
    lines = lines.set_index("system").reindex(list(looks))
    colours, y = [look.colour for look in looks.values()], np.arange(len(looks))
    if statistic == "gain":
        panel.axvline(0, **style.Look(style.INK).line)
    panel.hlines(y, lines[f"{statistic}_low"], lines[f"{statistic}_high"], colours)
    panel.scatter(lines[statistic], y, 14, colours, zorder=3)
    for failed in y[lines["own_failures"] > 0]:
        place = {"ha": "center", "va": "center", "transform": panel.get_yaxis_transform()}
        panel.text(0.5, failed, "failed", place, size=8, color=style.MUTED, backgroundcolor="w")


def heat_map(panel: Axes, lines: pd.DataFrame, x_key: str, y_key: str, score: Score) -> None:
    """One score's means over two keys. Brighter is better, and a cross is a missing mean."""
    xs, ys = (list(Scale.of(lines[key]).places) for key in (x_key, y_key))
    grid = lines.pivot(index=y_key, columns=x_key, values="mean").reindex(index=ys, columns=xs)
    means = np.ma.masked_invalid(grid.to_numpy())
    colours = style.HEAT + ("" if score.higher_is_better else "_r")
    panel.grid(False)
    mesh = panel.pcolormesh(np.arange(len(xs) + 1) - 0.5, np.arange(len(ys) + 1) - 0.5, means)
    mesh.set_cmap(colours)
    mark_in_a_row(panel, xs)
    step = -(-len(ys) // 10)
    labels = style.shorten_all([value_text(y) for y in ys[::step]], 0.5)
    panel.set_yticks(range(0, len(ys), step), labels)
    style.label(panel, key_title(x_key), style.shorten(key_title(y_key), 1.5))

    roomy = len(xs) <= _MOST_CELLS_WITH_NUMBERS[0] and len(ys) <= _MOST_CELLS_WITH_NUMBERS[1]
    # Long labels on the left, and a colour bar on the right, take their room from the panel.
    box, left = panel.get_position(), 0.033 * max(0, max(map(len, labels)) - 4)
    share = 1 - left - (0 if roomy else 0.2)
    panel.set_position((box.x0 + left * box.width, box.y0, share * box.width, box.height))
    panel.yaxis.set_label_coords(-(0.16 + left) / share, 0.5)
    brightness = mesh.to_rgba(means)[..., :3] @ [0.3, 0.6, 0.1]
    for (row, column), mean in np.ndenumerate(means.filled(np.nan)):
        if np.isnan(mean):
            panel.plot(column, row, "x", color=style.MUTED, markeredgewidth=0.8)
        elif roomy:
            colour = "white" if brightness[row, column] < 0.5 else "black"
            text, size = f"{mean:z.{decimals(score)}f}", min(8, 45 * share / len(xs))
            panel.text(column, row, text, size=size, color=colour, ha="center", va="center")
    if not roomy:
        panel.figure.colorbar(mesh, cax=panel.inset_axes((1.03, 0, 0.04, 1)))
