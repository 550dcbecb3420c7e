"""`bench.run`: the rows of a sweep or of an experiment, from the command line's overrides."""

import pandas as pd

from bench.api.results import Results
from bench.api.sweeps import run_jobs, run_sweep
from bench.config.arguments import Arguments
from bench.errors import BenchError, refuse


def run(*overrides: str) -> pd.DataFrame:
    """The rows of a benchmark. With `out=FOLDER` among the overrides, that folder is written too.

    >>> rows = run("denoiser=ss,vadnd", "snrs_db=[5]", "limit=4")  # doctest: +SKIP
    """
    arguments = Arguments.of_call("run", overrides)
    carry_out = _one_experiment if "experiment" in arguments.keys else run_sweep
    results = carry_out(arguments)
    refuse(results.problems)
    results.warn_of_failures()
    return results.rows


def _one_experiment(arguments: Arguments) -> Results:
    from bench.api.experiments import run_experiments  # It imports matplotlib.
    from bench.papers.loading import studies_of

    study, *others = studies_of(arguments)
    if others or not study.experiment.sweeps:
        raise BenchError("run() gives one table: name a single experiment that scores audio")
    if study.jobs[0].config["out"] is None:
        return run_jobs(study.jobs, arguments, with_clips=False)
    done = run_experiments(arguments)
    refuse(done.problems)
    return done.results[0]
