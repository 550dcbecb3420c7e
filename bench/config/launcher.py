"""Sharing a sweep out over the jobs of a Hydra launcher, such as submitit's for Slurm.

Each job scores every n-th mixture into the shared cache. The table is then made from the cache
like any other, so a job that was lost costs time and nothing else.
"""

import sys
import uuid
from typing import Any

import hydra

from bench.cache import Cache
from bench.errors import BenchError
from bench.pipeline.options import RunOptions
from bench.pipeline.plan import plan_run
from bench.pipeline.run import Pipeline
from bench.settings import Job


def launch(jobs: list[Job], options: RunOptions, overrides: list[str]) -> None:
    """Returns when all of the launcher's jobs have ended."""
    logs, path = Cache(options.cache_folder).root / "logs" / uuid.uuid4().hex[:8], list(sys.path)

    @hydra.main(config_path=None, version_base="1.3")
    def shard(config: Any) -> None:
        sys.path += [folder for folder in path if folder not in sys.path]
        pipeline = Pipeline(jobs[0].config)
        pipeline.run_shard(plan_run(jobs, options.cache_folder), config.shard)

    # Hydra's launchers can be started only through its own command line.
    words = ["--multirun", f"hydra.sweep.dir='{logs}'", *overrides]
    before, sys.argv = sys.argv, ["bench", *words, f"+shard=range({options.shards})"]
    try:
        shard()
    except SystemExit as stop:  # Hydra has printed the cause
        raise BenchError(
            f"the launcher or one of its jobs failed; their logs are in {logs}. "
            "Finished work is cached: the same command resumes"
        ) from stop
    finally:
        sys.argv = before
