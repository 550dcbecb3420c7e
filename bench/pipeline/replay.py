"""The audio behind a stored run's rows, found in the cache or made again from run.json."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from bench.audio import write_float
from bench.cache import Cache
from bench.corpus.dataset import Dataset
from bench.corpus.manifest import Mixture
from bench.corpus.selection import Selection
from bench.errors import BenchError, ScoreError
from bench.fingerprint import fingerprint
from bench.outside.live_function import LIVE_TARGET
from bench.pipeline.fitting import Model, forget_models
from bench.pipeline.outputs import Heard, scored_audio
from bench.pipeline.protocol import Protocol, salted_cache
from bench.pipeline.recording import HASH_LENGTH
from bench.pipeline.rows import rows_of
from bench.settings import SEED, Config, from_config, is_first_best
from bench.systems import INPUT, System

_UNTRUSTED = "To run the code that run.json names, add --trust (in Python, trust=True)"


@dataclass(frozen=True)
class Source:
    """Where one row's audio comes from: the cache under `key`, or else `model`."""

    mixture: Mixture
    sample_rate: int
    cache: Cache
    key: str
    model: Model | None

    def write_output(self, path: Path) -> bool:
        """Returns whether it is, sample for sample, what was scored."""
        if (audio := self.cache.array("audio", self.key)) is None:
            if self.model is None:
                raise ScoreError("the cache has just dropped this audio")
            forget_models(keep=[self.model])
            audio = scored_audio(self.model, self.mixture)
        write_float(path, audio, self.sample_rate)
        return fingerprint(audio) == self.key

    def write_input(self, path: Path, *, clean: bool) -> bool:
        heard = Heard.read(self.mixture, self.sample_rate)
        write_float(path, heard.anchors[0] if clean else heard.noisy, self.sample_rate)
        return True


@dataclass(frozen=True)
class Replay:
    """One protocol of a stored run, whose `config` has every key.

    A run may come from someone else. Unless `allowed` is None, no code runs but what it names.
    """

    config: Config
    systems: Mapping[str, Config]
    cache_folder: Path
    allowed: Collection[str] | None

    @cached_property
    def _mixtures(self) -> dict[tuple[int, str, str], tuple[Protocol, Mixture]]:
        """By seed, utterance and the start of the hash, as a row names them."""
        distortions = [("distortion", each) for each in self.config["distortion"].values()]
        for group, own in [*((g, self.config[g]) for g in ("corpus", "noise")), *distortions]:
            if self.allowed is not None and own["_target_"] not in self.allowed:
                raise BenchError(f"The {group} is not a built-in one. {_UNTRUSTED}")
        config = {**self.config} | {
            g: _without_download(self.config[g]) for g in ("corpus", "noise")
        }
        found: dict[tuple[Any, str, str], tuple[Protocol, Mixture]] = {}
        seeds = config[SEED] if isinstance(config[SEED], list) else [config[SEED]]
        for seed in seeds:
            for part in _dataset(config | {SEED: seed}).parts():
                protocol = Protocol(part, [], salted_cache(self.cache_folder, part.code), config)
                found |= {
                    (seed, m.utterance.name, m.digest[:HASH_LENGTH]): (protocol, m)
                    for m in part.mixtures
                }
        return found

    def source(self, row: Mapping[Any, Any]) -> Source:
        """Of a line of scores.csv."""
        place = row.get(SEED, self.config[SEED]), row["utterance"], row["mixture"]
        if place not in self._mixtures:
            raise BenchError(f"the audio of {row['utterance']} is no longer what the run heard")
        protocol, mixture = self._mixtures[place]
        key, model = row.get("output", ""), None
        if not protocol.cache.has("audio", key):
            alone = replace(protocol, dataset=replace(protocol.dataset, mixtures=[mixture]))
            model = rows_of(alone, [self._system(row["system"])])[0].model
        return Source(mixture, protocol.dataset.rate, protocol.cache, key, model)

    def _system(self, label: str) -> System:
        if label == INPUT.label:
            return INPUT
        system, dropped = (
            System(label, self.systems[label]),
            f"The cache has not kept {label}'s audio",
        )
        if system.config["_target_"] == LIVE_TARGET:
            raise BenchError(f"{dropped}, and it was a function in Python. Evaluate it again first")
        if is_first_best(system.config):
            raise BenchError(f"{dropped}, and it was an earlier `best`, whose code is gone")
        # A function or a detector is named by its dotted name, and may be anything that imports.
        is_built_in = len(system.code) == 1 and "command" not in system.config
        if self.allowed is not None and not (
            is_built_in and system.config["_target_"] in self.allowed
        ):
            raise BenchError(f"{dropped}. {_UNTRUSTED}")
        return system


def _without_download(config: Config) -> Config:
    return {**config, "download": False} if "download" in config else config


def _dataset(config: Config) -> Dataset:
    try:
        return from_config(Selection, config).load()
    except BenchError as error:
        raise BenchError(
            f"{error}\nRelative paths count from the folder of the run's command"
        ) from error
