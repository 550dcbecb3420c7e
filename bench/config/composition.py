"""One configuration as plain data: Hydra composes its files, and its keys are then set."""

import copy
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import hydra
from hydra.core.override_parser.types import Quote, QuotedString
from omegaconf import OmegaConf

from bench.config.catalogue import CONF, Catalogue, read_yaml
from bench.config.migration import migrated
from bench.config.overrides import Axis
from bench.errors import BenchError, unknown
from bench.settings import CACHE_VERSION, COMMON_KEYS, DESCRIPTIVE, NO_DISTORTION

Tree = dict[str, Any]


def default_choices() -> dict[str, str]:
    """The file of each group that conf/config.yaml chooses."""
    listed = [entry for entry in read_yaml(CONF / "config.yaml")["defaults"] if entry != "_self_"]
    return {group: name for entry in listed for group, name in entry.items()}


def compose(catalogue: Catalogue, choices: dict[str, str]) -> Tree:
    """conf/config.yaml with the chosen file of each group. Each group gets that file's `name`."""
    for group, name in choices.items():
        if "name" in read_yaml(path := catalogue.file(group, name)):
            raise BenchError(f"{path} has a key `name`, which stands for the file's: rename it")
    search = ",".join(_quoted(f"file://{folder}") for folder in catalogue.own_folders)
    overrides = [f"{group}={_quoted(name)}" for group, name in choices.items()]
    with hydra.initialize_config_dir(str(CONF), version_base="1.3"):
        composed = hydra.compose("config", [*overrides, f"hydra.searchpath=[{search}]"])
    config: Any = OmegaConf.to_container(composed)
    for group, name in choices.items():
        config[group]["name"] = name
    distortions = catalogue.choices("distortion").items()
    return {
        **config,
        "denoiser": migrated(config["denoiser"]),
        "distortion": {name: _loaded(path) | {"name": name} for name, path in distortions},
    }


def _quoted(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()


def assign(config: Tree, axis: Axis, value: Any) -> bool:
    """Set a key, and return whether the configuration has it. Any key may go under `options`."""
    holder, (*path, last) = holder_of(config, axis.key), axis.key.split(".")
    if axis.key == "distortion":
        raise BenchError(f"the key is distortions, as in distortions=[none,{value}]")
    if len(path) == 1 and last == "name":
        raise BenchError(f"{axis.key} is the name of the chosen file: use {path[0]}=NAME")
    common = COMMON_KEYS.get(".".join(path))
    is_free = path[-1:] == ["options"] or (common and last in (*common, CACHE_VERSION))
    if holder is None or not (last in holder or axis.adds or is_free):
        return False
    holder[last] = value
    return True


def holder_of(config: Tree, key: str) -> Tree | None:
    """The mapping that holds a dotted key's last part."""
    holder = config
    for part in key.split(".")[:-1]:
        if not isinstance(holder.get(part), dict):
            return None
        holder = holder[part]
    return holder


def dotted_keys(config: Tree, prefix: str = "") -> Iterator[str]:
    for key, value in config.items():
        if key not in DESCRIPTIVE:
            yield prefix + key
        if isinstance(value, dict):
            yield from dotted_keys(value | COMMON_KEYS.get(prefix + key, {}), f"{prefix}{key}.")


def resolve(config: Tree, catalogue: Catalogue) -> Tree:
    """Fill in interpolations, put each metric's file for its name, and drop unused distortions."""
    resolved: Any = OmegaConf.to_container(OmegaConf.create(config), resolve=True)
    names = dict.fromkeys(map(str, resolved["metrics"] or []))
    chains = resolved["distortions"] or []
    resolved["distortions"] = [
        str(each).replace(" ", "") for each in ([chains] if isinstance(chains, str) else chains)
    ]
    used = [name for chain in resolved["distortions"] for name in chain.split("+")]
    for name in used:
        if name not in (known := [NO_DISTORTION, *resolved["distortion"]]):
            raise unknown("distortion", name, known)
    resolved["distortion"] = {k: v for k, v in resolved["distortion"].items() if k in used}
    return {**resolved, "metrics": [_metric(name, catalogue) for name in names]}


def _loaded(path: Path) -> Tree:
    return copy.deepcopy(_parsed(path, path.read_bytes()))


@lru_cache(maxsize=256)
def _parsed(path: Path, content: bytes) -> Tree:
    """OmegaConf reads numbers as it does in all other files. Every job of a sweep asks again."""
    read_yaml(path)  # For its messages.
    tree: Any = OmegaConf.to_container(OmegaConf.create(content.decode()))
    return dict(tree)


def _metric(name: str, catalogue: Catalogue) -> Tree:
    path = catalogue.file("metric", name)
    content = _loaded(path)
    scores = content.get("scores")
    if not (
        isinstance(scores, dict) and scores and all(isinstance(s, dict) for s in scores.values())
    ):
        raise BenchError(
            f"{path} needs `scores`, the columns that the metric gives, each with a label"
        )
    return {**content, "name": name}
