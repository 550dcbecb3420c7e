"""What fails the gate with no test of significance: another level or delay, and a missed floor."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from bench.gate.matching import Match
from bench.stats.intervals import Floats
from bench.stats.summary import summarize_protocol
from bench.store import NOISY, Run


@dataclass(frozen=True)
class Alarm:
    """`text` goes on from the system's name. One that `fails` nothing is a doubt."""

    protocol: str
    system: str
    subject: str
    text: str
    fails: bool = True

    def __str__(self) -> str:
        where = f" ({self.protocol})" if self.protocol else ""
        return f"{self.system}{where} {self.text}"


@dataclass(frozen=True)
class _Drift:
    """How far a column may move, other than toward 0: in the median, and in any one row."""

    subject: str
    column: str
    unit: str
    in_median: float
    in_a_row: float


#: Most scores ignore the level, and all are taken without the delay. A listener hears both.
_DRIFTS = _Drift("level", "level_db", "dB", 3, 12), _Drift("delay", "delay_ms", "ms", 5, 20)


def drifts(match: Match) -> Iterator[Alarm]:
    """The systems whose output has moved away from the reference's level or timing."""
    for drift in (each for each in _DRIFTS if each.column in match.new.table.rows):
        after = match.aligned(match.new.table.grid(drift.column))
        is_known = drift.column in match.old.table.rows
        before = match.old.table.grid(drift.column) if is_known else np.zeros_like(after)
        for system, old, new in zip(match.old.table.names, before, after, strict=True):
            if system == NOISY or np.isnan(old + new).all():
                continue
            text = _moved(match, drift, old, new) if is_known else _far_off(drift, new)
            if text:
                yield Alarm(match.old.label, system, drift.subject, text, fails=is_known)


def _moved(match: Match, drift: _Drift, old: Floats, new: Floats) -> str:
    # Any value between the old one and 0 is an improvement.
    farther = np.abs(new - np.clip(new, np.minimum(old, 0), np.maximum(old, 0)))
    if np.nanmedian(farther) > drift.in_median:
        then, now, where = np.nanmedian(old), np.nanmedian(new), ""
    elif farther[worst := np.nanargmax(farther)] > drift.in_a_row:
        then, now, where = old[worst], new[worst], f" on {match.old.mixture_name(int(worst))}"
    else:
        return ""
    return f"changed its {drift.subject}{where} from {then:+z.1f} to {now:+z.1f} {drift.unit}"


def _far_off(drift: _Drift, new: Floats) -> str:
    """For a baseline without the column. A value that an ordinary denoiser has leaves no doubt."""
    if abs(now := np.nanmedian(new)) <= 2 * drift.in_median:
        return ""
    return (
        f"has a {drift.subject} of {now:+.1f} {drift.unit}, and the baseline does not say what it "
        "was: accept a new one"
    )


def missed_floors(run: Run, floors: Mapping[str, float]) -> Iterator[Alarm]:
    """The systems whose mean over all conditions is worse than a floor, or is not to be had."""
    for protocol in run.protocols if floors else []:
        summary = summarize_protocol(run, protocol)
        pooled = summary[summary["condition"] == summary["condition"].iloc[0]]
        lines = pooled[(pooled["system"] != NOISY) & pooled["score"].isin(list(floors))]
        for system, name, mean in lines[["system", "score", "mean"]].itertuples(index=False):
            if not run.scores[name].sign * (mean - floors[name]) >= 0:
                found = "no mean" if np.isnan(mean) else f"{mean:.4g}"
                text = f"misses the floor of {floors[name]:g} in {name}, with {found}"
                yield Alarm(protocol.label, system, name, text)
