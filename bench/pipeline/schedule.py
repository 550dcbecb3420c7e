"""Sharing a plan's rows out to the workers: first the training, then a task for each mixture."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile
from typing import Any

from bench.errors import refuse
from bench.pipeline import foreign, tasks
from bench.pipeline.fitting import Model
from bench.pipeline.outputs import Output, read_and_denoise
from bench.pipeline.plan import Row
from bench.pipeline.progress import Progress
from bench.pipeline.tasks import Outcome, Request, Task
from bench.pipeline.workers import DIED, Call, Failure, Tag, Workers
from bench.scoring import Scorer
from bench.systems import INPUT, Lookup

#: A system that has killed this many workers and finished no row is not tried further.
MOST_DEATHS = 3


@dataclass(eq=False)
class Fit:
    """A model or a recognizer to train, and the rows that wait for it."""

    learner: Model | Scorer
    rows: list[Row] = field(default_factory=list)

    @property
    def call(self) -> Call:
        return partial(tasks.train, self.learner)


@dataclass
class Scheduler:
    workers: Workers
    progress: Progress
    #: Denoised audio is cached, so that a new metric need not denoise again, while this lasts.
    audio_bytes_left: float
    #: Why a scorer could not be trained, by its digest.
    untrained: dict[str, str] = field(default_factory=dict)
    #: What a reader should know of the systems, as far as running them has shown.
    notes: list[str] = field(default_factory=list)

    def complete(self, rows: list[Row]) -> list[str]:
        """Give every row its outcome. Returns what could not be trained, and why."""
        for row in rows:
            row.look_up()
        self.notes += foreign.resume(rows, self.workers)
        waiting = [row for row in rows if not row.is_done]
        self.progress.stage("Scoring", len(waiting))
        problems = self._train(waiting)
        for row in waiting:
            self._fail_untrained_scorers(row)
        if not any(map(_can_be_scored, (row for row in rows if row.system is not INPUT))):
            refuse(problems)
        left = [row for row in waiting if not row.is_done]
        self.progress.rename("Scoring", len(left))
        self._score(_by_mixture(left), left)
        self.notes += foreign.check_order(rows, self.workers)
        return problems

    def each(self, stage: str, calls: Mapping[Tag, Call]) -> dict[Tag, Any]:
        """The results of calls that make no rows, in their order. One that kills gives `DIED`."""
        self.progress.stage(stage, len(calls))
        results = {}
        for tag, result in self.workers.run_apart(calls):
            results[tag] = result
            self.progress.advance()
        return {tag: results[tag] for tag in calls}

    def _train(self, rows: list[Row]) -> list[str]:
        fits = _fits_for(rows)
        if not fits:
            return []
        self.progress.rename("Training", len(fits) + len(rows))
        self._give_head_start(fits, rows)
        problems = []
        calls = {fit: fit.call for fit in fits}
        for count, (fit, result) in enumerate(self.workers.run_apart(calls), 1):
            problems += self._record_fit(fit, result)
            self.progress.rename(f"Training {count}/{len(fits)}")
            self.progress.advance()
        return list(dict.fromkeys(problems))

    def _give_head_start(self, fits: list[Fit], rows: list[Row]) -> None:
        """Models often share their slowest part, for which all other workers would wait.

        So one worker starts on the first model, and the others score the noisy input until it ends.
        """
        models = [(each, each.learner) for each in fits if isinstance(each.learner, Model)]
        ours = [each for each, model in models if not model.system.is_foreign]
        if ours:
            training = self.workers.submit(ours[0].call)
            inputs = _by_mixture([row for row in rows if row.system is INPUT])
            while_training = takewhile(lambda _: not training.done(), inputs)
            self._score(while_training, rows)

    def _record_fit(self, fit: Fit, result: Failure | None) -> list[str]:
        """Give the result of training to the rows that wait for it. Returns the problem, if any."""
        if result is None:
            return []
        if isinstance(fit.learner, Scorer):
            self.untrained[fit.learner.digest] = result.reason
            return [f"{fit.learner.name}: {result.reason}"]
        fault = f"{'training' if result is DIED else 'denoiser'}: {result.reason}"
        for row in fit.rows:
            row.outcome = Outcome(fault=fault)
        return [f"{fit.learner.system.label}: {fault}"]

    def _fail_untrained_scorers(self, row: Row) -> None:
        for scorer in filter(row.lacks, row.protocol.scorers):
            if scorer.digest in self.untrained:
                row.outcome.failures[scorer.name] = self.untrained[scorer.digest]

    def _score(self, groups: Iterable[list[Row]], rows: list[Row]) -> None:
        """Score each mixture's group. `rows` are all that wait, in case a system is given up."""
        deaths: Counter[str] = Counter()
        for group, outcomes in self.workers.run(self._calls(groups)):
            for index, row in enumerate(group):
                if row.is_done:  # Its system was given up while the task ran.
                    continue
                outcome = self._step_by_step(row) if outcomes is DIED else outcomes[index]
                self._settle(row, outcome or Outcome(fault=f"denoiser: {DIED.reason}"))
                if outcome is None:
                    label = row.system.label
                    deaths[label] += 1
                    if deaths[label] == MOST_DEATHS:
                        self._give_up([other for other in rows if other.system.label == label])

    def _calls(self, groups: Iterable[list[Row]]) -> Iterator[tuple[list[Row], Call]]:
        """Each group's rows with the call that scores them, made just before it is needed."""
        for group in groups:
            rows, requests = [], []
            for row in group:
                if not row.is_done and (request := self._request(row)):
                    rows.append(row)
                    requests.append(request)
            if rows:
                yield rows, _call(rows[0], requests, self._trained_scorers(rows[0]))

    def _trained_scorers(self, row: Row) -> list[Scorer]:
        return [scorer for scorer in row.protocol.scorers if scorer.digest not in self.untrained]

    def _request(self, row: Row) -> Request | None:
        """What a worker needs for a row. A live function is called here, and may fail the row."""
        system = row.system
        source: Model | Output | Failure = row.model
        if system.in_process:
            source = tasks.attempt(read_and_denoise, row.model, row.mixture)
        if isinstance(source, Failure):
            self._settle(row, Outcome(fault=f"denoiser: {source.reason}"))
            return None
        is_costly = system.in_process is not None or not isinstance(system.denoiser, Lookup)
        keep_audio = is_costly and self.audio_bytes_left > 0
        blamed_as = "processed" if system.reads_files else "denoiser"
        known = row.outcome.output
        return Request(source, row.key, known, keep_audio, system.is_foreign, blamed_as)

    def _settle(self, row: Row, outcome: Outcome) -> None:
        row.outcome = outcome
        self._fail_untrained_scorers(row)
        self.audio_bytes_left -= outcome.kept_bytes
        self.progress.advance()

    def _step_by_step(self, row: Row) -> Outcome | None:
        """Denoise and score in separate calls, to learn what kills. None if the denoiser does."""
        if (request := self._request(row)) is None:
            return row.outcome
        if (denoised := self.workers.alone(_call(row, [request], []))) is DIED:
            return None
        outcome: Outcome = denoised[0]
        if outcome.fault:
            return outcome
        for scorer in self._trained_scorers(row):
            scored = self.workers.alone(_call(row, [request], [scorer]))
            if scored is DIED or scored[0].fault:
                outcome.failures[scorer.name] = DIED.reason if scored is DIED else scored[0].fault
            else:
                outcome.was_scored = True
                outcome.values |= scored[0].values
                outcome.failures |= scored[0].failures
        return outcome

    def _give_up(self, rows: list[Row]) -> None:
        """Restarting a worker takes seconds: spare them for a system that has never worked."""
        if not any(row.outcome.output for row in rows):
            for row in rows:
                if not row.is_done:
                    self._settle(row, Outcome(fault="denoiser: not tried, as it kills workers"))


