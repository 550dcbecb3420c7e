"""The commands that make a run and print its table: a benchmark, `score` and `tune`."""

import shlex
import sys
from functools import partial

import yaml

import bench
from bench import report
from bench.api.results import Results
from bench.api.sweeps import run_sweep
from bench.cli import VERBS
from bench.config import sweep
from bench.config.arguments import Arguments
from bench.errors import unknown
from bench.report import made_worse

SCORE_USAGE = "python -m bench score [CLEAN] PROCESSED [metrics=[...]] [transcripts=FILE] [out=DIR]"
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
    _show(results)
    return _status(results.problems, results)


def score(words: list[str]) -> int:
    arguments = Arguments.parse(words)
    *clean, processed = arguments.expect(SCORE_USAGE, 1 if len(arguments.paths) == 1 else 2)
    results = bench.score(
        clean[0] if clean else None, processed, *arguments.settings, always_save=True
    )
    _show(results)
    return _status(results.problems, results)


def tune(words: list[str]) -> int:
    arguments = Arguments.parse(words)
    [folder] = arguments.expect(TUNE_USAGE, 1)
    tuned = bench.tune(folder, *arguments.settings, log=partial(print, flush=True))
    use = ["--config-dir", str(folder), f"denoiser={','.join(tuned.denoisers)}"]
    print(f"Use the result with: {shlex.join(use)}")
    if tuned.test is None:
        return 0
    _show(tuned.test)
    return _status(tuned.test.problems, tuned.test)


def _experiments(arguments: Arguments) -> int:
    from bench.api.experiments import run_experiments  # It imports matplotlib.

    done = run_experiments(arguments)
    for results in done.results:
        _show(results)
    for record in done.records:
        for claim in record.claims:
            print(f"{claim['verdict']:14}{record.name}: {claim['statement']}")
    if done.page:
        print(f"The report is {done.page}")
    return _status(done.problems, *done.results)


def _show_configurations(arguments: Arguments) -> int:
    if "experiment" in arguments.keys:
        from bench.papers.loading import studies_of

        jobs = [job for study in studies_of(arguments) for job in study.jobs]
    else:
        jobs = sweep.jobs(arguments)
    print(yaml.safe_dump_all([job.config for job in jobs], sort_keys=False), end="")
    return 0


def _show(results: Results) -> None:
    report.show(results.analysis)
    if results.folder:
        if (worse := results.folder / made_worse.FILE).exists() and len(results.made_worse):
            print(f"The utterances that each system made worse are in {worse}")
        print(f"Results are in {results.folder}")


def _status(problems: list[str], *results: Results) -> int:
    """What could not be trained has failed on every row too, and is named once."""
    failures = [text for each in results for text in each.total_failures]
    reasons = {problem.rpartition(": ")[2] for problem in problems}
    problems = problems + [text for text in failures if text.rpartition(": ")[2] not in reasons]
    for problem in problems:
        print(f"error: {problem}", file=sys.stderr)
    return 1 if problems else 0
