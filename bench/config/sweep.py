"""From Hydra overrides to the jobs of a sweep.

Hydra composes the files and parses the values. The sweep itself is expanded here, because
Hydra's would refuse `denoiser=ss,ond denoiser.n_bases=10,20`, and would make many tables of it.
"""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from math import prod
from typing import Any

import yaml
from hydra.errors import HydraException
from omegaconf.errors import OmegaConfBaseException

from bench.config import composition
from bench.config.arguments import Arguments
from bench.config.catalogue import read_yaml
from bench.config.composition import Tree
from bench.config.overrides import MAX_JOBS, UNSWEPT, Axis, parse_override
from bench.config.several_systems import LABEL_KEY, belongs_to, labelled_key
from bench.errors import BenchError, refuse, unknown
from bench.settings import COMMON_KEYS, Job

GROUPS = ("denoiser", "corpus", "noise", "recognizer")
#: The overrides of each sweep of one run.
Sweeps = Sequence[Sequence[str]]
#: One sweep: every combination of these axes' values, by key.
Grid = dict[str, Axis]


def jobs(arguments: Arguments, defaults: Sequence[str] = ()) -> list[Job]:
    """Every combination of the swept values. A job leaves out the keys that it does not have."""
    return jobs_of_runs(arguments, [[defaults]])[0]


def single_job(arguments: Arguments, command: str, defaults: Sequence[str] = ()) -> Job:
    """The job of a command that does not sweep."""
    job, *others = jobs(arguments, defaults)
    if others:
        raise BenchError(f"{command} takes one value for each key, not a sweep")
    return job


def jobs_of_runs(arguments: Arguments, runs: Sequence[Sweeps]) -> list[list[Job]]:
    """The jobs of each of several runs. The user's overrides win over those of every sweep."""
    try:
        expansion = _Expansion(arguments)
        found = [expansion.jobs(sweeps) for sweeps in runs]
        expansion.refuse_unused()
        arguments.check_repeats(GROUPS)
        return found
    except (HydraException, OmegaConfBaseException, yaml.YAMLError, UnicodeError) as error:
        raise BenchError(f"in the configuration: {' '.join(str(error).split())}") from error


def grid_of(overrides: Sequence[str]) -> Grid:
    """Of two overrides of one key, the later wins."""
    return {axis.key: axis for axis in map(parse_override, overrides)}


