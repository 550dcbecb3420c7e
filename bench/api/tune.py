"""`tune`: search denoisers' settings on the development split, then score the test split once."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from bench.api.results import Results
from bench.config import sweep
from bench.config.arguments import Arguments
from bench.corpus.selection import Selection
from bench.errors import BenchError
from bench.files import check_free, write_file
from bench.pipeline.plan import plan_run, system_of
from bench.pipeline.protocol import Protocol
from bench.pipeline.reading_ahead import reading_on
from bench.pipeline.run import Pipeline
from bench.scoring import Score
from bench.search.rounds import no_such_score, score_named
from bench.search.tuning import Search, Trial, check_options, space_of, with_settings
from bench.settings import Config, Job, from_config, parameters
from bench.store.spreadsheet import csv_text
from bench.systems import System
from denoisers.base import require


@dataclass(frozen=True)
class Budget:
    """The `tune.` keys. `limit` is the number of development utterances."""

    score: str = "pesq_raw"
    trials: int = 30
    limit: int = 12
    prune: bool = True
    test: bool = True

    def __post_init__(self) -> None:
        require(self, "trials limit", 1)


@dataclass(frozen=True)
class Tuned:
    """Every trial, each winner's configuration by its new name, and their run on the test split."""

    trials: pd.DataFrame
    denoisers: dict[str, Config]
    test: Results | None


def tune(folder: str | Path, *overrides: str, log: Callable[[str], None] | None = None) -> Tuned:
    """Write denoiser/NAME_tuned.yaml, trials.csv and test/ into a new folder.

    `log` is given a line for each trial.

    >>> tune("tuned", "denoiser=logmmse", "tune.trials=10").trials  # doctest: +SKIP
    """
    if not find_spec("optuna"):
        raise BenchError('tune needs the tune extra: pip install -e ".[tune]"')
    folder, arguments = Path(folder), Arguments.of_call("tune", overrides)
    budget = arguments.options(Budget, prefix="tune.")
    check_free(folder)
    jobs = sweep.jobs(arguments.without("tune"))
    if (
        {"split", "out", "race"} & set(arguments.keys)
        or arguments.launcher
        or any(j.swept for j in jobs)
    ):
        raise BenchError("tune takes no split, out, race or launcher, and sweeps only denoiser")

    trials, winners = _search(jobs, budget, _fixed_keys(arguments), log or (lambda line: None))
    for name, config in winners.items():
        content = {key: value for key, value in config.items() if key != "name"}
        text = yaml.safe_dump(content, sort_keys=False, width=200)
        write_file(folder / "denoiser" / f"{name}.yaml", text)
    write_file(folder / "trials.csv", csv_text(trials))
    if not budget.test:
        return Tuned(trials, winners, None)

    test_jobs = [Job({**jobs[0].config, "denoiser": config}, {}) for config in winners.values()]
    pipeline = Pipeline(jobs[0].config)
    finished = pipeline.run(plan_run(test_jobs, pipeline.options), with_clips=True)
    test = Results(finished, pipeline.options, arguments.command("tune", folder))
    test.save(folder / "test")
    return Tuned(trials, winners, test)


def _fixed_keys(arguments: Arguments) -> set[str]:
    """The denoiser's keys that the user has set, and that are therefore not searched."""
    own = [key for key in arguments.keys if key.startswith("denoiser.") and "search" not in key]
    return {key.rpartition(".")[2] for key in own}


def _search(
    jobs: list[Job], budget: Budget, fixed: set[str], log: Callable[[str], None]
) -> tuple[pd.DataFrame, dict[str, Config]]:
    """All trials, and the configuration of each denoiser's winner."""
    pipeline, systems = Pipeline(jobs[0].config), [system_of(job) for job in jobs]
    spaces = [space_of(system.config, fixed) for system in systems]
    for system, space in zip(systems, spaces, strict=True):
        system.validate()
        check_options(system.config, space)
    with reading_on(pipeline.options.workers):
        protocol, score = _development(jobs[0].config, budget, pipeline.options.cache_folder)
    for system in systems:
        system.check(protocol.dataset.mixtures)
    code = [*protocol.code, *(name for system in systems for name in system.code)]

    lines: list[dict[str, Any]] = []
    winners: dict[str, Config] = {}
    with (
        pipeline.scheduler(code, keep_audio=False) as scheduler,
        reading_on(pipeline.options.workers),
    ):
        search = Search(protocol, scheduler, score, budget.prune)
        for system, space in zip(systems, spaces, strict=True):
            trials: list[Trial] = []
            for trial in search.trials(system.config, space, budget.trials):
                trials.append(trial)
                number = sum(each.counts for each in trials) if trial.counts else None
                place = f"{number}/{budget.trials}" if number else "(not counted)"
                log(f"{system.label} {place}: {_outcome(trial, score)} with {trial.settings}")
                lines.append(
                    {"denoiser": system.label, "trial": number, score.name: trial.value}
                    | {"pruned_after": trial.pruned_after, "difference": trial.difference}
                    | {"failure": trial.failure, **trial.settings}
                )
            if sum(each.counts for each in trials) < budget.trials:
                log(f"{system.label}: the search ends early, as it finds no new setting to score")
            winner = _winner(system.config, trials, score, protocol)
            winner |= _absolute_paths(system)
            winners[winner["name"]] = winner
    return pd.DataFrame(lines).astype({"trial": "Int64", "pruned_after": "Int64"}), winners


def _outcome(trial: Trial, score: Score) -> str:
    if trial.difference is not None:
        behind = f"{score.name} {trial.difference:+.3g} from the best"
        return f"pruned after {trial.pruned_after} mixtures, at {behind},"
    return trial.failure or f"{score.name} {trial.value:.4g}"


def _absolute_paths(system: System) -> dict[str, str]:
    """Its keys that name files, so that the tuned file means the same from any folder."""
    values = {key: getattr(system.denoiser, key, None) for key in parameters(system.config)}
    return {key: str(value) for key, value in values.items() if isinstance(value, Path)}


def _development(config: Config, budget: Budget, cache_folder: Path) -> tuple[Protocol, Score]:
    """The protocol of the search, which computes only the metric that it needs."""
    metrics = {name: metric for metric in config["metrics"] for name in metric["scores"]}
    if budget.score not in metrics:
        raise no_such_score("tune.score", budget.score, metrics)
    dataset = replace(from_config(Selection, config), split="dev", limit=budget.limit).load()
    protocol = Protocol.of({**config, "metrics": [metrics[budget.score]]}, [dataset], cache_folder)
    if protocol.left_out:
        raise BenchError(protocol.left_out[0])
    return protocol, score_named("tune.score", budget.score, protocol.scorers)[0]


def _winner(
    config: Config, trials: list[Trial], score: Score, protocol: Protocol
) -> dict[str, Any]:
    """The best trial as the contents of a denoiser's file. Of equal trials, the first wins."""
    name, dataset = config["name"], protocol.dataset
    scored = [(trial.value, trial.settings) for trial in trials if trial.value is not None]
    if not scored:
        raise BenchError(f"no trial of {name} succeeded: {trials[-1].failure}")
    value, settings = max(scored, key=lambda pair: score.sign * pair[0])
    count = sum(trial.counts for trial in trials)
    about = (
        f"{name}, the best of {count} trials: {score.name} {value:.4g} on "
        f"{len(dataset.mixtures)} development mixtures of {dataset.origin.corpus}"
    )
    tuned = parameters(with_settings(config, settings))
    return {"about": about, "_target_": config["_target_"], **tuned, "name": f"{name}_tuned"}
