"""Placing the values of a swept key along an axis."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from bench.report import style
from bench.report.wording import has_value
from bench.stats.intervals import Floats
from bench.store.run import value_text

_AXIS_INCHES = 1.95


@dataclass(frozen=True)
class Scale:
    """Where the values of a key lie on an axis: numbers at their own place, text in a row."""

    places: dict[Any, float]
    numeric: bool

    @classmethod
    def of(cls, column: pd.Series[Any]) -> Scale:
        values = column[has_value(column)].unique()
        if column.dtype.kind in "iuf" and np.isfinite(values).all():
            return cls({value: float(value) for value in sorted(values)}, numeric=True)
        return cls({value: i for i, value in enumerate(values)}, numeric=False)


def mark_x(panel: Axes, scale: Scale) -> None:
    places = np.array(list(scale.places.values()))
    if not scale.numeric:
        mark_in_a_row(panel, list(scale.places))
        return
    if len(places) == 1:
        panel.set_xlim(places[0] - 0.5, places[0] + 0.5)
    elif places[0] > 0 and places[-1] >= 16 * places[0] and np.median(places) < places[-1] / 3:
        panel.set_xscale("log")
        panel.xaxis.set_minor_locator(NullLocator())
        places = np.log(places)
        panel.set_xlim(*np.exp(_padded(places)))
    else:
        panel.set_xlim(_padded(places))
    # A tick at each value, unless its label would touch the one before.
    ticks: dict[float, str] = {}
    free_from, per_character = -np.inf, np.ptp(places) / 27
    for place, value in zip(places, scale.places, strict=True):
        label = value_text(value).replace("-", "\N{MINUS SIGN}")
        half = per_character * (len(label) + 0.7) / 2
        if place - half >= free_from:
            ticks[value], free_from = label, place + half
    panel.set_xticks(list(ticks), list(ticks.values()))


def _padded(places: Floats) -> tuple[float, float]:
    """Limits that keep room for every value, even one at which all systems failed."""
    margin = 0.05 * (places[-1] - places[0])
    return places[0] - margin, places[-1] + margin


def mark_in_a_row(panel: Axes, values: list[Any]) -> None:
    step = -(-len(values) // 8)
    inches = _AXIS_INCHES * step / len(values) - 0.15
    labels = style.shorten_all([value_text(value) for value in values[::step]], inches)
    panel.set_xticks(range(0, len(values), step), labels, size=9 if len(labels) < 6 else 7.5)
    panel.set_xlim(-0.5, len(values) - 0.5)
