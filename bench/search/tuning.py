"""Searching a denoiser's parameters on the development split, with Optuna.

The sampler is seeded and rows are cached, so a search that is run again replays its finished trials
in moments and goes on from there. No stored study can go stale.
"""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from bench.errors import BenchError, CacheError, refuse
from bench.pipeline import foreign
from bench.pipeline.protocol import Protocol
from bench.pipeline.rows import Row, rows_of
from bench.pipeline.schedule import Scheduler
from bench.scoring import Score
from bench.search.rounds import check_given, rounds, terms
from bench.settings import COMMON_KEYS, MIX_BACK, Config, construct, parameters
from bench.stats.intervals import ALPHA
from bench.systems import System

if TYPE_CHECKING:
    import optuna

#: Trials that are drawn at random before the sampler has a model of the space.
_RANDOM_TRIALS = 8
#: After so many settings in a row that were tried before or cannot be trained, the search ends.
MOST_IN_VAIN = 30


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
    """Only a trial that was scored in full has a `value`, and can win.

    One with a failed row has none: a setting must not win by failing on the hard mixtures. One that
    was pruned has its paired difference from the best trial, on the mixtures that it was given.
    """

    settings: dict[str, Any]
    value: float | None = None
    failure: str = ""
    pruned_after: int | None = None
    difference: float | None = None
    #: Whether it takes from the budget. A setting that cannot be trained does not.
    counts: bool = True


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


def check_options(config: Config, space: dict[str, Range]) -> None:
    """Raise if a function lacks one of the options to search, as then every trial would fail."""
    options = [name for name in space if name not in (*config, MIX_BACK)]
    System(config["name"], with_settings(config, dict.fromkeys(options))).validate()


@dataclass(frozen=True)
class Search:
    """Runs in a loop, each of one setting, on the same workers."""

    protocol: Protocol
    scheduler: Scheduler
    score: Score
    prunes: bool

    def __post_init__(self) -> None:
        assert self.protocol.dataset.origin.split == "dev"

    def trials(self, config: Config, space: dict[str, Range], budget: int) -> Iterator[Trial]:
        """Up to `budget` different trials that count. The first has the denoiser's settings."""
        from optuna.trial import TrialState

        study, tried, counted, in_vain = self._study(), list[dict[str, Any]](), 0, 0
        start = {name: _holder(config, name).get(name) for name in space}
        study.enqueue_trial({name: value for name, value in start.items() if value in space[name]})
        while counted < budget and in_vain < MOST_IN_VAIN:
            asked = study.ask()
            settings = {name: each.suggest(asked, name) for name, each in space.items()}
            if settings in tried:
                study.tell(asked, state=TrialState.PRUNED)
                in_vain += 1
                continue
            tried.append(settings)
            trial = self._try(config, settings, asked)
            if trial.difference is not None:  # The sampler learns most from a likely value.
                study.tell(asked, study.best_value + trial.difference)
            elif trial.value is not None:
                study.tell(asked, trial.value)
            else:  # The sampler would ignore a failed trial, but it avoids a pruned one's settings.
                study.tell(asked, state=TrialState.FAIL if trial.counts else TrialState.PRUNED)
            counted += trial.counts
            in_vain = 0 if trial.counts else in_vain + 1
            yield trial

    def _study(self) -> optuna.Study:
        import optuna  # It comes with an extra.

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        seed = self.protocol.dataset.seed
        with warnings.catch_warnings(action="ignore"):  # It calls itself experimental.
            paired_test = optuna.pruners.WilcoxonPruner(p_threshold=ALPHA / 2)
        return optuna.create_study(
            sampler=optuna.samplers.TPESampler(seed=seed, n_startup_trials=_RANDOM_TRIALS),
            pruner=paired_test if self.prunes else optuna.pruners.NopPruner(),
            direction="maximize" if self.score.higher_is_better else "minimize",
        )

    def _try(self, config: Config, settings: dict[str, Any], asked: optuna.Trial) -> Trial:
        system = System(config["name"], with_settings(config, settings))
        try:
            system.validate()
            rows = rows_of(self.protocol, [system])
            with self.scheduler.working_on(rows):
                scored = self._in_rounds(rows, asked)
            foreign.finish(rows)
            refuse(self.scheduler.problems)
        except CacheError:
            raise
        except BenchError as error:
            return Trial(settings, failure=str(error), counts=False)
        check_given(rows, self.score)
        if failure := next((row.failure for row in rows if row.failure), None):
            return Trial(settings, failure=failure)
        if len(scored) == len(rows):
            return Trial(settings, self.score.pooled([row.values for row in rows]))
        difference = self._from_best(rows, scored, asked.study)
        return Trial(settings, pruned_after=len(scored), difference=difference)

    def _in_rounds(self, rows: list[Row], asked: optuna.Trial) -> list[int]:
        """The places of the rows that were scored before any failed, or the trial was pruned."""
        scored: list[int] = []
        for places in rounds(rows, self.protocol.dataset.seed):
            new = [rows[place] for place in places]
            self.scheduler.work("Scoring", new)
            if np.isnan(values := terms(new, self.score)[0]).any():
                break
            for place, value in zip(places, values, strict=True):
                asked.report(value, step=place)
            scored += places
            # The test ranks the differences, so it can find against a trial whose mean leads.
            if (
                asked.should_prune()
                and self.score.sign * self._from_best(rows, scored, asked.study) < 0
            ):
                break
        return scored

    def _from_best(self, rows: list[Row], scored: list[int], study: optuna.Study) -> float:
        """The paired difference from the best trial so far."""
        values, weights = terms([rows[place] for place in scored], self.score)
        of_best = study.best_trial.intermediate_values
        return float((values - [of_best[place] for place in scored]).sum() / weights.sum())
