"""One figure for a paper: one score at the width of a column, with no title."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from bench.report import plots, style
from bench.report.analysis import Analysis
from bench.report.curves import Panel, draw_panel, has_bars
from bench.report.figures import from_the_best
from bench.report.looks import Look, palette_of, thinned
from bench.report.notes import of_race
from bench.report.wording import display_name, key_title
from bench.scoring import Score
from bench.store import NOISY

_MM_PER_INCH = 25.4


@style.styled()
def draw(
    analysis: Analysis, score: Score, x: str, names: Mapping[str, str], width_mm: float
) -> tuple[Figure, str]:
    """The figure, and a caption for it. `x` is "snr_db", a swept key, or "system"."""
    [protocol], width = analysis.protocols, width_mm / _MM_PER_INCH
    figure = style.Sheet((width, 0.72 * width), dpi=300, layout="constrained")
    axis, title = figure.add_subplot(), score.title
    lines = protocol.pooled if x == "system" else protocol.lines("snr")
    lines = lines[(lines["score"] == score.name) & lines["system"].isin(list(names))]
    looks = palette_of(analysis.summary[analysis.summary["system"].isin(list(names))], "system")
    looks = {name: looks[name] for name in names}
    bars = "the gain over the noisy input"
    if x == "system":
        _points(axis, lines, score, looks, names)
        bars = bars if NOISY in looks else "the mean"
    else:
        if x == "snr_db":
            lines, looks = (
                lines.assign(curve=lines["system"]),
                thinned(looks, lines, "system", score),
            )
        else:
            lines, looks = from_the_best(analysis, [score], x)
            bars = "the paired difference from the best setting"
        draw_panel(axis, Panel("", lines, x, "", statistic="mean"), looks)
        style.label(axis, key_title(x), title)
        _legend(figure, {names.get(n, display_name(n)): v for n, v in looks.items() if not v.faint})
        bars = bars if has_bars(looks) and lines["gain_high"].notna().any() else ""
    if protocol.synthetic:
        axis.annotate(
            "Synthetic data",
            (1, 0.01),
            xycoords="axes fraction",
            ha="right",
            va="bottom",
            size=7,
            color=style.MUTED,
        )
    caption = f"{title} over {protocol.data(protocol.noises if x == 'snr_db' else protocol.scope)}."
    if bars:
        caption += (
            f" Bars: {bars}, with its {protocol.interval}, not corrected for several comparisons."
        )
    return figure, " ".join([caption, *of_race(analysis)])


def _points(
    axis: Axes, lines: pd.DataFrame, score: Score, looks: dict[str, Look], names: Mapping[str, str]
) -> None:
    """Each system's gain over the noisy input or, if that is not shown, its mean."""
    statistic = "gain" if NOISY in looks else "mean"
    looks = {name: look for name, look in looks.items() if name != NOISY}
    plots.points(axis, lines, looks, statistic)
    axis.set_yticks(range(len(looks)), style.shorten_all([names[name] for name in looks], 1.6))
    axis.set_ylim(len(looks) - 0.5, -0.5)
    axis.set_xlabel(f"Gain in {score.gain_title}" if statistic == "gain" else score.title)
    assert isinstance(axis.figure, Figure)
    axis.figure.set_figheight(0.55 + 0.2 * len(looks))


def _legend(figure: Figure, looks: Mapping[str, Look]) -> None:
    if len(looks) < 2:
        return
    labels = style.shorten_all(list(looks), figure.get_figwidth() - 0.6)
    columns = max(int(figure.get_figwidth() / (0.5 + 0.055 * max(map(len, labels)))), 1)
    handles = [Line2D([], [], **look.line) for look in looks.values()]
    options = {"fontsize": 8, "columnspacing": 1, "handlelength": 1.8}
    figure.legend(handles, labels, loc="outside lower center", ncols=columns, **options)
    figure.set_figheight(figure.get_figheight() + 0.15 * -(-len(labels) // columns))
