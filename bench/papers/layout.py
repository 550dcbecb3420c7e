"""What a layout function gets and gives, and the curves that most of them draw."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bench.papers.experiment import Experiment, Filter
from bench.papers.selection import select, settings_of
from bench.report import style
from bench.report.analysis import ProtocolSummary
from bench.report.curves import Panel, draw_curves
from bench.report.tables import TextTable
from bench.report.wording import key_name
from bench.store import NOISY, Run
from bench.store.run import settings_text

_NUMBERS = ["system", "condition", "noise", "snr_db", "score", "mean", "mean_low", "mean_high"]
_NUMBERS += ["gain", "gain_low", "gain_high", "utterances", "own_failures", "left_out"]


@dataclass(frozen=True)
class Exhibit:
    """A figure or a table with its numbers. Its files are named after the experiment, or `name`."""

    content: Figure | TextTable
    numbers: pd.DataFrame
    notes: Sequence[str] = ()
    name: str = ""


@dataclass(frozen=True)
class View:
    """One protocol of an experiment's run. `data` says what was scored, for a caption."""

    experiment: Experiment
    run: Run
    protocol: ProtocolSummary
    data: str

    def lines(self, condition: str, score: str, free: Sequence[str] = ()) -> pd.DataFrame:
        """Summary lines of the systems at the centre, but for the `free` keys, which get columns.

        Where the user has moved a key away from the centre, it selects nothing.
        """
        settings = settings_of(self.run)
        centre: Filter = {
            key: value
            for key, value in (self.experiment.centre or {}).items()
            if key not in free and select(settings, {key: value}, {})
        }
        lines = self.protocol.lines(condition)
        lines = lines[
            lines["system"].isin(select(settings, {}, centre)) & (lines["score"] == score)
        ]
        values: dict[str, Any] = {
            key: [settings[system].get(key) for system in lines["system"]] for key in free
        }
        return lines.assign(**values)

    def gains(self, condition: str, score: str, free: Sequence[str] = ()) -> pd.DataFrame:
        """`lines` without the noisy input."""
        lines = self.lines(condition, score, free)
        return lines[lines["denoiser"] != NOISY]


def curve_figure(
    view: View, title: str, caption: str, panels: Sequence[Panel], names: Mapping[str, str]
) -> tuple[Exhibit, list[Axes]]:
    """The curve figure in a paper's terms, with its numbers.

    `names` has the paper's names for its denoisers, in the order of their colours. It may also
    name a setting, such as `atoms=random`.
    """
    named = [panel.lines.assign(curve=_curves(view, panel, names)) for panel in panels]
    lines = pd.concat(named)
    figure, axes = draw_curves(
        title,
        f"{caption} {view.data}",
        [replace(p, lines=own.dropna(subset=p.key)) for p, own in zip(panels, named, strict=True)],
        _looks(lines, names),
        synthetic=view.protocol.synthetic,
        most_columns=2,
    )
    return Exhibit(figure, lines[_NUMBERS].drop_duplicates()), axes


def _curves(view: View, panel: Panel, names: Mapping[str, str]) -> list[str]:
    """Each line's curve: its denoiser, and the settings in which that denoiser's curves differ."""
    keys = [k for k in view.run.swept if k.startswith("denoiser.") and k != f"denoiser.{panel.key}"]
    varied = panel.lines.groupby("denoiser")[keys].nunique() > 1
    curves = []
    for line in panel.lines.to_dict("records"):
        denoiser = line["denoiser"]
        own = [settings_text({key_name(k): line[k]}) for k in keys if varied.at[denoiser, k]]
        curves.append(", ".join(names.get(word, word) for word in [denoiser, *own] if word))
    return curves


def _looks(lines: pd.DataFrame, names: Mapping[str, str]) -> dict[str, style.Look]:
    """A denoiser keeps its colour in all of a paper's figures, whichever others are shown."""
    everyone: dict[str, str] = {}
    for denoiser in dict.fromkeys([*names, *lines["denoiser"]]):
        curves = list(lines["curve"][lines["denoiser"] == denoiser])
        everyone |= dict.fromkeys(curves or [denoiser], denoiser)
    shown = set(lines["curve"])
    return {curve: look for curve, look in style.palette(everyone).items() if curve in shown}
