"""The one style of every figure: colours, markers, layout and files.

Draw inside `styled`, on the panels of a `sheet`, and pass the figure to `render`. The layout is
fixed in inches because matplotlib's constrained layout is slower: docs/speed.md has the figures.
"""

import io
import math
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from bench.report.looks import INK as INK
from bench.report.looks import Look as Look
from bench.report.looks import palette as palette
from bench.report.markup import one_line
from bench.report.wording import told_apart

HEAT = "viridis"
MUTED, GRID = "#666666", "#E4E4E4"

_RC: dict[Any, Any] = {
    # It ships with matplotlib, suits papers, and embeds in a PDF far faster than the default.
    "font.family": "STIXGeneral",
    "font.size": 9,
    "mathtext.fontset": "stix",
    "text.color": INK,
    "text.parse_math": False,  # A dollar sign in a user's name is a dollar sign.
    "axes.edgecolor": MUTED,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.formatter.useoffset": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "grid.color": GRID,
    "grid.linewidth": 0.6,
    "xtick.major.size": 2.5,
    "xtick.major.width": 0.6,
    "ytick.left": False,
    "ytick.major.size": 0,
    "lines.linewidth": 1.2,
    "lines.markersize": 3.5,
    "lines.markeredgewidth": 0,
    "legend.frameon": False,
    "legend.borderaxespad": 0,
    "legend.borderpad": 0,
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
}
_DPI = 150
_ALPHA_H = "\N{GREEK SMALL LETTER ALPHA}\N{LATIN SUBSCRIPT SMALL LETTER H}"
# In inches: a panel with its labels, the margins in it, and text at 9 points.
_CELL_WIDTH, _CELL_HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 2.6, 2.3, 0.5, 0.15, 0.28, 0.52
_EDGE, _LINE, _CHARACTER, _MIN_WIDTH = 0.12, 0.185, 0.06, 5.2


@contextmanager
def styled() -> Iterator[None]:
    """The style, whatever the user's matplotlibrc says. Also works as a decorator."""
    defaults = {key: value for key, value in mpl.rcParamsDefault.items() if key != "backend"}
    with mpl.rc_context(defaults | _RC):
        yield


class Sheet(Figure):
    """A figure that keeps the style wherever it is saved, and that a notebook shows by itself."""

    @styled()
    def savefig(self, *arguments: Any, **options: Any) -> None:
        super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        png = io.BytesIO()
        self.savefig(png, format="png", pil_kwargs={"compress_level": 3})
        return png.getvalue()


