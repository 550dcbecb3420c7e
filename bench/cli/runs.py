"""The commands that make a run and print its table: a benchmark, an experiment and `tune`."""

import shlex
from functools import partial

import yaml

import bench
from bench.api.sweeps import run_sweep
from bench.cli import VERBS
from bench.cli.printing import show, status
from bench.config import sweep
from bench.config.arguments import Arguments
from bench.errors import unknown

TUNE_USAGE = "python -m bench tune OUT denoiser=NAME,... [tune.score=pesq_raw] [tune.trials=30] ..."


def benchmark(words: list[str]) -> int:
    arguments = Arguments.parse(words, flags=["--cfg"])
    if arguments.paths:
        raise unknown("command", str(arguments.paths[0]), [*VERBS, "KEY=VALUE"])
    if "--cfg" in arguments.flags:
        return _show_configurations(arguments)
    if "experiment" in arguments.keys:
        return _experiments(arguments)
    results = run_sweep(arguments, always_save=True)
    show(results)
    return status(results.problems, results)


def tune(words: list[str]) -> int:
    arguments = Arguments.parse(words)
    [folder] = arguments.expect(TUNE_USAGE, 1)
    tuned = bench.tune(folder, *arguments.settings, log=partial(print, flush=True))
    use = ["--config-dir", str(folder), f"denoiser={','.join(tuned.denoisers)}"]
    print(f"Use the result with: {shlex.join(use)}")
    if tuned.test is None:
        return 0
    show(tuned.test)
    return status(tuned.test.problems, tuned.test)


def _experiments(arguments: Arguments) -> int:
    from bench.api.experiments import run_experiments  # It imports matplotlib.

    done = run_experiments(arguments)
    for results in done.results:
        show(results)
    for record in done.records:
        for claim in record.claims:
            print(f"{claim['verdict']:14}{record.name}: {claim['statement']}")
    if done.page:
        print(f"The report is {done.page}")
    return status(done.problems, *done.results)


def _show_configurations(arguments: Arguments) -> int:
    if "experiment" in arguments.keys:
        from bench.papers.loading import studies_of

        jobs = [job for study in studies_of(arguments) for job in study.jobs]
    else:
        jobs = sweep.jobs(arguments)
    print(yaml.safe_dump_all([job.config for job in jobs], sort_keys=False), end="")
    return 0
