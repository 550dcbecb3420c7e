"""Carrying out a plan: the workers, the progress bar and the cache around it, then the run."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from bench.cache import Cache
from bench.cache.sources import Sources, expect_sources, forget_sources, sources_of
from bench.corpus import noise
from bench.errors import BenchError
from bench.pipeline import foreign, fork_server, progress
from bench.pipeline.fitting import forget_scorers
from bench.pipeline.options import RunOptions
from bench.pipeline.plan import Plan
from bench.pipeline.rows import Row
from bench.pipeline.schedule import Scheduler
from bench.pipeline.shards import Shards
from bench.pipeline.workers import Workers
from bench.recognizers.devices import check_device
from bench.settings import Config, from_config
from denoisers.base import Audio

if TYPE_CHECKING:
    from bench.store import Run
    from bench.store.clips import Clips

_WITHOUT_REFERENCE = ["The metrics that need no reference are wer, cer, accuracy and dnsmos."]
#: What follows a run needs these libraries. They load slowly, so they may load during it.
FOR_TABLES, _FOR_FIGURES = ("pandas", "scipy.special", "jinja2"), ("matplotlib.figure",)
#: Has the part of a plan scored that is worth finishing, and returns that part.
Narrow = Callable[[Plan, Scheduler], Plan]


@dataclass(frozen=True)
class Finished:
    """A run, and its clips if any were made.

    `problems` are the settings that could not be trained. `total_failures` names each system that
    has no output at all, or no value of some score.
    """

    run: Run
    clips: Clips | None
    problems: list[str]
    total_failures: list[str]


class Pipeline:
    """Make one before planning a run, so that the plan's cache keys stand for the present code."""

    def __init__(self, config: Config, *, works_here: bool = True) -> None:
        """Without `works_here`, a launcher's jobs do the work, on machines of their own."""
        self.options = from_config(RunOptions, config)
        if works_here:
            check_device(self.options.device)
            check_device(str(config["recognizer"].get("device", "cpu")))
        self._started = time.monotonic()
        forget_sources()
        if not self.options.dask:
            fork_server.start()

    def run(
        self,
        plan: Plan,
        *,
        with_clips: bool = False,
        made_by: Shards | None = None,
        narrow: Narrow | None = None,
    ) -> Finished:
        """With `made_by`, a launcher's jobs have done the work, and no denoiser is called here."""
        protocols = [benchmark.protocol for benchmark in plan.benchmarks]
        if not any(score for p in protocols for scorer in p.scorers for score in scorer.scores):
            is_all_for_want_of_it = protocols[0].left_out == protocols[0].without_reference
            advice = _WITHOUT_REFERENCE if is_all_for_want_of_it else []
            raise BenchError(" ".join(["nothing can be scored.", *protocols[0].left_out, *advice]))
        every_row = plan.rows
        with self.scheduler(code_of(every_row), one_worker=len(every_row) == 1) as scheduler:
            libraries = [*FOR_TABLES, *(_FOR_FIGURES if with_clips else ())]
            scheduler.chores += [partial(import_module, name) for name in libraries]
            if made_by:
                problems, notes = made_by.gather(plan)
            else:
                with scheduler.working_on(every_row):
                    if narrow:
                        plan = narrow(plan, scheduler)
                    else:
                        scheduler.work("Scoring", plan.rows)
                problems, notes = scheduler.problems, scheduler.notes
            foreign.finish(every_row)
            clips = None
            if with_clips:  # Now, while the workers are warm and the cache has all the audio.
                from bench.pipeline.clips import make_clips

                clips = make_clips(plan.benchmarks, scheduler.workers, may_denoise=not made_by)
        # Like the clips, it imports pandas, for which neither `enhance` nor a worker need wait.
        from bench.pipeline.recording import record_run

        run = record_run(plan, self.options.resample, time.monotonic() - self._started, notes)
        return Finished(run, clips, problems, _total_failures(plan))

    def run_shard(self, plan: Plan, shards: Shards, shard: int) -> None:
        """Make one share of the rows, as a launcher's job."""
        rows = shards.rows(plan, shard)
        with self.scheduler(code_of(rows)) as scheduler:
            scheduler.workers.watch = shards.raise_if_stopped
            with scheduler.working_on(rows):
                scheduler.work("Scoring", rows)
        shards.hand_in(shard, rows, scheduler.problems, scheduler.notes)

    @contextmanager
    def scheduler(
        self, code: Iterable[str], *, keep_audio: bool = True, one_worker: bool = False
    ) -> Iterator[Scheduler]:
        """Workers that will run the code behind these dotted names, and a progress bar."""
        budget = self.options.cache_audio_gb * 1e9 if keep_audio else 0
        count = 1 if one_worker else self.options.workers
        with self._workers(tuple(sorted(set(code))), count) as workers, progress.showing() as bar:
            scheduler = Scheduler(workers, bar, budget)
            try:
                yield scheduler
            finally:
                forget_scorers()  # A notebook gets its GPU's memory back.
        if scheduler.audio_bytes_left < budget:
            Cache(self.options.cache_folder).trim_audio(budget)

    def _workers(self, code: tuple[str, ...], count: int | None) -> Workers:
        if self.options.dask:
            from bench.pipeline.cluster import DaskWorkers

            return DaskWorkers(self.options.dask, code)
        return Workers(count, partial(_set_up_worker, sources_of(code), noise.generated))


def _set_up_worker(sources: Sources, noises: dict[str, Audio]) -> None:
    expect_sources(sources)
    noise.generated.update(noises)


def code_of(rows: list[Row]) -> list[str]:
    """The dotted names of all the code that workers run for these rows."""
    protocols, systems = {row.protocol for row in rows}, {row.system for row in rows}
    from_protocols = [name for protocol in protocols for name in protocol.code]
    return from_protocols + [name for system in systems for name in system.code]


def _total_failures(plan: Plan) -> list[str]:
    found = []
    for benchmark in plan.benchmarks:
        by_system = defaultdict(list)
        for row in benchmark.rows:
            by_system[row.system.label].append(row.outcome)
        for label, outcomes in by_system.items():
            scored = [outcome for outcome in outcomes if outcome.output]
            if not scored:
                reason = outcomes[0].fault.removeprefix("denoiser: ")
                found.append(f"{label} failed on every mixture: {reason}")
                continue
            for name, reason in scored[0].failures.items():
                if all(name in outcome.failures for outcome in scored):
                    found.append(f"{name} failed on every mixture of {label}: {reason}")
    return list(dict.fromkeys(found))
