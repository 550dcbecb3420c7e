"""Searching a denoiser's parameters on the development split, with Optuna.

The sampler is seeded and rows are cached, so a search that is run again replays its finished trials
in moments and goes on from there. No stored study can go stale.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import optuna

from bench.errors import BenchError, CacheError
from bench.protocol import Protocol
from bench.runner import Cell, Runner, plan
from bench.settings import Config, construct, parameters
from bench.sweep import pooled_accuracy
from bench.systems import System


@dataclass(frozen=True)
class Range:
    """One entry of a denoiser's `search`: either `choices`, or `low` to `high`."""

    choices: tuple[Any, ...] = ()
    low: float = 0.0
    high: float = 0.0
    log: bool = False
    whole: bool = False

    def __post_init__(self) -> None:
        if not (self.choices or (self.low < self.high and (self.low > 0 or not self.log))):
            raise BenchError("a search range needs choices, or low < high (and low > 0 with log)")

    def __contains__(self, value: Any) -> bool:
        if self.choices:
            return value in self.choices
        return isinstance(value, int | float) and self.low <= value <= self.high

    def suggest(self, trial: optuna.Trial, name: str) -> Any:
        if self.choices:
            return trial.suggest_categorical(name, self.choices)
        if self.whole:
            return trial.suggest_int(name, int(self.low), int(self.high), log=self.log)
        return float(f"{trial.suggest_float(name, self.low, self.high, log=self.log):.3g}")


@dataclass(frozen=True)
class Trial:
    """`value` is None if any row failed: a setting cannot win by failing on the hard ones."""

    settings: dict[str, Any]
    value: float | None
    failure: str = ""


def _holder(config: Config, name: str) -> Config:
    """A key to search is one of the denoiser's own, or else one of its `options`."""
    return config if name in config else config.get("options", {})


def with_settings(config: Config, settings: dict[str, Any]) -> dict[str, Any]:
    own = {name: value for name, value in settings.items() if name in config}
    options = {name: value for name, value in settings.items() if name not in config}
    return {**config, **own} | ({"options": config["options"] | options} if options else {})


def space_of(config: Config, fixed: set[str]) -> dict[str, Range]:
    """The ranges to search, less the keys that the user has set."""
    entries = {k: v for k, v in (config.get("search") or {}).items() if k not in fixed}
    if not entries:
        raise BenchError(
            f"denoiser={config['name']} has nothing to search: add a range, as in "
            "'+denoiser.search={NAME:{low:0,high:1}}'"
        )
    for name, entry in entries.items():
        if not (name in parameters(config) or "options" in config) or not isinstance(entry, dict):
            raise BenchError(f"search.{name} needs a key of the denoiser, and a range for it")
    return {name: construct(Range, entry, f"search.{name}.") for name, entry in entries.items()}


def _mean(cells: list[Cell], score: str) -> float:
    rows = [cell.results() for cell in cells]
    if failure := next((row["failure"] for row in rows if row["failure"]), None):
        raise BenchError(failure)
    if score == "accuracy" and (pooled := pooled_accuracy(cells)):
        return pooled["accuracy"]
    return float(sum(row[score] for row in rows) / len(rows))


@dataclass(frozen=True)
class Search:
    protocol: Protocol
    runner: Runner
    score: str
    higher_is_better: bool

    def __post_init__(self) -> None:
        assert self.protocol.split == "dev"

    def trials(self, config: Config, space: dict[str, Range], budget: int) -> Iterator[Trial]:
        """`budget` trials, of which the first has the denoiser's own settings."""
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        sampler = optuna.samplers.TPESampler(seed=self.protocol.seed, n_startup_trials=8)
        study = optuna.create_study(
            sampler=sampler, direction="maximize" if self.higher_is_better else "minimize"
        )
        start = {name: _holder(config, name).get(name) for name in space}
        study.enqueue_trial({name: value for name, value in start.items() if value in space[name]})
        for _ in range(budget):
            trial = study.ask()
            settings = {name: each.suggest(trial, name) for name, each in space.items()}
            try:
                cells = plan(
                    self.protocol, [System(config["name"], with_settings(config, settings))]
                )
                self.runner.fill(cells)
                value = _mean(cells, self.score)
            except CacheError:
                raise
            except BenchError as error:
                study.tell(trial, state=optuna.trial.TrialState.FAIL)
                yield Trial(settings, None, str(error))
            else:
                study.tell(trial, value)
                yield Trial(settings, value)