@dataclass
class _Expansion:
    """Expands sweeps, and keeps count of the keys that were asked for, used, and on offer."""

    arguments: Arguments
    asked: set[str] = field(default_factory=set)
    used: set[str] = field(default_factory=set)
    on_offer: dict[str, None] = field(default_factory=dict)
    composed: dict[tuple[str, ...], Tree] = field(default_factory=dict)

    def jobs(self, sweeps: Sweeps) -> list[Job]:
        own = grid_of(self.arguments.overrides)
        grids = [grid_of(sweep) | own for sweep in sweeps]
        if sum(prod(len(axis.values) for axis in grid.values()) for grid in grids) > MAX_JOBS:
            raise BenchError(f"the sweep is over the limit of {MAX_JOBS:,} settings")
        for key in (key for grid in grids for key in grid):
            # A sweep's denoiser.n_bases is no mistake where the user chose a denoiser without it.
            if key in own or key.split(".")[0] not in own:
                self.asked.add(key)
        swept = _swept_keys(grids)
        return [job for grid in grids for job in self._expand(grid, swept)]

    def _expand(self, grid: Grid, swept: list[str]) -> Iterator[Job]:
        defaults = composition.default_choices()
        files = [grid[group].values if group in grid else [defaults[group]] for group in GROUPS]
        labelled = labelled_key(grid)
        axes = [
            a
            for key, a in grid.items()
            if key not in GROUPS and not (labelled and key == LABEL_KEY)
        ]
        for names in product(*files):
            choices = dict(zip(GROUPS, map(str, names), strict=True))
            for values in product(*(axis.values for axis in axes)):
                chosen = choices | {axis.key: x for axis, x in zip(axes, values, strict=True)}
                own = [(a, chosen[a.key]) for a in axes if belongs_to(a.key, chosen, grid)]
                if labelled:
                    place = [str(x) for x in grid[labelled].values].index(str(chosen[labelled]))
                    own.append((grid[LABEL_KEY], grid[LABEL_KEY].values[place]))
                yield replace(self._job(choices, own, swept), labelled_key=labelled)

    def _job(
        self, choices: dict[str, str], values: list[tuple[Axis, Any]], swept: list[str]
    ) -> Job:
        config = copy.deepcopy(self._composed(choices))
        given: dict[str, Any] = dict(choices)
        for axis, value in values:
            if composition.assign(config, axis, value):
                given[axis.key] = value
        # No code reads a key that is added at the top. It can serve only in an interpolation.
        added = {key for key in given if "." not in key and key not in self.on_offer}
        resolved = composition.resolve(config, self.arguments.catalogue)
        given = {k: v for k, v in given.items() if composition.holder_of(resolved, k) is not None}
        self.used |= {key for key in given if key not in added or f"${{{key}" in str(config)}
        metrics = [metric["name"] for metric in resolved["metrics"]]
        # What only another sweep sets stands at its default, so that equal settings look equal.
        given = _values_of(resolved | {"metrics": metrics}, swept) | given
        columns = dict(_column(key, given[key]) for key in swept if key in given)
        return Job(resolved, columns, names_metrics="metrics" in self.arguments.keys)

    def _composed(self, choices: dict[str, str]) -> Tree:
        if (names := tuple(choices.values())) not in self.composed:
            self.composed[names] = composition.compose(self.arguments.catalogue, choices)
            self.on_offer |= dict.fromkeys(composition.dotted_keys(self.composed[names]))
        return self.composed[names]

    def refuse_unused(self) -> None:
        for key in sorted(self.asked - self.used):
            parent, _, last = key.rpartition(".")
            files = self.arguments.catalogue.choices(parent) if parent in GROUPS else {}
            owners = [name for name, path in files.items() if last in read_yaml(path)]
            siblings = [name for name in self.on_offer if name.rpartition(".")[0] == parent]
            if key in self.on_offer and parent.startswith("distortion."):
                raise BenchError(f"{key} needs distortions=[{key.split('.')[1]}]")
            if owners:
                here = f". The keys here are {', '.join(siblings)}" if siblings else ""
                raise BenchError(f"{key} needs {parent}={' or '.join(owners)}{here}")
            if groups := [group for group, keys in COMMON_KEYS.items() if key in keys]:
                raise BenchError(f"unknown key '{key}'. Did you mean {groups[0]}.{key}?")
            raise unknown("key", key, siblings or self.on_offer)


def _swept_keys(grids: list[Grid]) -> list[str]:
    """The keys that take several values, in one sweep or from one sweep to the next."""
    swept = []
    for key in dict.fromkeys(
        key for grid in grids for key in grid if key not in ("denoiser", LABEL_KEY)
    ):
        first, *others = (grid[key].values if key in grid else [] for grid in grids)
        if len(first) > 1 or any(values != first for values in others):
            swept.append(key)
    refuse([f"{key} cannot be swept: give it one value" for key in swept if key in UNSWEPT])
    return swept


def _values_of(config: Tree, keys: list[str]) -> dict[str, Any]:
    """The values of those dotted keys that the configuration has."""
    values = {}
    for key in keys:
        holder, last = composition.holder_of(config, key) or {}, key.rpartition(".")[2]
        holder = COMMON_KEYS.get(key.rpartition(".")[0], {}) | holder
        if last in holder:
            values[key] = holder[last]
    return values


def _column(key: str, value: Any) -> tuple[str, Any]:
    """A swept key and value as they stand in the table, where `noise` is the noise type."""
    plain = value if type(value) in (int, float, str) else str(value).replace("'", "")
    return ("noise.name" if key == "noise" else key), plain
