"""Searching a denoiser's parameters on the development split, with Optuna.

The sampler is seeded and rows are cached, so a search that is run again replays its finished trials
in moments and goes on from there. No stored study can go stale.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from bench.errors import BenchError, CacheError
from bench.pipeline import foreign
from bench.pipeline.protocol import Protocol
from bench.pipeline.rows import rows_of
from bench.pipeline.schedule import Scheduler
from bench.scoring import Score
from bench.settings import COMMON_KEYS, MIX_BACK, Config, construct, parameters
from bench.systems import System

if TYPE_CHECKING:
    import optuna

#: Trials that are drawn at random before the sampler has a model of the space.
_RANDOM_TRIALS = 8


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

    def suggest(self, trial: "optuna.Trial", name: str) -> Any:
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
    own = {**COMMON_KEYS["denoiser"], **config}
    return own if name in own else config.get("options", {})


def with_settings(config: Config, settings: dict[str, Any]) -> dict[str, Any]:
    own = {name: value for name, value in settings.items() if name in (*config, MIX_BACK)}
    options = {name: value for name, value in settings.items() if name not in own}
    return {**config, **own} | ({"options": config["options"] | options} if options else {})


def space_of(config: Config, fixed: set[str]) -> dict[str, Range]:
    """The ranges to search, less the keys that the user has set and those whose range is null."""
    ranges = (config.get("search") or {}).items()
    entries = {name: entry for name, entry in ranges if name not in fixed and entry is not None}
    if not entries:
        raise BenchError(
            f"denoiser={config['name']} has nothing to search: add a range, as in "
            "'+denoiser.search={NAME:{low:0,high:1}}'"
        )
    for name, entry in entries.items():
        is_key = name in (*parameters(config), MIX_BACK) or "options" in config
        if not is_key or not isinstance(entry, dict):
            raise BenchError(f"search.{name} needs a key of the denoiser, and a range for it")
    return {name: construct(Range, entry, f"search.{name}.") for name, entry in entries.items()}


@dataclass(frozen=True)
class Search:
    """Runs in a loop, each of one setting, on the same workers."""

    protocol: Protocol
    scheduler: Scheduler
    score: Score

    def __post_init__(self) -> None:
        assert self.protocol.dataset.origin.split == "dev"

    def trials(self, config: Config, space: dict[str, Range], budget: int) -> Iterator[Trial]:
        """`budget` trials, of which the first has the denoiser's own settings."""
        import optuna  # It comes with an extra.

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        seed = self.protocol.dataset.seed
        study = optuna.create_study(
            sampler=optuna.samplers.TPESampler(seed=seed, n_startup_trials=_RANDOM_TRIALS),
            direction="maximize" if self.score.higher_is_better else "minimize",
        )
        start = {name: _holder(config, name).get(name) for name in space}
        study.enqueue_trial({name: value for name, value in start.items() if value in space[name]})
        for _ in range(budget):
            asked = study.ask()
            settings = {name: each.suggest(asked, name) for name, each in space.items()}
            try:
                value = self._measure(System(config["name"], with_settings(config, settings)))
            except CacheError:
                raise
            except BenchError as error:
                study.tell(asked, state=optuna.trial.TrialState.FAIL)
                yield Trial(settings, None, str(error))
            else:
                study.tell(asked, value)
                yield Trial(settings, value)

    def _measure(self, system: System) -> float:
        system.validate()
        rows = rows_of(self.protocol, [system])
        self.scheduler.complete(rows)
        foreign.finish(rows)
        if failure := next((row.failure for row in rows if row.failure), None):
            raise BenchError(failure)
        if (value := self.score.pooled([row.values for row in rows])) is None:
            raise BenchError(f"no row has {self.score.name}")
        return value
