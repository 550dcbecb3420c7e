"""Running a program of the user's on an audio file, as a denoiser or as a recognizer."""

import os
import shlex
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from bench.errors import BenchError, ScoreError

if TYPE_CHECKING:
    from denoisers.base import Audio

Format = Literal["pcm16", "float"]

#: The process groups of the programs that this process waits for.
_running: set[int] = set()


@dataclass(frozen=True)
class Program:
    """`command` is split into words as a shell would split it, but no shell ever runs."""

    command: str

    @property
    def _words(self) -> list[str]:
        return shlex.split(self.command)

    def validate(self) -> None:
        if not shutil.which(self._words[0]):
            raise BenchError(f"{self._words[0]} is not a program that can be run")

    @property
    def files(self) -> list[Path]:
        """The program and the files that its command names. They join the cache key."""
        names = [shutil.which(self._words[0]) or "", *(w.split("=")[-1] for w in self._words[1:])]
        return [Path(name) for name in names if os.path.isfile(name)]  # noqa: PTH113 (never raises)

    def run(self, source: Path, target: Path, timeout_s: float) -> str:
        """With these files for {input} and {output}. Returns its standard output."""
        words = [
            word.replace("{input}", str(source)).replace("{output}", str(target))
            for word in self._words
        ]
        with (
            tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as printed,
            tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log,
        ):
            process = subprocess.Popen(
                words, stdin=subprocess.DEVNULL, stdout=printed, stderr=log, process_group=0
            )
            status = _wait(process, timeout_s)
            printed.seek(0)
            log.seek(0)
            if status:
                raise ScoreError(f"exit status {status}: {(printed.read() + log.read())[-300:]}")
            return printed.read()


def _wait(process: subprocess.Popen[bytes], timeout_s: float) -> int:
    _running.add(process.pid)
    try:
        return process.wait(timeout_s)
    except subprocess.TimeoutExpired as error:
        raise ScoreError(f"no result within timeout_s={timeout_s:g}") from error
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)  # with any programs that it started
            process.wait()
        _running.discard(process.pid)


def end_all() -> None:
    """A worker ends its programs when its run ends."""
    for group in list(_running):
        with suppress(OSError):
            os.killpg(group, signal.SIGKILL)


def write_input(path: Path, audio: Audio, sample_rate: int, format: Format) -> float:
    """Write a WAV file. Returns the factor by which it was turned down so as not to clip."""
    from bench.audio.writing import Encoding, write  # Workers start before NumPy is imported.

    headroom = max(float(abs(audio).max()) / 0.99, 1.0)
    subtype = {"pcm16": "PCM_16", "float": "FLOAT"}[format]
    write(path, Encoding("WAV", subtype, sample_rate, 1), [audio[:, None] / headroom])
    return headroom
