"""`python -m bench KEY=VALUE ...`: run a benchmark and store it."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import count
from pathlib import Path

import pandas as pd
import yaml

from bench import report, store, sweep
from bench.cache import Cache
from bench.cli import VERBS, config, launcher
from bench.cli.arguments import Arguments, names_experiment, unknown
from bench.errors import BenchError, refuse
from bench.execution import Execution
from bench.listening import Playlist
from bench.report import dashboard
from bench.settings import Job


def command_of(words: list[str]) -> str:
    return shlex.join(["python", "-m", "bench", *words])


def folder_for(out: Path | None, name: str, words: list[str]) -> Path:
    """The folder that a run will write: `out`, or a new one under results/."""
    if out:
        store.check_free(out, command_of(words))
        return out
    stem = f"{datetime.now():%Y-%m-%d_%H-%M-%S}_{name[:40]}"
    names = (Path("results", f"{stem}_{n}" if n > 1 else stem) for n in count(1))
    return next(path for path in names if not path.exists())


@contextmanager
def writing(out: Path | None, name: str, words: list[str]) -> Iterator[Path]:
    folder = folder_for(out, name, words)
    with store.claimed(folder, command_of(words)):
        yield folder


def publish(
    run: store.Run,
    folder: Path,
    execution: Execution,
    words: list[str],
    playlist: Playlist | None = None,
) -> None:
    run.meta["command"] = command_of(words)
    store.write(run, folder)
    if playlist:
        playlist.save(folder)
    report.write(run, folder, cache=Cache(execution.cache_folder))
    dashboard.write(run, folder)
    report.show(run)
    print(f"Results are in {folder}")


def show_config(jobs: list[Job]) -> None:
    print(yaml.safe_dump_all([job.config for job in jobs], sort_keys=False), end="")


def main(words: list[str]) -> int:
    arguments = Arguments.parse(words)
    if arguments.paths:
        raise unknown("command", str(arguments.paths[0]), [*VERBS, "KEY=VALUE"])
    if any(map(names_experiment, arguments.overrides)):
        from bench.cli import experiment

        return experiment.main(arguments, words)
    jobs = config.jobs(arguments)
    if arguments.show_config:
        show_config(jobs)
        return 0
    names = "_".join(dict.fromkeys(job.config["denoiser"]["name"] for job in jobs))
    execution = Execution.of(jobs[0].config)
    folder_for(execution.out, names, words)
    if arguments.launcher:
        launcher.launch(jobs, arguments.launcher)
    playlist = Playlist()
    run, problems = sweep.execute(jobs, playlist)
    with writing(execution.out, names, words) as folder:
        publish(run, folder, execution, words, playlist)
    for problem in problems:
        print(f"error: {problem}", file=sys.stderr)
    return 1 if problems else 0


def run(*overrides: str) -> pd.DataFrame:
    """The rows of a benchmark, without writing a run's folder.

    >>> rows = run("denoiser=ss,vadnd", "snrs_db=[5]", "limit=4")  # doctest: +SKIP
    """
    arguments = Arguments.parse(overrides)
    if arguments.paths:
        raise BenchError(f"run() takes KEY=VALUE overrides, not '{arguments.paths[0]}'")
    if any(map(names_experiment, arguments.overrides)):
        from bench.cli.experiment import expand

        (first, *others), (jobs, *_) = expand(arguments)
        if others or not first.sweeps:
            raise BenchError("run() gives one table: name a single experiment that scores audio")
    else:
        jobs = config.jobs(arguments)
    result, problems = sweep.execute(jobs)
    refuse(problems)
    return result.rows
