"""`python -m bench KEY=VALUE ...`: one setting or a sweep of many, into one table."""

from functools import partial
from typing import TYPE_CHECKING

from bench.api.destination import destination
from bench.config import sweep
from bench.config.arguments import Arguments
from bench.errors import BenchError
from bench.pipeline.options import RunOptions
from bench.pipeline.plan import Plan, plan_run
from bench.pipeline.run import Narrow, Pipeline
from bench.settings import Job

if TYPE_CHECKING:
    from bench.api.results import Results


def run_sweep(arguments: Arguments, *, always_save: bool = False) -> Results:
    """Run a sweep, and save it in `out`. With `always_save`, a new folder stands in for that."""
    jobs = sweep.jobs(arguments)
    denoisers = "_".join(dict.fromkeys(job.config["denoiser"]["name"] for job in jobs))
    folder = destination(jobs[0], arguments.command(), denoisers if always_save else None)
    results = run_jobs(jobs, arguments, with_clips=folder is not None)
    if folder:
        results.save(folder.path())
    return results


def run_jobs(jobs: list[Job], arguments: Arguments, *, with_clips: bool) -> Results:
    """The jobs in one table, with the help of a Hydra launcher if the arguments name one."""
    pipeline = Pipeline(jobs[0].config, works_here=not arguments.launcher)
    plan = plan_run(jobs, pipeline.options)
    narrow, shards = racing(plan, pipeline.options), None
    if arguments.launcher:
        if narrow:
            raise BenchError("a race decides between its rounds: use dask=, not hydra/launcher")
        from bench.config.launcher import launch

        shards = launch(jobs, pipeline.options, arguments.launcher)
    finished = pipeline.run(plan, with_clips=with_clips, made_by=shards, narrow=narrow)
    from bench.api.results import Results  # Not before, as the workers need not wait for pandas.

    return Results(finished, pipeline.options, arguments.command())


def racing(plan: Plan, options: RunOptions) -> Narrow | None:
    """The race that the options ask for, if any, checked before the long work."""
    if not options.race:
        return None
    from bench.search.race import race, raced_score  # It imports pandas.

    return partial(race, score=raced_score(plan, str(options.race)))
