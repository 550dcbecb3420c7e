"""Reading, writing, resampling and cutting audio."""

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


def audio_files(folder: Path, extensions: set[str] = EXTENSIONS) -> list[Path]:
    """Every audio file below a folder, in a fixed order, without hidden files and folders."""
    if not folder.is_dir():
        raise BenchError(f"{folder} is not a folder" + ("" if folder.exists() else ": not found"))
    import glob  # unlike Path.rglob, it follows links and leaves out hidden names

    names = sorted(glob.iglob("**/*", root_dir=folder, recursive=True))  # noqa: PTH207
    paths = [folder.absolute() / name for name in names if Path(name).suffix.lower() in extensions]
    files = [path for path in paths if not path.is_dir()]
    if not files:
        raise BenchError(f"{folder} holds no audio files ({', '.join(sorted(extensions))})")
    return files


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


def write_float(path: Path, audio: Audio, sample_rate: int) -> None:
    """Write a 32-bit float WAV, which neither clips nor rounds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, audio, sample_rate, subtype="FLOAT", format="WAV")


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
    """An audio file, or samples start..stop of it, with its channels averaged."""

    path: Path
    start: int = 0
    stop: int | None = None

    def decode(self) -> tuple[Audio, int]:
        samples, rate = read(self.path, self.start, self.stop)
        return samples.mean(axis=1), rate

    @cached_property
    def _identity(self) -> tuple[str, int]:
        audio, rate = self.decode()
        if not audio.any():
            raise BenchError(f"{self.path} is silent")
        return fingerprint(audio, rate), rate

    @property
    def digest(self) -> str:
        return self._identity[0]

    @property
    def sample_rate(self) -> int:
        return self._identity[1]

    def read(self, sample_rate: int) -> Audio:
        audio, rate = self.decode()
        # Results are cached under the digest, so they must come from the audio that it names.
        if "_identity" in vars(self) and fingerprint(audio, rate) != self.digest:
            raise BenchError(f"{self.path} changed during the run")
        return resample(audio, rate, sample_rate)
