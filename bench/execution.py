"""The keys that say where and how a run is computed. None of them changes a score."""

from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import Literal, Self

from platformdirs import user_cache_path

from bench.engine import Engine
from bench.fingerprint import expect_sources, sources_of
from bench.settings import Config, construct
from denoisers.base import require


@dataclass(frozen=True)
class Execution:
    out: Path | None
    cache: Path | None
    cache_audio_gb: float
    workers: int | None
    dask: str | None
    shards: int
    resample: Literal["utterance", "speaker"]

    def __post_init__(self) -> None:
        require(self, "cache_audio_gb", 0)
        require(self, "shards", 1, 10_000)
        if self.workers is not None:
            require(self, "workers", 1, 4096)

    @classmethod
    def of(cls, config: Config) -> Self:
        execution: Self = construct(cls, {f.name: config[f.name] for f in fields(cls)}, "")
        return execution

    @property
    def cache_folder(self) -> Path:
        return self.cache or user_cache_path("denoise-bench")

    def engine(self, calls: int | None = None, code: tuple[str, ...] = ()) -> Engine:
        """`code` has the dotted names of what workers will run; `calls` caps their number."""
        if self.dask:
            from bench.cluster import DaskEngine

            return DaskEngine(self.dask, code)
        return Engine(self.workers, calls, partial(expect_sources, sources_of(code)))
