"""`python -m bench KEY=VALUE ...`: one setting or a sweep of many, into one table."""

from bench.api.destination import destination
from bench.api.results import Results
from bench.config import sweep
from bench.config.arguments import Arguments
from bench.pipeline.plan import plan_run
from bench.pipeline.run import Pipeline
from bench.settings import Job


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
    plan = plan_run(jobs, pipeline.options.cache_folder)
    shards = None
    if arguments.launcher:
        from bench.config.launcher import launch

        shards = launch(jobs, pipeline.options, arguments.launcher)
    finished = pipeline.run(plan, with_clips=with_clips, made_by=shards)
    return Results(finished, pipeline.options, arguments.command())
