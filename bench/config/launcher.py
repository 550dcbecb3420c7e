"""Sharing a sweep out over the jobs of a Hydra launcher, such as submitit's for Slurm."""

import sys
import uuid
from typing import Any

import hydra
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import HydraException

from bench.cache import Cache
from bench.errors import BenchError, describe
from bench.pipeline.options import RunOptions
from bench.pipeline.plan import plan_run
from bench.pipeline.run import Pipeline
from bench.pipeline.shards import Shards, Stopped
from bench.settings import Job

#: submitit would end a job after an hour. On Slurm, one that runs out of time is queued again.
_DEFAULTS = {
    "submitit_local": {"timeout_min": 24 * 60},
    "submitit_slurm": {"timeout_min": 24 * 60, "max_num_timeout": 10},
}


def launch(jobs: list[Job], options: RunOptions, overrides: list[str]) -> Shards:
    """Returns when all of the launcher's jobs have handed in their rows."""
    logs, path = Cache(options.cache_folder).root / "logs" / uuid.uuid4().hex[:8], list(sys.path)
    shards = Shards(logs, options.shards)

    def shard(config: Any) -> None:
        sys.path += [folder for folder in path if folder not in sys.path]
        try:
            shards.raise_if_stopped()
            pipeline = Pipeline(jobs[0].config)
            pipeline.run_shard(plan_run(jobs, options), shards, config.shard)
        except Stopped:
            pass
        except Exception as error:
            shards.stop(f"job {config.shard} failed: {describe(error)}")
            raise

    words = [f"hydra.sweep.dir='{logs}'", *_with_defaults(overrides)]
    try:
        # Not through `hydra.main`, whose argument parser fails from Python 3.14 on (Hydra 1.3.8).
        with hydra.initialize(config_path=None, job_name="bench", version_base="1.3"):
            started: Any = GlobalHydra.instance().hydra
            started.multirun(None, shard, [*words, f"+shard=range({options.shards})"])
    except HydraException as error:  # It is of the configuration, so no job has begun.
        raise BenchError(describe(error)) from error
    except Exception as error:
        shards.stop(f"the launcher failed: {describe(error)}")
        raise shards.failure() from error
    except BaseException:
        shards.stop("the command was interrupted")
        raise
    return shards


def _with_defaults(overrides: list[str]) -> list[str]:
    given = dict(word.lstrip("+").split("=", 1) for word in overrides)
    defaults = _DEFAULTS.get(given.get("hydra/launcher", ""), {})
    named = {f"hydra.launcher.{key}": value for key, value in defaults.items()}
    return [*overrides, *(f"{key}={value}" for key, value in named.items() if key not in given)]
