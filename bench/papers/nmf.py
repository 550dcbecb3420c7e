"""The figures and the table of the sparse NMF paper."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bench.papers.layout import Exhibit, View, curve_figure
from bench.report import style
from bench.report.curves import Panel
from bench.report.tables import NO_VALUE, Cell, Column, TextTable
from bench.scoring import RELATIVE_PESQ
from bench.store import NOISY

NAMES = {"ond": "OND", "vadnd": "VADND", "ss": "SS", NOISY: "Baseline"}
_BARS = "Bars: 95% interval."
#: PESQ ignores the level, so it alone would not show an update that has run away.
_RUNAWAY_DB = 20


def parameters(view: View) -> list[Exhibit]:
    """Section 4.2, which the paper gives in words."""
    labels = {
        "window_ms": "Window length (ms)",
        "shift_ms": "Frame shift (ms)",
        "n_bases": "Bases per source",
        "cost": "Cost function",
    }
    panels = []
    for letter, (key, label) in zip("abcd", labels.items(), strict=True):
        lines = view.gains("overall", RELATIVE_PESQ.name, [key])
        lines = lines.replace({"cost": {"kl": "KL", "euclidean": "Euclidean"}})
        panels.append(Panel(f"({letter})", lines, key, label, RELATIVE_PESQ.title, scale="all"))
    systems = ", ".join(NAMES.get(name, name) for name in panels[0].lines["denoiser"].unique())
    caption = f"One setting changes at a time. Means over {view.protocol.scope}. {_BARS}"
    title = f"Influence of the NMF parameters on {systems or 'PESQ'}"
    return [curve_figure(view, title, caption, panels, NAMES)[0]]


def regularisation(view: View) -> list[Exhibit]:
    """Fig. 3, once for each reading of equation 4."""
    sweeps = {
        "alpha_h": (r"$\alpha_h$", r"$\omega$ = 1"),
        "omega": (r"$\omega$", r"$\alpha_h$ = 0"),
    }
    readings = {"spread": "Default update", "printed": "Equation 4 as printed"}
    panels, letters = [], iter("abcdefgh")
    lines = {
        key: view.gains("overall", RELATIVE_PESQ.name, ["denoiser", "update", key])
        for key in sweeps
    }
    for update in list(lines["omega"]["update"].dropna().unique()) or ["spread"]:
        for key, (label, fixed) in sweeps.items():
            own = lines[key][lines[key]["update"] == update]
            title = f"({next(letters)}) {readings.get(update, update)}, {fixed}"
            panels.append(Panel(title, own, key, label, RELATIVE_PESQ.title, scale=update))

    level_db = view.run.rows.groupby("system")["level_db"].median().abs()
    runaway = [p.lines[p.lines["system"].map(level_db) > _RUNAWAY_DB] for p in panels]
    caption = (
        "The default update spreads the exponent of equation 4 over the steps and keeps the level. "
        f"Means over {view.protocol.scope}. {_BARS}"
    )
    if any(len(each) for each in runaway):
        caption += f" Shaded: the output level is over {_RUNAWAY_DB} dB off, which PESQ ignores."
    title = "Relative PESQ against the regularisation"
    exhibit, axes = curve_figure(view, title, caption, panels, NAMES)
    for axis, panel, lost in zip(axes, panels, runaway, strict=True):
        axis.set_xlabel(panel.x_label, parse_math=True, math_fontfamily="stix")
        axis.set_title(panel.title, parse_math=True, math_fontfamily="stix")
        half = 0.045 * np.ptp(axis.get_xlim())
        for x in lost[panel.key].unique():
            axis.axvspan(x - half, x + half, color=style.GRID, linewidth=0, zorder=0)
    return [exhibit]


def _by_noise(lines: pd.DataFrame, y_label: str, statistic: str) -> list[Panel]:
    """The paper's noises in its order, then any others."""
    order = dict.fromkeys(["subway", "babble", "car", "exhibition", *lines["noise"]])
    parts = {noise: lines[lines["noise"] == noise] for noise in order}
    return [
        Panel(noise.capitalize(), own, "snr_db", "SNR (dB)", y_label, statistic, scale="all")
        for noise, own in parts.items()
        if len(own) or lines.empty
    ]


def quality(view: View) -> list[Exhibit]:
    """Fig. 4."""
    panels = _by_noise(view.gains("noise_snr", RELATIVE_PESQ.name), RELATIVE_PESQ.title, "gain")
    return [curve_figure(view, "Relative PESQ by noise and SNR", _BARS, panels, NAMES)[0]]


def recognition(view: View) -> list[Exhibit]:
    """Fig. 5 and Table 1."""
    panels = _by_noise(view.lines("noise_snr", "accuracy"), "Word accuracy (%)", "mean")
    caption = "Bars: 95% interval of the gain over the baseline, which is no denoising."
    figure, _ = curve_figure(view, "Word accuracy by noise and SNR", caption, panels, NAMES)
    return [replace(figure, name="nmf_fig5"), _table(view)]


def _table(view: View) -> Exhibit:
    lines, printed = view.lines("noise", "accuracy"), view.experiment.printed or {}
    present = list(lines["system"].unique())
    systems = [name for name in dict.fromkeys([*NAMES, *present]) if name in present]
    rows: list[tuple[str, str, list[Cell]]] = []
    for panel in _by_noise(lines, "", "") if present else []:
        own = panel.lines.set_index("system").reindex(systems)
        half = np.fmax(own["mean_high"] - own["mean"], own["mean"] - own["mean_low"])
        texts = map(_measured, own["mean"], half, own["own_failures"], strict=True)
        rows.append((panel.title, "Measured", _cells(list(texts), own["mean"].round(1))))
        if theirs := printed.get(panel.lines["noise"].iloc[0]):
            values = pd.Series(theirs).reindex(systems)
            texts_printed = [NO_VALUE if np.isnan(v) else f"{v:.2f}" for v in values]
            rows.append(("", "Paper", _cells(texts_printed, values)))
    columns = [
        Column("Noise", [Cell(noise) for noise, _, _ in rows], numeric=False),
        Column("Source", [Cell(source) for _, source, _ in rows], numeric=False),
        *(Column(NAMES.get(s, s), [row[2][i] for row in rows]) for i, s in enumerate(systems)),
    ]
    title = f"Word accuracy (%) by noise, over {view.protocol.scope}"
    notes = [
        f"Measured: this run, ± {view.protocol.interval}. {view.data}",
        "Paper: as printed in its Table 1, from AURORA-2 test set A at -5 to 20 dB.",
        "Baseline is no denoising. The best of each row is bold.",
    ]
    numbers = lines[["noise", "system", "mean", "mean_low", "mean_high", "own_failures"]].assign(
        printed_in_paper=[
            printed.get(noise, {}).get(system, np.nan)
            for noise, system in zip(lines["noise"], lines["system"], strict=True)
        ]
    )
    numbers = numbers.rename(columns=lambda name: name.replace("mean", "measured"))
    if view.protocol.synthetic:
        title += " (synthetic data)"
    return Exhibit(TextTable(title, columns), numbers, notes)


def _measured(mean: float, half: float, failures: float) -> str:
    if np.isnan(mean):
        return f"{failures:.0f} failed" if failures > 0 else NO_VALUE
    return f"{mean:z.1f}" + ("" if np.isnan(half) else f" ±{half:.1f}")


def _cells(texts: list[str], values: pd.Series[float]) -> list[Cell]:
    best = values.max()
    return [Cell(text, bool(value == best)) for text, value in zip(texts, values, strict=True)]
