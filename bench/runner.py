"""fit -> denoise -> score -> rows, computing only what the cache lacks."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile
from typing import Any

from bench.corpus.manifest import Mixture
from bench.engine import DIED, Died, Engine
from bench.errors import refuse
from bench.progress import Progress
from bench.protocol import Protocol
from bench.recognizers import Listener
from bench.systems import NOISY, Lookup, System
from bench.work import Model, Outcome, Task, evaluate, prepare

#: A system that has killed this many workers and finished no row is not tried further.
MOST_DEATHS = 3


@dataclass
class Cell:
    """One system on one mixture: a row to be."""

    protocol: Protocol
    model: Model
    mixture: Mixture
    key: str = ""
    outcome: Outcome = field(default_factory=Outcome)

    def look_up(self) -> None:
        self.key = self.model.key(self.mixture)
        self.outcome = Outcome(self.protocol.storage.scores(self.key))

    @property
    def open(self) -> bool:
        wanted = ["output", *(scorer.digest for scorer in self.protocol.scorers.values())]
        return not self.outcome.failures and any(k not in self.outcome.values for k in wanted)

    def results(self) -> dict[str, Any]:
        values = self.outcome.values
        found = [values.get(scorer.digest, {}) for scorer in self.protocol.scorers.values()]
        scores = {name: value for each in found for name, value in each.items()}
        return {**scores, **values.get("output", {}), "failure": "; ".join(self.outcome.failures)}


def plan(protocol: Protocol, systems: Iterable[System]) -> list[Cell]:
    """Every row of a protocol, system by system. This reads and checks all the audio."""
    protocol.scorers  # noqa: B018
    order = {id(mixture): index for index, mixture in enumerate(protocol.mixtures)}
    cells = []
    for system in systems:
        if isinstance(system.denoiser, Lookup):
            system.denoiser.check(protocol.mixtures)
        own = [Cell(protocol, model, m) for model, group in protocol.models(system) for m in group]
        cells += sorted(own, key=lambda cell: order[id(cell.mixture)])
    return cells


@dataclass
class Runner:
    engine: Engine
    progress: Progress
    #: Denoised audio is cached, so that a new metric need not denoise again, up to this size.
    audio_bytes: float

    def fill(self, cells: list[Cell]) -> list[str]:
        """Give every cell its outcome. Returns what could not be trained, and why."""
        for cell in cells:
            if not cell.model.system.outside:
                cell.look_up()
        waiting = [cell for cell in cells if cell.open]
        self.progress.stage("Scoring", len(waiting))
        problems = self._train(waiting)
        if all(cell.outcome.failures for cell in cells if cell.model.system is not NOISY):
            refuse(problems)
        left = [cell for cell in waiting if cell.open]
        self.progress.rename("Scoring", len(left))
        self._score(left)
        return problems

    def _train(self, cells: list[Cell]) -> list[str]:
        users: dict[str, list[Cell]] = defaultdict(list)
        calls: dict[str, partial[Outcome]] = {}
        for cell in cells:
            learners: list[Model | Listener] = []
            listener, system = cell.protocol.scorers.get("accuracy"), cell.model.system
            if isinstance(listener, Listener) and listener.digest not in cell.outcome.values:
                learners.append(listener)
            if system.outside or system.denoiser.learns_from:
                learners.append(cell.model)
            for learner in learners:
                users[learner.digest].append(cell)
                if learner.digest not in calls:
                    arguments = learner, cell.protocol.probe, cell.protocol.storage
                    calls[learner.digest] = partial(prepare, *arguments)

        self.progress.rename("Training" if calls else "Scoring", len(calls) + len(cells))
        # Models often share their slowest part, for which all other workers would wait. So the
        # first gets a head start, while they score the noisy input.
        models = [call for call in calls.values() if isinstance(call.args[0], Model)]
        if first := next((call for call in models if not call.args[0].system.outside), None):
            noisy = [cell for cell in cells if cell.model.system is NOISY]
            self._score(noisy, until=self.engine.submit(first).done)

        problems = []
        for count, (digest, outcome) in enumerate(self.engine.run_apart(calls), 1):
            problems += self._adopt(calls[digest].args[0], outcome, users[digest])
            self.progress.rename(f"Training {count}/{len(calls)}")
            self.progress.advance()
        return list(dict.fromkeys(problems))

    def _adopt(
        self, learner: Model | Listener, outcome: Outcome | Died, cells: list[Cell]
    ) -> list[str]:
        """Pass the outcome of training on to the cells that wait for it."""
        if isinstance(outcome, Died):
            if isinstance(learner, Model) and learner.system.outside:
                # It may have been the probe's one mixture: let each row find out for itself.
                outcome = Outcome({"probe": str(time.time_ns())})
            else:
                outcome = Outcome(failures=[f"training: {DIED}"])
        if outcome.failures:
            for cell in cells:
                cell.outcome = outcome
        if isinstance(learner, Listener):
            return outcome.failures
        model = replace(learner, probe=outcome.values.get("probe", ""))
        for cell in cells:
            if learner.system.outside and not cell.outcome.failures:
                cell.model = replace(model, system=cell.model.system)
                cell.look_up()
        return [f"{learner.system.label}: {failure}" for failure in outcome.failures]

    def _call(
        self, cells: list[Cell], only: list[str] | None = None
    ) -> partial[dict[str, Outcome]]:
        protocol, models = cells[0].protocol, {cell.key: cell.model for cell in cells}
        scorers = protocol.scorers if only is None else {n: protocol.scorers[n] for n in only}
        shared = scorers, protocol.rate, protocol.storage
        return partial(evaluate, Task(cells[0].mixture, models, *shared, self.audio_bytes > 0))

    def _settle(self, cell: Cell, outcome: Outcome) -> None:
        cell.outcome = outcome
        self.audio_bytes -= outcome.kept_bytes
        self.progress.advance()

    def _score(self, cells: list[Cell], until: Callable[[], bool] = lambda: False) -> None:
        # A task per mixture, so that it is read and mixed once for all the systems.
        groups: dict[tuple[int, int], list[Cell]] = defaultdict(list)
        for cell in cells:
            groups[id(cell.protocol), id(cell.mixture)].append(cell)
        wanted = takewhile(lambda _: not until(), groups.values())
        still_open = ([cell for cell in group if cell.open] for group in wanted)
        deaths: Counter[str] = Counter()

        for group, outcomes in self.engine.run((g, self._call(g)) for g in still_open if g):
            for cell in [cell for cell in group if cell.open]:
                found = self._step_by_step(cell) if outcomes == Died() else outcomes[cell.key]
                if found is not None:
                    self._settle(cell, found)
                    continue
                self._settle(cell, Outcome(failures=[f"denoiser: {DIED}"]))
                deaths[cell.model.system.label] += 1
                if deaths[cell.model.system.label] == MOST_DEATHS:
                    self._abandon([c for c in cells if c.model.system == cell.model.system])

    def _step_by_step(self, cell: Cell) -> Outcome | None:
        """Denoise and score in separate calls, to learn what kills. None if the denoiser does."""
        if (found := self.engine.alone(self._call([cell], only=[]))) == Died():
            return None
        outcome: Outcome = found[cell.key]
        for name in [] if outcome.failures else cell.protocol.scorers:
            found = self.engine.alone(self._call([cell], only=[name]))
            step = Outcome(failures=[f"{name}: {DIED}"]) if found == Died() else found[cell.key]
            outcome.values |= step.values
            outcome.failures += step.failures
        return outcome

    def _abandon(self, cells: list[Cell]) -> None:
        """Restarting a worker takes seconds: spare them for a system that has never worked."""
        if not any(cell.outcome.values for cell in cells):
            for cell in [cell for cell in cells if cell.open]:
                self._settle(cell, Outcome(failures=["denoiser: not tried, as it kills workers"]))
