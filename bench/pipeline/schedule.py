"""Sharing a plan's rows out to the workers: first the training, then a task for each mixture."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile
from typing import Any

from bench.errors import refuse
from bench.pipeline import foreign, tasks
from bench.pipeline.failures import Failure, attempt
from bench.pipeline.fitting import Model
from bench.pipeline.measuring import Batches
from bench.pipeline.outputs import Output, OutputFacts, read_and_denoise
from bench.pipeline.progress import Progress
from bench.pipeline.retraining import retrain
from bench.pipeline.rows import Outcome, Row
from bench.pipeline.tasks import Request, Result, Task
from bench.pipeline.workers import DIED, Call, Workers
from bench.scoring import Scorer
from bench.systems import INPUT, Lookup

#: A system that has killed this many workers and finished no row is not tried further.
MOST_DEATHS = 3
_KILLED = Result(fault=f"denoiser: {DIED.reason}")


@dataclass(eq=False)
class Fit:
    """A model or a recognizer to train, and the rows that wait for it."""

    learner: Model | Scorer
    rows: list[Row] = field(default_factory=list)

    @property
    def call(self) -> Call:
        return partial(tasks.train, self.learner)

    @property
    def uses_gpu(self) -> bool:
        return isinstance(self.learner, Scorer) and self.learner.uses_gpu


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
    #: What could not be trained, and why.
    problems: list[str] = field(default_factory=list)
    #: Other work of this process. It is done during training, as it would slow a timed denoiser.
    chores: list[Call] = field(default_factory=list)
    _all_rows: list[Row] = field(default_factory=list)
    #: The digests of the models and recognizers whose training has succeeded.
    _trained: set[str] = field(default_factory=set)
    #: The outputs that this run has made, by key, for the rows of another recognizer.
    _made: dict[str | None, OutputFacts] = field(default_factory=dict)
    _twins: dict[Row, list[Row]] = field(default_factory=dict)

    @contextmanager
    def working_on(self, rows: list[Row]) -> Iterator[None]:
        """Give the rows what the cache has. After the `work`, check the user's code for state."""
        self.problems, self._all_rows = [], []
        self.untrained |= retrain(rows, partial(self._work_off, "Denoising for training"))
        self.problems, self._all_rows = [], rows
        for row in rows:
            row.look_up()
        self.notes += foreign.resume(rows, self.workers)
        yield
        self.notes += foreign.check_order(rows, self.workers)

    def work(self, stage: str, rows: Sequence[Row]) -> None:
        """Give these rows their outcomes. They are all or some of those of `working_on`."""
        groups = _by_pretrained_model([row for row in rows if not row.is_done])
        for number, waiting in enumerate(groups, 1):
            part = f", part {number} of {len(groups)}" if len(groups) > 1 else ""
            self._work_off(stage + part, waiting)

    def _work_off(self, stage: str, rows: list[Row]) -> None:
        """Train, then denoise and score. Raises if no row is left that can be scored."""
        self._twins = self._twins_among(rows)
        self._train(rows)
        for row in rows:
            self._fail_untrained_scorers(row)
        outputs = (row for row in self._all_rows if row.system is not INPUT)
        if self._all_rows and not any(map(_can_be_scored, outputs)):
            refuse(self.problems)
        left = [row for row in rows if not row.is_done]
        self.progress.stage(stage, len(left))
        self._score(_by_mixture([row for row in left if row in self._twins]), left)

    def _twins_among(self, rows: list[Row]) -> dict[Row, list[Row]]:
        """Each row to measure, with the others that differ from it only in their normaliser."""
        alike = defaultdict(list)
        for row in rows:
            digests = [scorer.digest for scorer in self._scorers(row)]
            alike[row.key or id(row), row.system.label, row.protocol.cache, *digests].append(row)
        return {first: others for first, *others in alike.values()}

    def each[Tag](self, stage: str, calls: Mapping[Tag, Call]) -> dict[Tag, Any]:
        """The results of calls that make no rows, in their order. One that kills gives `DIED`."""
        self.progress.stage(stage, len(calls))
        results = {}
        for tag, result in self.workers.run_apart(calls):
            results[tag] = result
            self.progress.advance()
        return {tag: results[tag] for tag in calls}

    def _train(self, rows: list[Row]) -> None:
        fits = [fit for fit in _fits_for(rows) if fit.learner.digest not in self._trained]
        fits = [fit for fit in fits if fit.learner.digest not in self.untrained]
        if not fits:
            return
        # The first models make what the others share, so their times say nothing of the rest.
        self.progress.stage("Training", len(fits), is_even=False)
        for fit in (fit for fit in fits if fit.uses_gpu):
            self._record_fit(fit, fit.call())
        self._give_head_start(fits, rows)
        calls = {fit: fit.call for fit in fits if not fit.uses_gpu}
        for fit, result in self.workers.run_apart(calls):
            self._record_fit(fit, result)

    def _give_head_start(self, fits: list[Fit], rows: list[Row]) -> None:
        """Models often share their slowest part, for which all other workers would wait.

        So one worker starts on the first model, and the others score the noisy input until it ends.
        """
        models = [(each, each.learner) for each in fits if isinstance(each.learner, Model)]
        ours = [each for each, model in models if not model.system.is_foreign]
        if ours:
            training = self.workers.submit(ours[0].call)
            while self.chores and not training.done():
                self.chores.pop(0)()
            inputs = _by_mixture([row for row in self._twins if row.system is INPUT])
            while_training = takewhile(lambda _: not training.done(), inputs)
            with self.progress.uncounted():
                self._score(while_training, rows)

    def _record_fit(self, fit: Fit, result: Failure | None) -> None:
        """Give the result of training to the rows that wait for it."""
        self.progress.advance()
        if result is None:
            self._trained.add(fit.learner.digest)
            return
        if isinstance(fit.learner, Scorer):
            self.untrained[fit.learner.digest] = result.reason
            problem = f"{fit.learner.name}: {result.reason}"
        else:
            fault = f"{'training' if result is DIED else 'denoiser'}: {result.reason}"
            problem = f"{fit.learner.system.label}: {fault}"
            for row in fit.rows:
                row.outcome = Outcome(fault=fault)
        if problem not in self.problems:
            self.problems.append(problem)

    def _fail_untrained_scorers(self, row: Row) -> None:
        for scorer in filter(row.lacks, row.scorers):
            if scorer.digest in self.untrained:
                row.outcome.failures[scorer.name] = self.untrained[scorer.digest]

    def _score(self, groups: Iterable[list[Row]], rows: list[Row]) -> None:
        """Score each mixture's group. `rows` are all that wait, in case a system is given up."""
        deaths: Counter[str] = Counter()
        for row, result in self._with_gpu(self._results(groups)):
            if row.is_done:  # Its system was given up while the task ran.
                continue
            self._settle(row, result)
            if result is _KILLED:
                label = row.system.label
                deaths[label] += 1
                if deaths[label] == MOST_DEATHS:
                    self._give_up([other for other in rows if other.system.label == label])

    def _results(self, groups: Iterable[list[Row]]) -> Iterator[tuple[Row, Result]]:
        for group, results in self.workers.run(self._calls(groups)):
            for index, row in enumerate(group):
                if not row.is_done:
                    yield row, self._step_by_step(row) if results is DIED else results[index]

    def _with_gpu(self, results: Iterable[tuple[Row, Result]]) -> Iterator[tuple[Row, Result]]:
        """The same results, once this process has measured what the workers left for the GPU."""
        batches, waiting = Batches(), list[tuple[Row, Result]]()
        for row, result in results:
            if result.for_gpu is None:
                yield row, result
                continue
            batches.add(result.for_gpu, [each for each in self._scorers(row) if each.uses_gpu])
            waiting.append((row, result))
            if batches.are_finished:
                yield from waiting
                waiting = []
        batches.finish()
        yield from waiting

    def _calls(self, groups: Iterable[list[Row]]) -> Iterator[tuple[list[Row], Call]]:
        """Each group's rows with the call that scores them, made just before it is needed."""
        for group in groups:
            rows, requests, live_outputs = [], [], dict[object, Output | Failure]()
            for row in group:
                if not row.is_done and (request := self._request(row, live_outputs)):
                    rows.append(row)
                    requests.append(request)
            if rows:
                yield rows, _call(rows[0], requests)

    def _scorers(self, row: Row) -> list[Scorer]:
        """Those that can measure this row. Of scorers that share a measurement, one is enough."""
        usable = {each.digest: each for each in row.scorers if not row.obstacle(each)}
        return [scorer for digest, scorer in usable.items() if digest not in self.untrained]

    def _request(self, row: Row, live_outputs: dict[object, Output | Failure]) -> Request | None:
        """What a worker needs for a row. A live function is called here, and may fail the row."""
        system = row.system
        source: Model | Output | Failure = row.model
        if live := system.in_process:
            if live not in live_outputs:
                live_outputs[live] = attempt(read_and_denoise, row.model, row.mixture)
            source = live_outputs[live]
        if isinstance(source, Failure):
            self._settle(row, Result(fault=f"denoiser: {source.reason}"))
            return None
        is_costly = system.in_process is not None or not isinstance(system.denoiser, Lookup)
        return Request(
            source,
            system.mix_back,
            self._scorers(row),
            row.key,
            known=row.outcome.output or self._made.get(row.key),
            keep_audio=row.must_keep_audio or (is_costly and self.audio_bytes_left > 0),
            is_foreign=system.is_foreign,
            blamed_as="processed" if system.reads_files else "denoiser",
        )

    def _settle(self, row: Row, result: Result) -> None:
        for each in row, *self._twins.get(row, ()):
            each.take(result)
            self._fail_untrained_scorers(each)
            self.progress.advance()
        if row.key and result.output:
            self._made[row.key] = result.output
        self.audio_bytes_left -= result.kept_bytes

    def _step_by_step(self, row: Row) -> Result:
        """Denoise and score in separate calls, to learn what kills."""
        if (request := self._request(row, {})) is None:
            return Result()  # It is settled already.
        if (denoised := self.workers.alone(_call(row, [replace(request, scorers=[])]))) is DIED:
            return _KILLED
        result: Result = denoised[0]
        for scorer in [] if result.fault else request.scorers:
            scored = self.workers.alone(_call(row, [replace(request, scorers=[scorer])]))
            if scored is DIED or scored[0].fault:
                result.measured[scorer.digest] = (
                    DIED if scored is DIED else Failure(scored[0].fault)
                )
                continue
            result.was_scored = True
            result.measured |= scored[0].measured
            if scored[0].for_gpu:
                result.for_gpu = replace(scored[0].for_gpu, measured=result.measured)
        return result

    def _give_up(self, rows: list[Row]) -> None:
        """Restarting a worker takes seconds: spare them for a system that has never worked."""
        if not any(row.outcome.output for row in rows):
            for row in rows:
                if not row.is_done:
                    self._settle(row, Result(fault="denoiser: not tried, as it kills workers"))