def _fits_for(rows: list[Row]) -> list[Fit]:
    fits: dict[str, Fit] = {}
    for row in rows:
        learners: list[Model | Scorer]
        learners = [
            scorer for scorer in row.protocol.scorers if scorer.trains and row.lacks(scorer)
        ]
        loads = row.system.is_foreign and not row.system.in_process
        if loads or row.system.denoiser.learns_from:
            learners.append(row.model)
        for learner in learners:
            fits.setdefault(learner.digest, Fit(learner)).rows.append(row)
    return list(fits.values())


def _can_be_scored(row: Row) -> bool:
    all_failed = len(row.outcome.failures) == len(row.protocol.scorers)
    return not (row.outcome.fault or all_failed)


def _by_mixture(rows: list[Row]) -> Iterable[list[Row]]:
    groups: dict[tuple[int, int], list[Row]] = defaultdict(list)
    for row in rows:
        groups[id(row.protocol), id(row.mixture)].append(row)
    return groups.values()


def _call(row: Row, requests: list[Request], scorers: list[Scorer]) -> Call:
    """The call that runs these requests on the row's mixture."""
    protocol = row.protocol
    task = Task(row.mixture, requests, scorers, protocol.dataset.rate, protocol.cache)
    return partial(tasks.run_task, task)
