"""`race=SCORE`: a sweep that stops scoring a setting once it cannot usefully beat the leader."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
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
from bench.settings import LABEL
from bench.stats.intervals import ALPHA, estimate
from bench.stats.level import depends_on_level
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
    depends_on_level: bool = False
    failure: str = ""


@dataclass(frozen=True)
class Heat:
    """The settings of one denoiser in one protocol, each with its rows in the same order.

    `inputs` are the noisy input's rows in that order, if the protocol has an input.
    """

    benchmark: Benchmark
    rows: dict[System, list[Row]]
    inputs: list[Row]

    def run(
        self, score: Score, scheduler: Scheduler, may_not_lead: Collection[str]
    ) -> dict[System, Dropped]:
        """The last round decides nothing, as its settings have then been scored in full."""
        running, places, dropped = dict(self.rows), list[int](), dict[System, Dropped]()
        planned = rounds(next(iter(running.values())), self.benchmark.protocol.dataset.seed)
        for number, new in enumerate(planned[:-1], 1):
            if len(running) == 1:
                break
            entrants = filter(None, [self.inputs, *running.values()])
            waiting = [rows[place] for rows in entrants for place in new]
            stage = f"Round {number} of {len(planned)}, {len(running)} settings"
            _measure(waiting, score, scheduler, stage)
            places += new
            so_far = {system: [rows[p] for p in places] for system, rows in running.items()}
            inputs = [self.inputs[p] for p in places] if self.inputs else []
            dropped |= trailing(so_far, inputs, score, may_not_lead)
            running = {system: rows for system, rows in running.items() if system not in dropped}
        return dropped

    def failed_leaders(self, dropped: dict[System, Dropped], score: Score) -> set[str]:
        """Those that others were dropped against, and that have since failed on some mixture."""

        def failures(rows: Iterable[Row]) -> set[str]:
            failed = (row for row in rows if row.failure and score.columns[0] not in row.values)
            return {row.mixture.digest for row in failed}

        unscorable = failures(self.inputs)
        failed = {system.label for system, rows in self.rows.items() if failures(rows) - unscorable}
        return failed & {each.leader for each in dropped.values()}


def race(plan: Plan, scheduler: Scheduler, *, score: Score) -> Plan:
    """The plan without the settings that were dropped, and with a record of the race.

    A leader that fails later cannot win, so the race is then run again without its lead. No row is
    scored twice for that.
    """
    may_not_lead = [(heat, set[str]()) for heat in heats_of(plan)]
    while True:
        pairs = [(heat, heat.run(score, scheduler, barred)) for heat, barred in may_not_lead]
        narrowed = _narrowed(plan, pairs, score)
        scheduler.work("Scoring", narrowed.rows)
        check_given([row for each in narrowed.benchmarks for row in each.rows], score)
        failed = [heat.failed_leaders(dropped, score) for heat, dropped in pairs]
        if not any(failed):
            return narrowed
        for (_, barred), labels in zip(may_not_lead, failed, strict=True):
            barred |= labels


def _narrowed(plan: Plan, pairs: list[tuple[Heat, dict[System, Dropped]]], score: Score) -> Plan:
    """A setting that stays in for any protocol is scored in all, so that tables have no gaps."""
    kept = {system.label for heat, out in pairs for system in heat.rows if system not in out}
    gone = {system.label for _, out in pairs for system in out} - kept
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
    """Each function, and whatever has a label of its own, is a denoiser with a race of its own."""
    for benchmark in plan.benchmarks:
        denoisers: dict[object, dict[System, list[Row]]] = defaultdict(lambda: defaultdict(list))
        # As in the tables' means, clean speech counts only if there is nothing else.
        counted = [row for row in benchmark.rows if row.mixture.snr_db != inf] or benchmark.rows
        inputs = [row for row in counted if row.system is INPUT]
        for row in counted:
            if (system := row.system) is not INPUT:
                names = system.config["name"], system.config.get(LABEL), system.swept.get(_TARGET)
                denoisers[*names, system.in_process][system].append(row)
        yield from (Heat(benchmark, rows, inputs) for rows in denoisers.values() if len(rows) > 1)


def _measure(rows: Sequence[Row], score: Score, scheduler: Scheduler, stage: str) -> None:
    """The other metrics wait until a setting is known to stay."""
    all_scorers = [row.scorers for row in rows]
    for row in rows:
        row.scorers = [scorer for scorer in row.scorers if score in scorer.scores]
    scheduler.work(stage, rows)
    check_given(rows, score)
    for row, scorers in zip(rows, all_scorers, strict=True):
        row.scorers = scorers


def trailing(
    rows: dict[System, list[Row]],
    inputs: list[Row],
    score: Score,
    may_not_lead: Collection[str] = (),
) -> dict[System, Dropped]:
    """The settings to drop, given their rows so far. Each clean recording is one sample."""
    systems, first = list(rows), next(iter(rows.values()))
    values, weights = np.stack([terms(own, score) for own in rows.values()], axis=1)
    # As in the tables, the input shows which mixtures can be scored. Without it, any setting does.
    usable = ~np.isnan(terms(inputs, score)[:1] if inputs else values).all(axis=0)
    failed = np.isnan(values) & usable
    can_lead = ~failed.any(axis=1) & [system.label not in may_not_lead for system in systems]
    if not (usable.any() and can_lead.any()):
        return {}
    values, weights = values[:, usable], np.fmax.reduce(weights)[usable]
    leader = int(np.where(can_lead, score.sign * values.sum(axis=1), -inf).argmax())
    column = score.level_matched_column
    matched = np.array([[row.values.get(column) for row in own] for own in rows.values()], float)
    originals = [
        row.protocol.dataset.originals[row.mixture.utterance.audio.digest] for row in first
    ]
    clusters = np.unique(originals, return_inverse=True)[1][usable]
    change, at_level = (
        estimate(each - each[leader], weights, clusters, np.zeros_like(clusters), 1)
        for each in (values, matched[:, usable] * weights)
    )
    by_level = depends_on_level(change.value, at_level.value, at_level.p, score.min_effect)[:, 0]
    dropped = {}
    for index, system in enumerate(systems):
        value, low, high, p = (float(x[index, 0]) for x in vars(change).values())
        best_case = max(score.sign * low, score.sign * high)
        # A few utterances that all differ alike, as word counts can, give an interval of no width.
        is_sure = high - low > 1e-9 * abs(value) or p < ALPHA
        if failed[index, usable].all():
            continue  # It may be broken altogether, which the run must then report.
        if failed[index].any():
            reason = rows[system][failed[index].argmax()].failure
            dropped[system] = Dropped(system.label, len(first), failure=reason)
        elif score.sign * value < 0 and is_sure and best_case < MARGIN * score.min_effect:
            label = systems[leader].label
            dropped[system] = Dropped(
                system.label, len(first), label, value, low, high, bool(by_level[index])
            )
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
