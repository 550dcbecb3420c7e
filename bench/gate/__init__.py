"""The regression gate: is a run worse than its baseline? See docs/regression-gate.md."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from bench.errors import BenchError
from bench.gate.alarms import Alarm, drifts, missed_floors
from bench.gate.matching import Match, match
from bench.gate.measurements import NUMBERS, ROW_COUNTS, Columns, measure
from bench.gate.ruin import ruined
from bench.gate.settings import changes
from bench.scoring import Score
from bench.settings import SEED
from bench.stats.changes import directions
from bench.stats.level import DEPENDS_ON_LEVEL, depends_on_level
from bench.store import NOISY, Run

#: The verdicts that fail the gate.
FAILING = ("worse", "newly failing", "missing")
#: Another training seed moves all utterances together, which their spread cannot show, and a single
#: condition more than the mean. So a change's whole interval must lie beyond so many least effects.
MARGIN_POOLED, MARGIN_IN_A_CONDITION = 1, 3
#: So many least effects make a drop in a single condition large enough to leave a doubt.
LARGE_IN_A_CONDITION = 10
_LABELS = ["protocol", "system", "score", "condition", "noise", "snr_db", "distortion", "pooled"]
_JUDGED = ["min_effect", "p_adjusted", "verdict", "unproven"]
_COLUMNS = [*_LABELS, *NUMBERS, *ROW_COUNTS, *_JUDGED]
_SPEED = ["system", "baseline", "run", "ratio", "too_slow"]


@dataclass(frozen=True, eq=False)
class Comparison:
    """What the gate found. With `differences`, the runs are not comparable and have no verdicts.

    verdicts : a line per protocol, system, score and condition; `difference` is run - baseline
    alarms : what fails with no test, such as a ruined utterance, and what leaves a doubt
    speeds : a line per system, with real-time factors
    """

    differences: list[str]
    verdicts: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=_COLUMNS))
    speeds: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=_SPEED))
    scores: dict[str, Score] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    alarms: list[Alarm] = field(default_factory=list)

    @property
    def status(self) -> int:
        """0 for fine, 1 for a regression, 2 for not comparable."""
        if self.differences:
            return 2
        has_failed = self.verdicts["verdict"].isin(FAILING).any() or self.speeds["too_slow"].any()
        return int(has_failed or any(alarm.fails for alarm in self.alarms))


def compare(
    baseline: Run,
    run: Run,
    *,
    min_effect: Mapping[str, float] | None = None,
    floor: Mapping[str, float] | None = None,
    max_slowdown: float | None = None,
    resample: str | None = None,
) -> Comparison:
    """Judge a run against its baseline, row by row.

    Parameters
    ----------
    min_effect : the least change that counts, by score. By default the baseline's own.
    floor : the worst mean that a system may have, by score, whatever the baseline has
    max_slowdown : fail a system whose real-time factor grew by more than this factor
    resample : utterance or speaker. By default utterance, unless the baseline named the other.
    """
    scores = run.scores | baseline.scores
    sizes = _sizes(scores, min_effect or {})
    _check_floors(run.scores, floor or {})
    matches, gone, extra = match(baseline, run)
    differences = [f"{_where(m)}{text}" for m in matches for text in m.differences]
    notes = _notes(baseline, run, matches)
    if differences:
        return Comparison(differences, notes=notes)

    resample = resample or baseline.resample
    if resample == "auto":  # The question is whether these very recordings got worse.
        resample = "utterance"
    verdicts = _judged(measure(matches, gone, extra, resample), scores, sizes)
    alarms = [alarm for each in matches for alarm in (*ruined(each, sizes), *drifts(each))]
    alarms += [*missed_floors(run, floor or {}), *_unproven(verdicts)]
    result = Comparison([], verdicts, _speeds(baseline, run, max_slowdown), scores, notes, alarms)
    # A pass would claim that a drop is luck, where nothing can be known of it.
    dropped = verdicts[verdicts["pooled"] & verdicts["unproven"] & (verdicts["clusters"] == 1)]
    if result.status == 0 and len(dropped):
        return Comparison(
            [
                f"{line.system}: {line.score} changed by {line.difference:+.3g}, and one "
                f"{resample} cannot show whether that is real. Use six or more."
                for line in dropped.itertuples()
            ],
            notes=notes,
        )
    return result


def _where(pairing: Match) -> str:
    return f"{pairing.old.label}: " if pairing.old.label else ""


def _sizes(scores: Mapping[str, Score], given: Mapping[str, float]) -> dict[str, float]:
    for name, size in given.items():
        if name not in scores:
            raise BenchError(f"min_effect.{name} names no score. Choose from: {', '.join(scores)}")
        if not size >= 0:
            raise BenchError(f"min_effect.{name} is a size in either direction: make it 0 or more")
    return {name: given.get(name, score.min_effect) for name, score in scores.items()}


def _check_floors(scores: Mapping[str, Score], floors: Mapping[str, float]) -> None:
    for name, floor in floors.items():
        if name not in scores:
            raise BenchError(f"floor.{name} names no score. Choose from: {', '.join(scores)}")
        if not np.isfinite(floor):
            raise BenchError(f"floor.{name} must be a finite number")


def _unproven(verdicts: pd.DataFrame) -> list[Alarm]:
    """A doubt for each drop that would matter and is not proved."""
    lines = verdicts[verdicts["unproven"]]
    doubts = []
    for line in lines.drop_duplicates(["protocol", "system", "score"]).to_dict("records"):
        where = "" if line["pooled"] else " in some conditions"
        text = f"got worse by {abs(line['difference']):.3g} in {line['score']}{where}"
        doubts.append(Alarm(line["protocol"], line["system"], line["score"], text, fails=False))
    return doubts


def _judged(
    columns: Columns, scores: Mapping[str, Score], sizes: Mapping[str, float]
) -> pd.DataFrame:
    broken = (columns["missing"] > 0) | (columns["newly_failing"] > 0)
    # The input is the same in both runs. It has a line only where a measure newly fails on it.
    kept = (columns["system"] != NOISY) | (columns["newly_failing"] > 0)
    if not broken[kept].any():
        kept |= broken
    columns, broken = {name: x[kept] for name, x in columns.items()}, broken[kept]
    for name in NUMBERS:  # The rows that remain would flatter the run.
        columns[name] = np.where(broken, np.nan, columns[name])
    signs = np.array([scores[name].sign for name in columns["score"]])
    size = np.array([sizes[name] for name in columns["score"]], float)
    gain = signs * columns["difference"]
    # Word counts can move by one same amount in every utterance by luck. A measure cannot.
    is_counted = np.array([bool(scores[name].counts) for name in columns["score"]], bool)
    uniform = (columns["high"] - columns["low"] < 1e-9 * abs(gain)) & ~is_counted
    p = np.where(uniform, 0, columns["p"])
    direction, p = directions(gain, columns["movement"], p, size, columns["pooled"])
    is_significant = direction != "unchanged"
    least_change = np.minimum(np.abs(columns["low"]), np.abs(columns["high"]))
    margin = size * np.where(columns["pooled"], MARGIN_POOLED, MARGIN_IN_A_CONDITION)
    direction = np.where(least_change >= margin, direction, "unchanged")
    cases = {
        "newly failing": columns["newly_failing"] > 0,
        "missing": columns["missing"] > 0,
        "new": (columns["clusters"] == 0) & (columns["recovered"] > 0),
        "worse": gain == -np.inf,
        DEPENDS_ON_LEVEL: (direction == "better")
        & depends_on_level(columns["difference"], columns["matched"], columns["matched_p"], size),
    }
    verdict = np.select(list(cases.values()), list(cases), direction)
    unproven = (verdict == "unchanged") & (gain < 0) & (-gain >= size)
    # One condition holds so few words that a single error is many points.
    is_large = (-gain >= LARGE_IN_A_CONDITION * size) & ~is_counted
    unproven &= columns["pooled"] | is_significant | is_large
    judged = size, p, verdict, unproven
    return pd.DataFrame(columns | dict(zip(_JUDGED, judged, strict=True)))


def _speeds(baseline: Run, run: Run, max_slowdown: float | None) -> pd.DataFrame:
    old, new = (
        {name: system["real_time_factor"] for name, system in each.meta.get("systems", {}).items()}
        for each in (baseline, run)
    )
    timed = [(name, a, b, b / a) for name, a in old.items() if a and (b := new.get(name))]
    if max_slowdown is not None and not max_slowdown >= 1:
        raise BenchError("max_slowdown is a factor of 1 or more: 1.5 allows 50% more time")
    if max_slowdown and not any(old.values()):
        raise BenchError("max_slowdown needs timings, and the baseline has none")
    slow = [(*line, line[-1] > (max_slowdown or np.inf)) for line in timed]
    return pd.DataFrame(slow, columns=_SPEED)


def _notes(baseline: Run, run: Run, matches: list[Match]) -> list[str]:
    """What changed without making it another test: the likely causes of a verdict."""
    notes = changes(*({"version": each.meta.get("versions", {})} for each in (baseline, run)))
    old, new = (each.meta.get("systems", {}) for each in (baseline, run))
    for name in (name for name in old if name in new):
        notes += changes({name: old[name]["config"]}, {name: new[name]["config"]})
    for m in matches:
        key = "training_speech"
        notes += changes({key: m.old.config.get(key)}, {key: m.new.config.get(key)})
        more = len(m.new.table.mixtures) - np.count_nonzero(m.mixtures >= 0)
        if more and not m.differences:
            notes.append(f"{_where(m)}Mixtures beyond the baseline's are not judged: {more:,}.")
        notes += changes({SEED: m.old.config.get(SEED)}, {SEED: m.new.config.get(SEED)})
        notes += _new_reasons(m)
        if rate := m.new.record.get("sample_rate"):
            notes.append(f"{_where(m)}The run was scored at {rate / 1000:g} kHz.")
    for side, each in ("baseline", baseline), ("run", run):
        notes += [f"In the {side}, {n}" for n in each.meta.get("notes", []) if "was edited" in n]
    if "race" in run.meta:
        notes.append("The run is a race, so any setting that it dropped is missing.")
    if run.synthetic:
        notes.append("The data is synthetic, in whole or in part.")
    return list(dict.fromkeys(notes))


def _new_reasons(pairing: Match) -> list[str]:
    """For each system, the first reason for a failure that the baseline does not have."""
    old, new = pairing.old.protocol.rows, pairing.new.protocol.rows
    failed = new[~new["failure"].isin(["", *old["failure"].unique()])]
    firsts = failed.drop_duplicates("system").itertuples() if len(failed) else []
    return [f"{row.system} fails on {row.utterance}: {row.failure}" for row in firsts]
