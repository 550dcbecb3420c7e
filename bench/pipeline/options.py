"""The keys of which a run has one value: where it goes, and where and how it is computed."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from platformdirs import user_cache_path

from denoisers.base import require


@dataclass(frozen=True)
class RunOptions:
    """The fields are keys of conf/config.yaml."""

    out: Path | None
    cache: Path | None
    cache_audio_gb: float
    workers: int | None
    device: str
    dask: str | None
    shards: int
    resample: Literal["auto", "utterance", "speaker"]
    #: `race=true` is let through, to be answered with the names of the scores.
    race: str | bool | None

    def __post_init__(self) -> None:
        require(self, "cache_audio_gb", 0)
        require(self, "shards", 1, 10_000)
        if self.workers is not None:
            require(self, "workers", 1, 4096)

    @property
    def cache_folder(self) -> Path:
        return self.cache or user_cache_path("denoise-bench")
