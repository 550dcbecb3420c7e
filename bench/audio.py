"""Reading, writing, resampling and cutting audio."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import librosa
import numpy as np
import soundfile
from numpy.typing import NDArray

from bench.errors import BenchError
from bench.fingerprint import fingerprint
from denoisers.base import Audio

EXTENSIONS = {".wav", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".sph", ".nist", ".aif", ".aiff"}
#: The longest file that is read whole. Memory grows with it.
MAX_DURATION_S = 2 * 3600
#: Codecs, resamplers and programs that work in frames change a length by less than this.
LENGTH_TOLERANCE_S = 0.1


def audio_files(
    folder: Path, extensions: set[str] = EXTENSIONS, *, with_aliases: bool = False
) -> list[Path]:
    """Every audio file below a folder, in a fixed order, without hidden files and folders.

    Links are followed. A file that a link gives a second name, as `latest -> v1` does, is listed
    once, under its own name, unless `with_aliases` asks for both.
    """
    if not folder.is_dir():
        raise BenchError(f"{folder} is not a folder" + ("" if folder.exists() else ": not found"))
    found = {
        path: real
        for path, real in _walk(folder.absolute(), [folder.resolve()])
        if path.suffix.lower() in extensions
    }
    if not found:
        raise BenchError(f"{folder} holds no audio files ({', '.join(sorted(extensions))})")
    return sorted(found if with_aliases else _without_aliases(found, folder), key=str)


def _walk(folder: Path, way_here: list[Path]) -> Iterator[tuple[Path, Path]]:
    """Each file's path, and where it really lies. A link back to a folder above is not followed."""
    for entry in os.scandir(folder):
        if entry.name.startswith("."):
            continue
        path = folder / entry.name
        real = Path(os.path.realpath(path)) if entry.is_symlink() else way_here[-1] / entry.name
        if not path.is_dir():
            yield path, real
        elif not any(above.is_relative_to(real) for above in way_here):
            yield from _walk(path, [*way_here, real])


def _without_aliases(found: dict[Path, Path], folder: Path) -> list[Path]:
    """Links to one file outside the folder are aliases only if they have the same name.

    A store such as git-annex keeps any two files of equal content as one.
    """
    root, real_root = folder.absolute(), folder.resolve()
    own = {r: p for p, r in found.items() if real_root / p.relative_to(root) == r}
    linked = {(r, p.name): p for p, r in sorted(found.items(), reverse=True) if r not in own}
    return [*own.values(), *linked.values()]


def relative_name(path: Path, root: Path) -> str:
    """What a file below a folder is called in the results."""
    return path.relative_to(root.absolute()).with_suffix("").as_posix()


def read(
    path: Path, start: int = 0, stop: int | None = None, **layout: Any
) -> tuple[NDArray[np.float32], int]:
    """Samples x channels on the +-1 scale, and the sample rate."""
    if not path.is_file():
        raise BenchError(f"{path}: no such file")
    try:
        with soundfile.SoundFile(path, **layout) as file:
            count = (file.frames if stop is None else stop) - start
            if count > MAX_DURATION_S * file.samplerate:
                raise BenchError(f"{path} is over the limit of {MAX_DURATION_S // 3600} hours")
            if start:
                file.seek(start)
            samples, rate = file.read(count, "float32", always_2d=True), file.samplerate
    except soundfile.LibsndfileError as error:
        raise BenchError(f"{path} cannot be read as audio: {error.error_string}") from error
    if not samples.size:
        raise BenchError(f"{path} holds no samples")
    if not np.isfinite(samples).all():
        raise BenchError(f"{path} holds samples that are not finite")
    return samples, rate


@dataclass(frozen=True)
class Header:
    sample_rate: int
    channels: int
    frames: int


def read_header(path: Path) -> Header:
    try:
        info = soundfile.info(path)
    except soundfile.LibsndfileError as error:
        raise BenchError(f"{path} cannot be read as audio: {error.error_string}") from error
    return Header(info.samplerate, info.channels, info.frames)


def write_float(path: Path, audio: Audio, sample_rate: int, comment: str = "") -> None:
    """Write a 32-bit float WAV, which neither clips nor rounds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with soundfile.SoundFile(path, "w", sample_rate, 1, "FLOAT", format="WAV") as file:
        if comment:
            file.comment = comment
        file.write(audio)


def resample(audio: Audio, from_rate: int, to_rate: int) -> Audio:
    if from_rate == to_rate:
        return audio
    return librosa.resample(audio, orig_sr=from_rate, target_sr=to_rate)


def working_rate(sample_rate: int) -> int:
    """The rate at which audio is denoised and scored: PESQ knows only 8 and 16 kHz."""
    return 16000 if sample_rate >= 16000 else 8000


def pieces(audio: Audio, sample_rate: int, longest_s: int) -> list[slice]:
    """Stretches of at most `longest_s` that hold speech, cut at the quietest tenth of a second."""
    step, longest = sample_rate // 10, longest_s * 10
    energy = np.add.reduceat(np.square(audio), np.arange(0, len(audio), step))
    cuts = [0]
    while len(energy) - cuts[-1] > longest:
        first, last = cuts[-1] + longest // 2, min(cuts[-1] + longest - 1, len(energy) - 50)
        cuts.append(first + int(energy[first:last].argmin()))
    edges = [None, *(cut * step + step // 2 for cut in cuts[1:]), None]
    # Heard by itself, a long pause's hiss would be taken for speech.
    speech = np.maximum.reduceat(energy, cuts) > 1e-3 * energy.max()
    return [slice(edges[index], edges[index + 1]) for index in np.flatnonzero(speech)]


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
        return chosen.mean(axis=1), rate

    @cached_property
    def _identity(self) -> tuple[str, int, int]:
        audio, rate = self.decode()
        if not (audio.any() or self.may_be_silent):
            raise BenchError(f"{self} is silent")
        return fingerprint(audio, rate), rate, len(audio)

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

    def read(self, sample_rate: int) -> Audio:
        audio, rate = self.decode()
        # Results are cached under the digest, so they must come from the audio that it names.
        if "_identity" in vars(self) and fingerprint(audio, rate) != self.digest:
            raise BenchError(f"{self.path} changed during the run")
        return resample(audio, rate, sample_rate)