def _fits_for(rows: list[Row]) -> list[Fit]:
    fits: dict[str, Fit] = {}
    for row in rows:
        learners: list[Model | Scorer]
        learners = [scorer for scorer in row.scorers if scorer.trains and row.lacks(scorer)]
        loads = row.system.is_foreign and not row.system.in_process
        if loads or row.system.denoiser.learns_from:
            learners.append(row.model)
        for learner in learners:
            fits.setdefault(learner.digest, Fit(learner)).rows.append(row)
    return list(fits.values())


def _can_be_scored(row: Row) -> bool:
    all_failed = len(row.outcome.failures) == len(row.scorers)
    return not (row.outcome.fault or all_failed)


def _by_pretrained_model(rows: list[Row]) -> list[list[Row]]:
    """Done one after the other, these let a worker load each recognizer once, and hold only one."""
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(s.digest for s in row.scorers if s.trains and not s.learns_here)].append(row)
    return list(groups.values())


def _by_mixture(rows: list[Row]) -> Iterator[list[Row]]:
    """Within a mixture's rows, those that share a denoiser's output stand together."""
    groups: dict[object, dict[object, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        groups[id(row.protocol), id(row.mixture)][row.system.denoiser_key].append(row)
    return ([row for own in group.values() for row in own] for group in groups.values())


def _call(row: Row, requests: list[Request]) -> Call:
    """The call that runs these requests on the row's mixture."""
    task = Task(row.mixture, requests, row.protocol.dataset.rate, row.protocol.cache)
    return partial(tasks.run_task, task)
