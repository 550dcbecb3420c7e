"""Reading audio files, whole or in part."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from bench.audio.signals import to_mono
from bench.errors import BenchError
from bench.fingerprint import fingerprint
from denoisers.base import Audio
from denoisers.resampling import resample
from recognizer import audio_files
from recognizer.audio_files import AudioFile, Samples
from recognizer.errors import RecognizerError

#: The longest audio that is read whole. Memory grows with it.
MAX_DURATION_S = 2 * 3600


@contextmanager
def opened(path: Path) -> Iterator[AudioFile]:
    if not path.is_file():
        raise BenchError(f"{path}: no such file")
    try:
        with audio_files.opened(path) as file:
            yield file
    except RecognizerError as error:
        raise BenchError(f"{path}: {error}") from error


def finite_blocks(file: AudioFile) -> Iterator[Samples]:
    for block in file.blocks():
        if not np.isfinite(block).all():
            raise RecognizerError("holds samples that are not finite")
        yield block


def read(path: Path, start: int = 0, stop: int | None = None) -> tuple[Samples, int]:
    """Samples x channels on the +-1 scale, and the sample rate."""
    with opened(path) as file:
        most, kept = MAX_DURATION_S * file.sample_rate, []
        too_long = RecognizerError(f"is over the limit of {MAX_DURATION_S // 3600} hours")
        on_disk = path.stat().st_size // (file.channels * file.sample_bytes)
        if stop is None and min(on_disk, file.stated_length) - start > most:
            raise too_long
        place = file.seek(start) if start and _can_seek(file, path) else 0
        for block in finite_blocks(file):
            if place + len(block) > start:
                kept.append(block[max(start - place, 0) : None if stop is None else stop - place])
            place += len(block)
            if stop is not None and place >= stop:
                break
            if place - start > most:
                raise too_long
        if not kept:
            raise RecognizerError("holds no samples" + (f" from {start} on" if start else ""))
        return np.concatenate(kept), file.sample_rate


def _can_seek(file: AudioFile, path: Path) -> bool:
    status = path.stat()
    return file.codec.startswith("pcm") or _is_one_part(path, status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=1024)
def _is_one_part(path: Path, size: int, modified: int) -> bool:
    with opened(path) as file:
        return file.codec != "shorten" and file.is_one_part()


def length_of(path: Path) -> int:
    """The samples that a file really holds. This decodes all of it."""
    with opened(path) as file:
        return sum(map(len, file.blocks()))


@dataclass(frozen=True)
class Header:
    """What a file says of itself. Its `stated_length` may be missing or wrong."""

    sample_rate: int
    channels: int
    stated_length: int
    comment: str


def read_header(path: Path) -> Header:
    with opened(path) as file:
        return Header(file.sample_rate, file.channels, file.stated_length, file.comment)


@dataclass(frozen=True)
class Clip:
    """An audio file, or samples start..stop of it. Without a `channel`, all are averaged."""

    path: Path
    start: int = 0
    stop: int | None = None
    channel: int | None = None
    may_be_silent: bool = False

    def decode(self) -> tuple[Audio, int]:
        samples, rate = read(self.path, self.start, self.stop)
        chosen = samples if self.channel is None else samples[:, [self.channel]]
        return to_mono(chosen), rate

    @cached_property
    def _identity(self) -> tuple[str, int, int]:
        audio, rate = self.decode()
        if not (audio.any() or self.may_be_silent):
            raise BenchError(f"{self} is silent")
        return fingerprint(audio, rate), rate, len(audio)

    @property
    def was_read(self) -> bool:
        """Whether its digest, rate and duration are known."""
        return "_identity" in vars(self)

    def learn_from(self, copy: Clip) -> None:
        """Take over what a copy of this clip has read in another process."""
        vars(self).update(vars(copy))

    @property
    def digest(self) -> str:
        return self._identity[0]

    @property
    def sample_rate(self) -> int:
        return self._identity[1]

    @property
    def duration_s(self) -> float:
        return self._identity[2] / self.sample_rate

    def __str__(self) -> str:
        part = "" if self.stop is None else f", samples {self.start} to {self.stop},"
        return f"{self.path}{part}"

    def read_against(self, reference: Audio, sample_rate: int) -> Audio:
        """As `read`, with a reference to show the phase of each channel."""
        samples, rate = read(self.path, self.start, self.stop)
        self._check(to_mono(samples), rate)
        like = resample(reference, sample_rate, rate) if samples.shape[1] > 1 else None
        return resample(to_mono(samples, like), rate, sample_rate)

    def read(self, sample_rate: int) -> Audio:
        audio, rate = self.decode()
        self._check(audio, rate)
        return resample(audio, rate, sample_rate)

    def _check(self, audio: Audio, rate: int) -> None:
        """Results are cached under the digest, so they must come from the audio that it names."""
        if self.was_read and fingerprint(audio, rate) != self.digest:
            raise BenchError(f"{self.path} changed during the run")
