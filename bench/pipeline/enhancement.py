"""What `enhance` does with one file, in memory that does not grow with its length.

A long file is decoded into a scratch file, from which its sections are denoised in any order and in
any process. They are joined only when all are done, since the highest peak sets the level of all.
"""

import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from bench.audio.reading import finite_blocks, opened
from bench.audio.writing import Encoding, write
from bench.errors import BenchError, ScoreError
from bench.fingerprint import fingerprint
from bench.pipeline.channels import enhance_channels
from bench.pipeline.failures import Failure, attempt
from bench.pipeline.fitting import Model
from bench.pipeline.workers import Call
from denoisers.sections import LONGEST_WHOLE_S, Section, faded, grid_s, sections
from denoisers.stft import Framed
from recognizer.audio_files import Samples

_HIGHEST_PEAK = 0.99
#: From calls, by their numbers, to their results.
RunCalls = Callable[[Mapping[int, Call]], Mapping[int, Any]]


def _one_by_one(calls: Mapping[int, Call]) -> dict[int, Any]:
    return {number: call() for number, call in calls.items()}


@dataclass(frozen=True)
class FileJob:
    source: Path
    target: Path
    encoding: Encoding
    model: Model

    def run(self, run_calls: RunCalls | None = None) -> float:
        """Write `target`. Returns the dB by which it had to be lowered so as not to clip.

        With `run_calls`, the denoiser is never called in this process.
        """
        rate = self.encoding.sample_rate
        with opened(self.source) as file:
            blocks = finite_blocks(file)
            first = _at_least(blocks, LONGEST_WHOLE_S * rate + 1)
            if run_calls or sum(map(len, first)) > LONGEST_WHOLE_S * rate:
                with self._scratch() as folder:
                    length = _spill(chain(_draining(first), blocks), folder / "input")
                    return self._run_in_sections(folder, length, run_calls or _one_by_one)
        samples = np.concatenate(list(_draining(first)))
        output = enhance_channels(samples, rate, self.model, slice(0, len(samples)))
        return self._write([output], len(output), _peak(output))

    def _run_in_sections(self, folder: Path, length: int, run_calls: RunCalls) -> float:
        rate, denoiser = self.encoding.sample_rate, self.model.system.denoiser
        model_rate = self.model.training.sample_rate
        shift = denoiser.stft(model_rate).shift if isinstance(denoiser, Framed) else 1
        parts = sections(length, rate, grid_s(shift, model_rate))
        calls = {
            n: partial(attempt, self._denoise, folder, n, part) for n, part in enumerate(parts)
        }
        peaks = run_calls(calls)
        for number, result in peaks.items():
            if isinstance(result, Failure):
                raise ScoreError(f"from {parts[number].kept.start // rate} s on: {result.reason}")
        (folder / "input").unlink()
        outputs = (_take(folder / str(number), self.encoding.channels) for number in calls)
        return self._write(faded(outputs, rate), length, max(peaks.values()))

    def _denoise(self, folder: Path, number: int, section: Section) -> float:
        """Save a section's output, and return its peak."""
        rate, channels, heard = self.encoding.sample_rate, self.encoding.channels, section.heard
        start = max(heard.start - rate, 0)
        count, offset = (heard.stop + rate - start) * channels, 4 * start * channels
        samples = np.fromfile(folder / "input", np.float32, count, offset=offset)
        within = slice(heard.start - start, heard.stop - start)
        output = enhance_channels(samples.reshape(-1, channels), rate, self.model, within)
        _spill([output[section.kept_of_heard]], folder / str(number))
        return _peak(output[section.kept_of_heard])

    def _write(self, blocks: Iterable[Samples], length: int, peak: float) -> float:
        gain = 1.0 if peak <= 1 or self.encoding.can_pass_full_scale else _HIGHEST_PEAK / peak
        write(self.target, self.encoding, (gain * block for block in blocks), length)
        return float(-20 * np.log10(gain))

    @contextmanager
    def _scratch(self) -> Iterator[Path]:
        """A hidden folder beside the target. The same job clears what a killed one has left."""
        folder = self.target.with_name(f".denoise-bench-{fingerprint(self.target.name)[:8]}")
        try:
            folder.mkdir(parents=True, exist_ok=True)
            yield folder
        except OSError as error:
            raise BenchError(f"cannot write {self.target}: {error.strerror}") from error
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def _at_least(blocks: Iterator[Samples], length: int) -> list[Samples]:
    """The next blocks, until they hold so many samples or there are no more."""
    taken = []
    for block in blocks:
        taken.append(block)
        if (length := length - len(block)) <= 0:
            break
    return taken


def _draining(blocks: list[Samples]) -> Iterator[Samples]:
    while blocks:
        yield blocks.pop(0)


def _spill(blocks: Iterable[Samples], path: Path) -> int:
    """Write raw samples, and return how many."""
    length = 0
    with path.open("wb") as file:
        for block in blocks:
            file.write(np.ascontiguousarray(block).data)
            length += len(block)
    return length


def _take(path: Path, channels: int) -> Samples:
    samples = np.fromfile(path, np.float32).reshape(-1, channels)
    path.unlink()
    return samples


def _peak(samples: Samples) -> float:
    return float(max(samples.max(), -samples.min()))
