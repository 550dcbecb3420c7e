"""Carrying out a plan: the workers, the progress bar and the cache around it, then the run."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from bench.cache import Cache
from bench.cache.sources import expect_sources, forget_sources, sources_of
from bench.errors import BenchError
from bench.pipeline import progress
from bench.pipeline.clips import make_clips
from bench.pipeline.options import RunOptions
from bench.pipeline.plan import Plan, Row
from bench.pipeline.recording import record_run
from bench.pipeline.schedule import Scheduler
from bench.pipeline.workers import Workers, warm_up
from bench.settings import Config, from_config
from bench.store import Run
from bench.store.clips import Clips


@dataclass(frozen=True)
class Finished:
    """A run, its clips if any were made, and the settings that could not be trained."""

    run: Run
    clips: Clips | None
    problems: list[str]


class Pipeline:
    """Make one before planning a run, so that the plan's cache keys stand for the present code."""

    def __init__(self, config: Config) -> None:
        self.options = from_config(RunOptions, config)
        self._started = time.monotonic()
        forget_sources()
        if not self.options.dask:
            warm_up()

    def run(self, plan: Plan, *, with_clips: bool = False) -> Finished:
        protocols = [benchmark.protocol for benchmark in plan.benchmarks]
        if not any(score for p in protocols for scorer in p.scorers for score in scorer.scores):
            raise BenchError(f"nothing can be scored. {' '.join(protocols[0].left_out)}")
        with self.scheduler(code_of(plan.rows)) as scheduler:
            problems = scheduler.complete(plan.rows)
            # Now, while the workers are warm and the cache still has all the denoised audio.
            clips = make_clips(plan.benchmarks, scheduler.workers) if with_clips else None
        seconds = time.monotonic() - self._started
        return Finished(record_run(plan, self.options.resample, seconds), clips, problems)

    def run_shard(self, plan: Plan, shard: int) -> None:
        """Put the rows of one share of the mixtures into the cache."""
        shards = self.options.shards
        rows = [row for row in plan.rows if int(row.mixture.digest, 16) % shards == shard]
        with self.scheduler(code_of(rows)) as scheduler:
            scheduler.complete(rows)

    @contextmanager
    def scheduler(self, code: Iterable[str], *, keep_audio: bool = True) -> Iterator[Scheduler]:
        """Workers that will run the code behind these dotted names, and a progress bar."""
        budget = self.options.cache_audio_gb * 1e9 if keep_audio else 0
        with self._workers(tuple(sorted(set(code)))) as workers, progress.showing() as bar:
            scheduler = Scheduler(workers, bar, budget)
            yield scheduler
        if scheduler.audio_bytes_left < budget:
            Cache(self.options.cache_folder).trim_audio(budget)

    def _workers(self, code: tuple[str, ...]) -> Workers:
        if self.options.dask:
            from bench.pipeline.cluster import DaskWorkers

            return DaskWorkers(self.options.dask, code)
        return Workers(self.options.workers, partial(expect_sources, sources_of(code)))


def code_of(rows: list[Row]) -> list[str]:
    """The dotted names of all the code that workers run for these rows."""
    protocols, systems = {row.protocol for row in rows}, {row.system for row in rows}
    from_protocols = [name for protocol in protocols for name in protocol.code]
    return from_protocols + [name for system in systems for name in system.code]