def sheet(
    title: str,
    caption: str,
    panels: list[str],
    x_label: str,
    legend: Mapping[str, Look],
    *,
    synthetic: bool,
    y_names: Sequence[str] = (),
    most_columns: int = 4,
    panel_height: float = _CELL_HEIGHT,
) -> tuple[Figure, list[Axes]]:
    """A figure with a title, a caption, a legend, and one empty panel for each name.

    With `y_names`, the y axis is a list of those names, at 0, 1, ... from the top.
    """
    y_names = shorten_all(y_names, _CELL_WIDTH)
    gutter = _CHARACTER * max(map(len, y_names), default=0)
    cell_height = max(panel_height, _TOP + _BOTTOM + 0.8 * _LINE * len(y_names))
    rows = math.ceil(len(panels) / most_columns)
    columns = math.ceil(len(panels) / rows)
    width = max(gutter + columns * _CELL_WIDTH, _MIN_WIDTH)
    cell_width, room = (width - gutter) / columns, width - 2 * _EDGE
    title = wrap(title + (" (synthetic data)" if synthetic else ""), room * 9 / 12)
    caption = wrap(caption, room)
    head = _EDGE + 1.3 * _LINE * _lines(title) + _LINE * _lines(caption)

    labels = [wrap(name, room - 0.4) for name in legend]
    entry = 0.6 + _CHARACTER * max(map(len, labels), default=0)
    spare = len(panels) < rows * columns and entry <= cell_width and len(labels) <= 10
    per_row = 1 if spare else max(1, int(room / entry))
    foot = 0 if spare else _LINE * math.ceil(sum(map(_lines, labels)) / per_row) + _EDGE / 2
    height = head + rows * cell_height + foot

    figure = Sheet((width, height), _DPI)
    inches = figure.dpi_scale_trans
    figure.text(_EDGE, height - _EDGE, title, size=12, va="top", transform=inches)
    under_title = height - head + _LINE * _lines(caption)
    figure.text(_EDGE, under_title, caption, color=MUTED, va="top", transform=inches)
    axes = []
    for i, name in enumerate(panels):
        x, y = gutter + i % columns * cell_width, foot + (rows - 1 - i // columns) * cell_height
        w, h = cell_width - _LEFT - _RIGHT, cell_height - _TOP - _BOTTOM
        panel = figure.add_axes(
            ((x + _LEFT) / width, (y + _BOTTOM) / height, w / width, h / height)
        )
        panel.set_title(shorten(name, w * 9 / 10))
        panel.set_xlabel(shorten(x_label, w))
        # Placed labels spare matplotlib from measuring every tick label twice more.
        panel.xaxis.set_label_coords(0.5, -0.21 / h)
        panel.yaxis.set_label_coords(-0.31 / w, 0.5)
        values = panel.xaxis if y_names else panel.yaxis
        values.set_major_locator(MaxNLocator(5 if y_names else 6, steps=[1, 2, 5, 10]))
        if y_names:
            panel.set_ylim(len(y_names) - 0.5, -0.5)
            panel.set_yticks([])
            panel.hlines(
                range(len(y_names)),
                0,
                1,
                GRID,
                lw=0.6,
                transform=panel.get_yaxis_transform(),
                zorder=0,
            )
            if i % columns == 0:
                panel.set_yticks(range(len(y_names)), y_names)
        axes.append(panel)
    if legend:
        in_spare_cell = (width - cell_width + _EDGE, foot + cell_height - _TOP / 2)
        figure.legend(
            [Line2D([], [], **look.line) for look in legend.values()],
            labels,
            ncols=min(per_row, len(labels)),
            loc="upper left",
            bbox_to_anchor=in_spare_cell if spare else (_EDGE, foot),
            bbox_transform=inches,
        )
    return figure, axes


def label(panel: Axes, x_label: str, y_label: str) -> None:
    for axis, text in (panel.xaxis, x_label), (panel.yaxis, y_label):
        text = shorten(text, _CELL_WIDTH - _LEFT - _RIGHT) if axis is panel.xaxis else text
        is_math = _ALPHA_H in text and "$" not in text  # The font has no subscript h.
        axis.set_label_text(
            text.replace(_ALPHA_H, r"$\alpha_h$") if is_math else text, parse_math=is_math
        )


def footnote(panel: Axes, text: str) -> None:
    """A short remark under a panel's x label."""
    below = -0.37 * panel.figure.dpi / panel.bbox.height
    place = {"ha": "center", "va": "top", "transform": panel.transAxes}
    panel.text(0.5, below, shorten(text, _CELL_WIDTH - _LEFT), place, size=8, color=MUTED)


@styled()
def render(figure: Figure) -> dict[str, bytes]:
    """The figure as "png" and "pdf". The same figure always gives the same bytes."""
    png, pdf = io.BytesIO(), io.BytesIO()
    figure.savefig(png, format="png", pil_kwargs={"compress_level": 3})
    figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return {"png": png.getvalue(), "pdf": pdf.getvalue()}


def wrap(text: str, inches: float) -> str:
    return textwrap.fill(one_line(text), int(inches / _CHARACTER))


def shorten(text: str, inches: float) -> str:
    return shorten_all([text], inches)[0]


def shorten_all(names: Sequence[str], inches: float) -> list[str]:
    return told_apart([one_line(name) for name in names], max(int(inches / _CHARACTER) + 2, 6))


def _lines(text: str) -> int:
    return text.count("\n") + 1
