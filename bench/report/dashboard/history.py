"""Which earlier run each run is judged against, and what the gate says of it."""

from collections.abc import Callable, Iterable
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from bench import gate
from bench.gate.alarms import Alarm
from bench.gate.matching import Match, sides_of
from bench.report.dashboard.content import Data, condition_of
from bench.report.wording import listed
from bench.store import NOISY, Run

#: What is judged from run to run: a protocol's label, a system and a score.
Subject = tuple[str, str, str]
#: The gate's comparison of two runs, by their places.
Compare = Callable[[int, int], gate.Comparison]


def of(runs: list[Run]) -> list[Data]:
    """For each run, in order of time: each subject's baseline, and the regressions against it.

    A subject's baseline is the last comparable run that has it. A run that is comparable with no
    earlier one has its `differences` from the run just before it.
    """
    compare = cache(lambda old, new: _compare(runs[old], runs[new]))
    families: list[list[int]] = []  # of comparable runs, with the one last added to at the end
    steps: list[Data] = []
    for i in range(len(runs)):
        family = next((f for f in reversed(families) if not compare(f[-1], i).differences), [])
        differences = compare(i - 1, i).differences if i and not family else []
        steps.append(_judged(runs, i, family[::-1], compare) | {"differences": differences})
        families = [*(each for each in families if each is not family), [*family, i]]
    # Steps that are each too small to count can add up, so the newest run also meets the first.
    known = {_subject_of(line) for step in steps for line in step["regressions"]}
    *earlier, newest = families[-1]
    slow = _judged(runs, newest, earlier, compare)["regressions"]
    steps[-1]["regressions"] += [line for line in slow if _subject_of(line) not in known]
    return steps


def _subjects(run: Run) -> set[Subject]:
    return {
        (protocol.label, system, score)
        for protocol in run.protocols
        for system, score in product(protocol.rows["system"].unique(), run.meta["scores"])
    }


def _subject_of(line: Data) -> Subject:
    return line["protocol"], line["system"], line["score"]


def _judged(runs: list[Run], place: int, candidates: list[int], compare: Compare) -> Data:
    """One run, with each subject against the first of the `candidates` that has it."""
    step: Data = {"baselines": [], "regressions": [], "doubts": []}
    waiting = _subjects(runs[place])
    for j in candidates:
        if not (shared := waiting & _subjects(runs[j])) or compare(j, place).differences:
            continue
        waiting -= shared
        comparison, systems = compare(j, place), {subject[:2] for subject in shared}
        alarms = [a for a in comparison.alarms if (a.protocol, a.system) in systems]
        found = [line for line in _regressions(comparison) if _subject_of(line) in shared]
        found += [_line_of(alarm) for alarm in alarms if alarm.fails]
        step["baselines"] += [[*subject, j] for subject in sorted(shared)]
        step["doubts"] += [f"{alarm}." for alarm in alarms if not alarm.fails]
        step["regressions"] += [line | {"baseline": j} for line in found]
    return step | {"unjudged": sorted(each for each in waiting if each[1] != NOISY)}


def verdict(steps: list[Data], names: list[str]) -> Data:
    """The sentence on the newest run. It is an all-clear only if all of that run was judged."""
    step, newest = steps[-1], names[-1]
    judged = [(system, j) for _, system, _, j in step["baselines"] if system != NOISY]
    earlier = [name for name, each in zip(names[:-1], steps, strict=False) if each["regressions"]]
    is_clear = False

    def once_each(texts: Iterable[str]) -> str:
        return listed(dict.fromkeys(texts))

    against = once_each(names[j] for _, j in judged)
    if lines := step["regressions"]:
        against = once_each(names[line["baseline"]] for line in lines)
        text = (
            f"Regression in {newest}, against {against}: {once_each(x['system'] for x in lines)}."
        )
    elif step["doubts"]:
        text = f"Inconclusive: {newest} has large drops that are not proved."
    elif not judged:
        text = f"{newest} cannot be judged: no comparable run before it has its systems and scores."
    elif step["unjudged"]:
        known = {system for system, _ in judged}
        new = once_each(f"{score} of {x}" if x in known else x for _, x, score in step["unjudged"])
        text = f"{newest} is judged in part, as no run before it has {new}. "
        text += f"The rest is no worse than {against}."
    elif earlier:
        text = f"{newest} is no worse than {against}."
    else:
        text, is_clear = f"No regression in {newest}, against {against}.", True
    before = f" Earlier, there was a regression in {listed(earlier)}." if earlier else ""
    return {"text": text + before, "is_clear": is_clear}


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


def _regressions(comparison: gate.Comparison) -> list[Data]:
    lines = comparison.verdicts[comparison.verdicts["verdict"].isin(gate.FAILING)]
    return [
        {key: line[key] for key in ("protocol", "system", "score", "verdict")}
        | {key: _finite(line[key]) for key in ("difference", "low", "high")}
        | dict(zip(["noise", "snr", "distortion"], condition_of(line), strict=True))
        for line in lines.to_dict("records")
    ]


def _line_of(alarm: Alarm) -> Data:
    named = {"protocol": alarm.protocol, "system": alarm.system, "score": alarm.subject}
    return named | {"verdict": alarm.text, "noise": "", "snr": "", "difference": None}


def _finite(value: Any) -> float | None:
    return float(f"{value:.6g}") if np.isfinite(value) else None
