"""AURORA-2's official baseline beside the measured one."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bench.errors import BenchError
from bench.papers.layout import Exhibit, View, curve_figure
from bench.report.curves import Panel
from bench.report.tables import NO_VALUE, Cell, Column, TextTable
from bench.store import NOISY
from bench.store.run import value_text

OFFICIAL = "official"
NAMES = {NOISY: "Measured", OFFICIAL: "AURORA-2's official baseline"}
#: The SNRs over which AURORA-2 averages.
AVERAGED_DB = [20, 15, 10, 5, 0]


def baseline(view: View) -> list[Exhibit]:
    measured = view.lines("noise_snr", "accuracy").query("system == @NOISY")
    printed = view.experiment.printed or {}
    official = pd.DataFrame(printed).rename_axis(index="snr_db", columns="noise")
    if measured.empty:
        raise BenchError("the official table needs noisy speech: leave snrs_db as it is")
    return [
        replace(_figure(view, measured, official), name="aurora2_curves"),
        _table(view, measured, official),
    ]


def _figure(view: View, measured: pd.DataFrame, official: pd.DataFrame) -> Exhibit:
    theirs = official.drop(np.inf).unstack().reset_index(name="mean")  # type: ignore[call-overload]
    theirs = theirs.assign(system=OFFICIAL, denoiser=OFFICIAL, score="accuracy", own_failures=0)
    lines = pd.concat([measured, theirs], ignore_index=True)
    noises = [
        n for n in dict.fromkeys([*official, *measured["noise"]]) if n in set(measured["noise"])
    ]
    panels = [
        Panel(
            noise.capitalize(),
            lines[lines["noise"] == noise],
            "snr_db",
            "SNR (dB)",
            "Word accuracy (%)",
            "mean",
            scale="all",
        )
        for noise in noises
    ]
    return curve_figure(view, "Word accuracy without denoising", "Clean training.", panels, NAMES)[
        0
    ]


def _table(view: View, measured: pd.DataFrame, official: pd.DataFrame) -> Exhibit:
    ours = measured.pivot(index="snr_db", columns="noise", values="mean")
    ours = ours[[noise for noise in dict.fromkeys([*official, *ours]) if noise in ours]]
    for mean in view.lines("clean", "accuracy").query("system == @NOISY")["mean"]:
        ours.loc[np.inf] = mean
    ours = ours.sort_index(ascending=False)
    sides = {
        "Measured": _with_averages(ours),
        "Official": _with_averages(official.reindex_like(ours)),
    }

    columns = [Column("SNR", [Cell(name) for name in sides["Measured"].index], numeric=False)]
    for noise in sides["Measured"]:
        for source, table in sides.items():
            texts = [NO_VALUE if np.isnan(value) else f"{value:.2f}" for value in table[noise]]
            header = str(noise).capitalize() if source == "Measured" else source
            columns.append(Column(header, list(map(Cell, texts))))
    title = "Word accuracy (%) with clean training, measured and official"
    notes = [
        f"Under each noise: this run. {view.data} The clean row pools all of its utterances.",
        "Official: AURORA-2's set A with the ETSI front end. With HCopy's features, as here, its "
        "0 to 20 dB averages are 69.86 (subway), 50.24 (babble), 59.87 (car), 64.53 (exhibition) "
        "and 61.13 (all).",
    ]
    numbers = pd.concat(sides, names=["source", "snr"]).reset_index()
    title += " (synthetic data)" if view.protocol.synthetic else ""
    return Exhibit(TextTable(title, columns), numbers, notes)


def _with_averages(table: pd.DataFrame) -> pd.DataFrame:
    """An average is empty unless all that it is over was measured."""
    average = table.reindex(AVERAGED_DB).mean(skipna=False)
    named = table.rename(index=lambda snr: "Clean" if snr == np.inf else f"{value_text(snr)} dB")
    named.loc["0 to 20 dB"] = average
    return named.assign(all=named.mean(axis=1, skipna=False))
