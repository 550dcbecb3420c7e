"""Which earlier run each run is judged against, and what the gate says of it."""

from itertools import product
from typing import Any

import numpy as np

from bench import gate
from bench.gate.alarms import Alarm
from bench.gate.matching import Match, sides_of
from bench.report.dashboard.content import Data, condition_of
from bench.store import Run


def of(runs: list[Run]) -> list[Data]:
    """For each run, in order of time: each system's baseline, and the regressions against it.

    A system's baseline is the last comparable run that has it. A run that is comparable with no
    earlier one has its `differences` from the run just before it.
    """
    families: list[list[int]] = []  # of comparable runs, with the one last added to at the end
    steps = []
    for i, run in enumerate(runs):
        step: Data = {"baselines": [], "regressions": [], "doubts": [], "differences": []}
        family: list[int] = []
        for candidate in reversed(families):
            comparison = _compare(runs[candidate[-1]], run)
            if not comparison.differences:
                family, step["differences"] = candidate, []
                families.remove(family)
                break
            step["differences"] = step["differences"] or comparison.differences

        waiting = set(run.rows["system"].unique())
        for j in reversed(family):
            if shared := waiting.intersection(runs[j].rows["system"].unique()):
                waiting -= shared
                judged = comparison if j == family[-1] else _compare(runs[j], run)
                if not judged.differences:
                    step["baselines"] += [[system, j] for system in sorted(shared)]
                    found = _regressions(judged, runs[j], run, shared)
                    alarms = [alarm for alarm in judged.alarms if alarm.system in shared]
                    found += [_line_of(alarm) for alarm in alarms if alarm.fails]
                    step["doubts"] += [f"{alarm}." for alarm in alarms if not alarm.fails]
                    step["regressions"] += [line | {"baseline": j} for line in found]
        families.append([*family, i])
        steps.append(step)
    return steps


def _compare(baseline: Run, run: Run) -> gate.Comparison:
    """The gate judges the mixtures that two runs share. Their means are over all that they have."""
    comparison = gate.compare(baseline, run)
    if comparison.differences:
        return comparison
    shared = _shared_protocols(baseline, run)
    if not shared:
        return gate.Comparison(["The two sweep other protocols."])
    sizes = [(len(match.old.table.mixtures), len(match.new.table.mixtures)) for match in shared]
    differences = [
        f"The baseline has {old:,} mixtures and the run {new:,}."
        for old, new in sizes
        if old != new
    ]
    return gate.Comparison(differences) if differences else comparison


def _shared_protocols(baseline: Run, run: Run) -> list[Match]:
    """The protocols that have the same swept values in both runs."""
    pairs = product(sides_of(baseline), sides_of(run))
    return [Match(old, new) for old, new in pairs if old.protocol.same_settings(new.protocol)]


def _regressions(
    comparison: gate.Comparison, baseline: Run, run: Run, systems: set[str]
) -> list[Data]:
    """A system, score or protocol that was not run again is no regression here."""
    wanted = {
        "verdict": gate.FAILING,
        "system": systems,
        "score": run.meta["scores"],
        "protocol": [match.old.label for match in _shared_protocols(baseline, run)],
    }
    lines = comparison.verdicts
    for column, values in wanted.items():
        lines = lines[lines[column].isin(list(values))]
    return [
        {key: line[key] for key in ("protocol", "system", "score", "verdict")}
        | {key: _finite(line[key]) for key in ("difference", "low", "high")}
        | dict(zip(["noise", "snr"], condition_of(line["noise"], line["snr_db"]), strict=True))
        for line in lines.to_dict("records")
    ]


def _line_of(alarm: Alarm) -> Data:
    named = {"protocol": alarm.protocol, "system": alarm.system, "score": alarm.subject}
    return named | {"verdict": alarm.text, "noise": "", "snr": "", "difference": None}


def _finite(value: Any) -> float | None:
    return float(f"{value:.6g}") if np.isfinite(value) else None
