"""Recordings that the user holds as arrays, and the checks on them."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from bench.audio import MAX_DURATION_S, resample
from bench.corpus.manifest import Mixture, Utterance
from bench.corpus.ready_made import ReadyMade
from bench.corpus.text import words_of
from bench.errors import BenchError, refuse
from bench.fingerprint import fingerprint
from denoisers.base import Audio

LOWEST_RATE, HIGHEST_RATE = 4000, 384_000
#: Mixtures may pass full scale, but only samples on an integer scale come this far.
HIGHEST_PEAK = 100


@dataclass(frozen=True, eq=False)
class InMemory:
    """Samples that lie in no file. `name` is such as noisy[3]."""

    name: str
    samples: Audio
    sample_rate: int

    @cached_property
    def digest(self) -> str:
        return fingerprint(self.samples, self.sample_rate)

    @property
    def duration_s(self) -> float:
        return len(self.samples) / self.sample_rate

    def __str__(self) -> str:
        return self.name

    def read_against(self, reference: Audio, sample_rate: int) -> Audio:
        return self.read(sample_rate)

    def read(self, sample_rate: int) -> Audio:
        return resample(self.samples.copy(), self.sample_rate, sample_rate)


def mixtures_of(
    noisy: Any, clean: Any, sample_rate: Any, transcripts: Any = None, speakers: Any = None
) -> list[Mixture]:
    """A mixture for each noisy array, named by its place in the list. The rest may be None."""
    rate = _checked_rate(sample_rate)
    inputs = _signals("noisy", noisy, rate)
    references = inputs if clean is None else _signals("clean", clean, rate)
    _check_count("clean", references, len(inputs))
    words = _transcripts(transcripts, len(inputs))
    names = [""] * len(inputs) if speakers is None else _listed("speakers", speakers)
    _check_count("speakers", names, len(inputs))

    mixtures = []
    for index, audio in enumerate(inputs):
        utterance = Utterance(
            str(index),
            str(names[index]),
            "test",
            references[index],
            words[index],
            is_clean=clean is not None,
        )
        heard = audio if clean is None else ReadyMade(audio, references[index])
        mixtures.append(Mixture(utterance, "", None, heard))
    return mixtures


def _checked_rate(sample_rate: Any) -> int:
    if sample_rate is None:
        raise BenchError("arrays need their rate: add sample_rate=16000, or whatever it is")
    is_number = isinstance(sample_rate, Real)
    if not is_number or not LOWEST_RATE <= sample_rate <= HIGHEST_RATE or sample_rate % 1:
        raise BenchError(
            f"sample_rate must be a whole number of Hz from {LOWEST_RATE} to {HIGHEST_RATE}, "
            f"not {sample_rate!r}"
        )
    return int(sample_rate)


def _listed(name: str, items: Any) -> list[Any]:
    """One entry for each recording. A single text stands for a list of one."""
    if isinstance(items, str | Path):
        return [items]
    if isinstance(items, Mapping | Set) or not isinstance(items, Iterable):
        kind = type(items).__name__
        raise BenchError(f"{name} must be a list with an entry for each recording, not a {kind}")
    return list(items)


def _check_count(name: str, items: list[Any], count: int) -> None:
    if len(items) != count:
        raise BenchError(f"noisy has {count} recordings, but {name} has {len(items)}")


def _transcripts(transcripts: Any, count: int) -> list[tuple[str, ...] | None]:
    texts = [None] * count if transcripts is None else _listed("transcripts", transcripts)
    _check_count("transcripts", texts, count)
    for index, text in enumerate(texts):
        if not isinstance(text, str | None):
            raise BenchError(f"transcripts[{index}] must be text, not a {type(text).__name__}")
    return [words_of(text or "") for text in texts]


def _signals(name: str, recordings: Any, rate: int) -> list[InMemory]:
    signals, problems = [], []
    for index, recording in enumerate(_recordings(name, recordings)):
        try:
            signals.append(InMemory(f"{name}[{index}]", _samples(recording, rate), rate))
        except BenchError as error:
            problems.append(f"{name}[{index}] {error}")
    refuse(problems, most=5)
    return signals


def _recordings(name: str, recordings: Any) -> list[Any]:
    """The entries of a list. An array is one recording, or a batch with a recording in each row."""
    shape = tuple(getattr(recordings, "shape", ()))
    if len(shape) == 2 and 2 in shape:
        raise BenchError(
            f"{name} has shape {shape}, which may be one stereo recording or two recordings: "
            "pass a list of one-dimensional arrays"
        )
    is_column = len(shape) == 2 and shape[1] == 1
    listed = [recordings] if is_column else _listed(name, recordings)
    if not listed:
        raise BenchError(f"{name} holds no recordings")
    is_one_recording = isinstance(listed[0], Real) or getattr(listed[0], "ndim", None) == 0
    return [recordings] if is_one_recording else listed


def _samples(recording: Any, rate: int) -> Audio:
    """One-dimensional float32. An error's text goes on from the recording's name."""
    if isinstance(recording, str | Path):
        raise BenchError("is text, not an array: for files, use bench.score or corpus=pairs")
    if isinstance(recording, tuple) and len(recording) == 2:
        raise BenchError("is a pair, as soundfile.read returns: give its samples alone")
    try:
        samples = np.asarray(recording)
    except (ValueError, TypeError, RuntimeError) as error:  # Tensors raise any of these.
        raise BenchError(f"cannot be made an array of samples: {error}") from error
    if samples.dtype.kind in "iu":
        raise BenchError(
            f"holds {samples.dtype} values, not floats on the ±1 scale: "
            "divide 16-bit samples by 32768"
        )
    if samples.dtype.kind != "f":
        raise BenchError(f"must be an array of floats, not of {samples.dtype} values")
    if samples.squeeze().ndim != 1 or not samples.size:
        raise BenchError(f"has shape {samples.shape}, which is not one channel of audio")
    if samples.size > MAX_DURATION_S * rate:
        raise BenchError(f"is over the limit of {MAX_DURATION_S // 3600} hours")
    with np.errstate(over="ignore"):
        audio = samples.ravel().astype(np.float32)
    if not np.isfinite(audio).all():
        raise BenchError("holds NaN or infinity")
    if (peak := np.abs(audio).max()) > HIGHEST_PEAK:
        raise BenchError(
            f"reaches {peak:.0f}, far off the ±1 scale: divide 16-bit samples by 32768"
        )
    if not audio.any():
        raise BenchError("is silent")
    return audio
