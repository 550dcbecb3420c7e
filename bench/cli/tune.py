"""`python -m bench tune OUT`: search on the development split, then score the test split once."""

from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from bench import progress, store
from bench.cli import benchmark, config
from bench.cli.arguments import Arguments, unknown
from bench.errors import BenchError
from bench.execution import Execution
from bench.protocol import Protocol
from bench.runner import Runner
from bench.settings import Config, construct, parameters
from bench.systems import System
from denoisers.base import require

USAGE = "python -m bench tune OUT denoiser=NAME,... [tune.score=pesq_raw] [tune.trials=30] ..."


@dataclass(frozen=True)
class Budget:
    """The `tune.` keys. `limit` is the number of development utterances."""

    score: str = "pesq_raw"
    trials: int = 30
    limit: int = 12
    test: bool = True

    def __post_init__(self) -> None:
        require(self, "trials limit", 1)


def _development(settings: Config, budget: Budget) -> Protocol:
    """The protocol of the search, which computes only the metric that it needs."""
    protocol = Protocol.of({**settings, "split": "dev", "limit": budget.limit})
    metrics = {score: metric for metric in protocol.metrics for score in metric.scores}
    if budget.score not in metrics:
        raise unknown("tune.score among this run's metrics", budget.score, metrics)
    protocol = replace(protocol, metrics=(metrics[budget.score],))
    if protocol.no_accuracy or (budget.score == "pesq_wb" and protocol.rate < 16000):
        raise BenchError(f"no {budget.score}: {protocol.no_accuracy or 'it needs 16 kHz'}")
    protocol.mixtures  # noqa: B018
    return protocol


def _write(folder: Path, tuned: dict[str, Any], about: str) -> None:
    content = {"about": about, "_target_": tuned["_target_"], **parameters(tuned)}
    path = folder / "denoiser" / f"{tuned['name']}_tuned.yaml"
    store.write_file(path, yaml.safe_dump(content, sort_keys=False, width=200).encode())


def main(words: list[str]) -> int:
    if not find_spec("optuna"):
        raise BenchError('tune needs the tune extra: pip install ".[tune]"')
    from bench.tuning import Search, space_of, with_settings

    own = [config.parse_override(word) for word in words if word.startswith("tune.")]
    budget = construct(Budget, {a.key.removeprefix("tune."): a.values[0] for a in own}, "tune.")
    words = [word for word in words if not word.startswith("tune.")]
    arguments = Arguments.parse(words)
    folder, jobs = arguments.new_folder(USAGE), config.jobs(arguments)
    keys = {override.lstrip("+").partition("=")[0] for override in arguments.overrides}
    sweeps = any(job.swept for job in jobs) or any(axis.values[1:] for axis in own)
    if keys & {"split", "out"} or sweeps or arguments.show_config or arguments.launcher:
        raise BenchError("tune takes no split, out, --cfg or launcher, and sweeps only denoiser")
    fixed = {
        key.rpartition(".")[2]
        for key in keys
        if key.startswith("denoiser.") and "search" not in key
    }
    denoisers = [job.config["denoiser"] for job in jobs]
    spaces = [space_of(denoiser, fixed) for denoiser in denoisers]
    for denoiser in denoisers:
        System("", denoiser).denoiser  # noqa: B018
    protocol, execution = _development(jobs[0].config, budget), Execution.of(jobs[0].config)
    higher = protocol.metrics[0].scores[budget.score].higher_is_better

    log, winners = [], []
    code = [*protocol.code, *(name for d in denoisers for name in System("", d).code)]
    with execution.engine(code=tuple(code)) as engine, progress.showing() as bar:
        search = Search(protocol, Runner(engine, bar, audio_bytes=0), budget.score, higher)
        for denoiser, space in zip(denoisers, spaces, strict=True):
            name, scored = denoiser["name"], []
            for number, trial in enumerate(search.trials(denoiser, space, budget.trials), 1):
                result = trial.failure or f"{budget.score} {trial.value:.4g}"
                print(
                    f"{name} {number}/{budget.trials}: {result} with {trial.settings}", flush=True
                )
                scores = {budget.score: trial.value, "failure": trial.failure}
                log.append({"denoiser": name, "trial": number, **scores, **trial.settings})
                scored += [] if trial.value is None else [(trial.value, trial.settings)]
            if not scored:
                raise BenchError(f"no trial of {name} succeeded: {trial.failure}")
            value, settings = (max if higher else min)(scored, key=lambda pair: pair[0])
            about = (
                f"{name}, the best of {budget.trials} trials: {budget.score} {value:.4g} on "
                f"{len(protocol.mixtures)} development mixtures of {protocol.corpus['name']}"
            )
            winners.append((with_settings(denoiser, settings), about))

    (folder / "denoiser").mkdir(parents=True)
    for tuned, about in winners:
        _write(folder, tuned, about)
    store.write_file(folder / "trials.csv", store.csv_text(pd.DataFrame(log), whole=[]).encode())
    names = ",".join(f"{denoiser['name']}_tuned" for denoiser in denoisers)
    use = ["--config-dir", str(folder), f"denoiser={names}"]
    print(f"Use the result with: {' '.join(use)}")
    if not budget.test:
        return 0
    rest = [word for word in arguments.overrides if not word.lstrip("+").startswith("denoiser")]
    folders = [f"--config-dir={path}" for path in arguments.folders[1:]]
    return benchmark.main([*folders, *use, *rest, f"out={folder / 'test'}"])
