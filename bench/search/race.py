"""`race=SCORE`: a sweep that stops scoring a setting once it cannot be its denoiser's best."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import Any

import numpy as np

from bench.errors import BenchError
from bench.pipeline.plan import Benchmark, Plan
from bench.pipeline.rows import Row
from bench.pipeline.schedule import Scheduler
from bench.scoring import Score
from bench.search.rounds import check_given, rounds, score_named, terms
from bench.stats.intervals import ALPHA, estimate
from bench.systems import INPUT, System

#: A setting is dropped when it trails the leader, and its paired 95% interval rules out that it
#: leads by this share of the score's least effect. With 0, near ties would all be scored in full.
MARGIN = 0.5
_TARGET = "denoiser.target"


@dataclass(frozen=True)
class Dropped:
    """A setting's paired difference from the leader on the first mixtures, or why it has none."""

    system: str
    after_mixtures: int
    leader: str = ""
    difference: float | None = None
    low: float | None = None
    high: float | None = None
    failure: str = ""


@dataclass(frozen=True)
class Heat:
    """The settings of one denoiser in one protocol, each with its rows in the same order."""

    benchmark: Benchmark
    rows: dict[System, list[Row]]

    def run(self, score: Score, scheduler: Scheduler, seed: int) -> dict[System, Dropped]:
        """The last round decides nothing, as its settings have then been scored in full."""
        running, places, dropped = dict(self.rows), list[int](), dict[System, Dropped]()
        for new in rounds(next(iter(running.values())), seed)[:-1]:
            if len(running) == 1:
                break
            waiting = [rows[place] for rows in running.values() for place in new]
            _measure(waiting, score, scheduler, f"Racing {len(running)} settings")
            places += new
            so_far = {system: [rows[p] for p in places] for system, rows in running.items()}
            dropped |= trailing(so_far, score)
            running = {system: rows for system, rows in running.items() if system not in dropped}
        return dropped


def race(plan: Plan, scheduler: Scheduler, *, score: Score) -> Plan:
    """The plan without the settings that were dropped, and with a record of the race.

    A setting that stays in for any protocol is scored in full in all, so that tables have no gaps.
    """
    heats = list(heats_of(plan))
    results = [heat.run(score, scheduler, heat.benchmark.protocol.dataset.seed) for heat in heats]
    pairs = list(zip(heats, results, strict=True))
    kept = {system.label for heat, out in pairs for system in heat.rows if system not in out}
    gone = {system.label for out in results for system in out} - kept
    benchmarks = [
        replace(
            each,
            systems=[system for system in each.systems if system.label not in gone],
            rows=[row for row in each.rows if row.system.label not in gone],
        )
        for each in plan.benchmarks
    ]
    entries = [_entry(heat, out, gone) for heat, out in pairs]
    return replace(plan, benchmarks=benchmarks, race={"score": score.name, "heats": entries})


def raced_score(plan: Plan, name: str) -> Score:
    """Raises unless every protocol can give it, and there is something to race."""
    if not any(heats_of(plan)):
        raise BenchError(
            f"race={name} drops settings of a denoiser, and no denoiser has several: sweep one of "
            "its keys, as in denoiser.alpha_h=0,0.5,1, or leave race out"
        )
    scores = [score_named("race", name, each.protocol.scorers)[0] for each in plan.benchmarks]
    return scores[0]


def heats_of(plan: Plan) -> Iterator[Heat]:
    """Each of several functions is a denoiser of its own, if any other of its keys is swept."""
    for benchmark in plan.benchmarks:
        denoisers: dict[object, dict[System, list[Row]]] = defaultdict(lambda: defaultdict(list))
        # As in the tables' means, clean speech counts only if there is nothing else.
        for row in [row for row in benchmark.rows if row.mixture.snr_db != inf] or benchmark.rows:
            if (system := row.system) is not INPUT:
                function = system.swept.get(_TARGET) if len(system.swept) > 1 else None
                denoisers[system.config["name"], system.in_process, function][system].append(row)
        yield from (Heat(benchmark, rows) for rows in denoisers.values() if len(rows) > 1)


def _measure(rows: Sequence[Row], score: Score, scheduler: Scheduler, stage: str) -> None:
    """The other metrics wait until a setting is known to stay."""
    all_scorers = [row.scorers for row in rows]
    for row in rows:
        row.scorers = [scorer for scorer in row.scorers if score in scorer.scores]
    scheduler.work(stage, rows)
    check_given(rows, score)
    for row, scorers in zip(rows, all_scorers, strict=True):
        row.scorers = scorers


def trailing(rows: dict[System, list[Row]], score: Score) -> dict[System, Dropped]:
    """The settings to drop, given their rows so far. Each utterance is one sample."""
    systems, first = list(rows), next(iter(rows.values()))
    values, weights = np.stack([terms(own, score) for own in rows.values()], axis=1)
    usable = ~np.isnan(values).all(axis=0)  # What no setting has a score for is no setting's fault.
    failed = np.isnan(values) & usable
    if not usable.any() or failed.any(axis=1).all():
        return {}
    values, weights = values[:, usable], np.fmax.reduce(weights)[usable]
    leader = int(np.nanargmax(score.sign * values.sum(axis=1)))
    clusters = np.unique([row.mixture.utterance.name for row in first], return_inverse=True)[1]
    together = np.zeros(len(weights), np.intp)
    change = estimate(values - values[leader], weights, clusters[usable], together, 1)
    dropped = {}
    for index, system in enumerate(systems):
        value, low, high, p = (float(x[index, 0]) for x in vars(change).values())
        best_case = max(score.sign * low, score.sign * high)
        # A few utterances that all differ alike, as word counts can, give an interval of no width.
        is_sure = high - low > 1e-9 * abs(value) or p < ALPHA
        if failed[index].any():
            reason = rows[system][failed[index].argmax()].failure
            dropped[system] = Dropped(system.label, len(first), failure=reason)
        elif score.sign * value < 0 and is_sure and best_case < MARGIN * score.min_effect:
            label = systems[leader].label
            dropped[system] = Dropped(system.label, len(first), label, value, low, high)
    return dropped


def _entry(heat: Heat, dropped: dict[System, Dropped], gone: set[str]) -> dict[str, Any]:
    """What run.json keeps of a heat."""
    return {
        "protocol": heat.benchmark.protocol.swept,
        "mixtures": len(next(iter(heat.rows.values()))),
        "denoiser": next(iter(heat.rows)).config["name"],
        "settings": {system.label: system.swept for system in heat.rows},
        "dropped": [vars(each) for each in dropped.values() if each.system in gone],
    }
