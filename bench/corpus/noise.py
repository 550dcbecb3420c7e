"""Noise types, each cut into stretches for training, development and test that never overlap."""

from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import prod
from pathlib import Path
from typing import ClassVar

import numpy as np

from bench.audio import EXTENSIONS, MAX_DURATION_S, Clip, audio_files, resample
from bench.corpus import synthetic_noise
from bench.corpus.copies import without_copies
from bench.corpus.manifest import Signal
from bench.errors import BenchError, printable, refuse
from bench.fingerprint import fingerprint
from denoisers.base import Audio, require

NOISEX_SAMPLE_RATE = 19980

#: The synthetic noises made so far, by kind. Each takes a while, so workers are given these.
generated: dict[str, Audio] = {}


@dataclass(frozen=True)
class Generated:
    """One of the noises that code makes."""

    kind: str
    sample_rate: int = synthetic_noise.SAMPLE_RATE

    @cached_property
    def digest(self) -> str:
        return fingerprint(self.read(self.sample_rate))

    def read(self, sample_rate: int) -> Audio:
        if self.kind not in generated:
            generated[self.kind] = synthetic_noise.generate(self.kind)
        return resample(generated[self.kind], self.sample_rate, sample_rate)


@dataclass(frozen=True)
class Matlab(Clip):
    """A .mat file with one vector of samples and no rate, as NOISEX-92 is distributed."""

    rate: int = NOISEX_SAMPLE_RATE

    def decode(self) -> tuple[Audio, int]:
        from scipy.io import loadmat, whosmat

        try:
            vectors = {name: shape for name, shape, _ in whosmat(self.path) if prod(shape) > 1}
            lengths = [prod(shape) for shape in vectors.values() if prod(shape) in shape]
            if len(vectors) != 1 or not lengths:
                raise ValueError(f"it must hold one vector, and holds {vectors or 'none'}")
            if lengths[0] > MAX_DURATION_S * self.rate:
                raise ValueError(f"it is over the limit of {MAX_DURATION_S // 3600} hours")
            (name,) = vectors
            stored = loadmat(self.path, variable_names=[name])[name]
            samples = np.asarray_chkfinite(stored, np.float32).ravel()
        except Exception as error:  # scipy raises many kinds for a damaged file
            raise BenchError(f"{self.path} cannot be read as noise: {error}") from error
        whole_numbers = np.array_equal(samples, samples.round())
        return samples / np.float32(32768 if whole_numbers else 1), self.rate


@dataclass(frozen=True)
class Stretch:
    """The part of a noise between two shares of its length."""

    noise: Signal
    start: float
    stop: float

    @cached_property
    def digest(self) -> str:
        return fingerprint(self.noise, round(self.start, 9), round(self.stop, 9))

    @property
    def sample_rate(self) -> int:
        return self.noise.sample_rate

    def read(self, sample_rate: int) -> Audio:
        return _read_stretch(self, self.digest, sample_rate)


@lru_cache(maxsize=16)
def _read_stretch(stretch: Stretch, digest: str, sample_rate: int) -> Audio:
    audio = stretch.noise.read(stretch.sample_rate)
    part = audio[round(stretch.start * len(audio)) : round(stretch.stop * len(audio))].copy()
    return resample(part, stretch.sample_rate, sample_rate)


@dataclass(frozen=True, kw_only=True)
class Noises(ABC):
    """The last `test_share` of each noise tests, `dev_share` precedes it, and the rest trains."""

    synthetic: ClassVar[bool] = False
    types: tuple[str, ...] | None = None
    dev_share: float = 0.2
    test_share: float = 0.25

    def __post_init__(self) -> None:
        require(self, "test_share", 0.01, 0.99)
        require(self, "dev_share", 0, 0.99 - self.test_share)

    @abstractmethod
    def available(self) -> dict[str, Signal]:
        """Every noise of this source, by type."""

    @cached_property
    def _chosen(self) -> dict[str, Signal]:
        found = self.available()
        wanted = list(found) if self.types is None else [name.lower() for name in self.types]
        if missing := [name for name in wanted if name not in found] or not wanted:
            raise BenchError(f"noise.types: no {missing}; choose from {', '.join(found)}")
        return {name: found[name] for name in wanted}

    def stretches(self, split: str) -> dict[str, Signal]:
        test = 1 - self.test_share
        dev = test - self.dev_share
        start, stop = {"train": (0, dev), "dev": (dev, test), "test": (test, 1)}[split]
        if start == stop:
            raise BenchError("there is no development noise: set noise.dev_share above 0")
        return {name: Stretch(noise, start, stop) for name, noise in self._chosen.items()}


@dataclass(frozen=True, kw_only=True)
class Synthetic(Noises):
    synthetic: ClassVar[bool] = True

    def available(self) -> dict[str, Signal]:
        return {kind: Generated(kind) for kind in synthetic_noise.KINDS}


@dataclass(frozen=True, kw_only=True)
class Folder(Noises):
    """A file per noise type, named after it."""

    root: Path
    mat_sample_rate: int = NOISEX_SAMPLE_RATE

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self, "mat_sample_rate", 1000, 384000)

    def available(self) -> dict[str, Signal]:
        files = without_copies(audio_files(self.root, {".mat", *EXTENSIONS}))
        counts = Counter(path.stem.lower() for path in files)
        refuse([f"{self.root} has {n} files named {name}" for name, n in counts.items() if n > 1])
        return {
            printable(path.stem.lower()): Matlab(path, rate=self.mat_sample_rate)
            if path.suffix.lower() == ".mat"
            else Clip(path)
            for path in files
        }
