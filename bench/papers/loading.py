"""From experiment=NAME to the experiments that it stands for, and the jobs of each."""

import shlex
from dataclasses import dataclass

from bench.config import sweep
from bench.config.arguments import Arguments, key_of
from bench.config.catalogue import CONF, Catalogue, read_yaml
from bench.errors import BenchError
from bench.papers.experiment import Experiment, listed
from bench.settings import Job, construct

KEY = "experiment"
_PAPERS = CONF / KEY / "_papers.yaml"


@dataclass(frozen=True)
class Study:
    """An experiment with the user's overrides. `reduced` is a remark for its captions."""

    experiment: Experiment
    jobs: list[Job]
    reduced: str


def named_experiments(arguments: Arguments) -> list[str]:
    values = sweep.grid_of(arguments.overrides)[KEY].values
    return [str(name) for each in values for name in listed(each)]


def studies_of(arguments: Arguments) -> list[Study]:
    experiments = load(arguments.catalogue, named_experiments(arguments))
    others = arguments.without(KEY)
    own = [word for word in arguments.overrides if word not in others.overrides]
    Arguments(overrides=own).check_repeats([KEY])
    embedded = [_is_embedded(experiment, others.overrides) for experiment in experiments]
    sweeps = [each.plan(embedded=flag) for each, flag in zip(experiments, embedded, strict=True)]
    jobs = sweep.jobs_of_runs(others, sweeps)
    return [
        Study(experiment, own_jobs, _reductions(experiment, others) if is_reduced else "")
        for experiment, own_jobs, is_reduced in zip(experiments, jobs, embedded, strict=True)
    ]


def load(catalogue: Catalogue, names: list[str], parents: tuple[str, ...] = ()) -> list[Experiment]:
    """The named experiments, each once. A file with `experiments` stands for those."""
    found = []
    for name in names:
        path = catalogue.file(KEY, name)
        if name in parents:
            raise BenchError(f"{path} includes itself")
        values = read_yaml(path)
        if included := values.get("experiments"):
            found += load(catalogue, list(map(str, listed(included))), (*parents, name))
        else:
            if (paper := str(values.get("paper"))) in (known := read_yaml(_PAPERS)):
                values["paper"] = known[paper].strip()
            found.append(construct(Experiment, values | {"name": name}, "", str(path)))
    return list({experiment.name: experiment for experiment in found}.values())


def _is_embedded(experiment: Experiment, overrides: list[str]) -> bool:
    """Whether every sweep scores the embedded corpus alone."""
    grids = [sweep.grid_of(own + overrides) for own in experiment.plan(embedded=False)]
    return all(grid["corpus"].values == ["embedded"] for grid in grids if "corpus" in grid)


def _reductions(experiment: Experiment, arguments: Arguments) -> str:
    """The sizes that were cut for the embedded corpus, unless the user set them."""
    sizes = [
        word for word in shlex.split(experiment.embedded) if key_of(word) not in arguments.keys
    ]
    if not sizes:
        return ""
    return f" Reduced for this corpus: {', '.join(sizes).replace('denoiser.', '')}."
