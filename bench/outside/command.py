"""Any program that reads one audio file and writes another."""

import os
import shlex
import shutil
import signal
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal

import numpy as np
import soundfile

from bench.audio import Clip, resample
from bench.errors import BenchError, ScoreError
from bench.outside import programs
from denoisers.base import Audio, Denoiser, Enhancer, Training, require


@dataclass(frozen=True)
class Command(Denoiser):
    """`command` is split into words as a shell would split it, but no shell ever runs."""

    loose_length: ClassVar[bool] = True
    runs_a_program: ClassVar[bool] = True
    command: str
    timeout_s: float = 60.0
    format: Literal["pcm16", "float"] = "pcm16"

    def __post_init__(self) -> None:
        require(self, "timeout_s", 0.01)
        if "{input}" not in self.command or "{output}" not in self.command:
            raise BenchError("denoiser.command needs both {input} and {output}")
        if not shutil.which(self._words[0]):
            raise BenchError(f"{self._words[0]} is not a program that can be run")

    @property
    def _words(self) -> list[str]:
        return shlex.split(self.command)

    @property
    def files(self) -> list[Path]:
        """The program and the files that its command names. They join the cache key."""
        names = [shutil.which(self._words[0]) or "", *(w.split("=")[-1] for w in self._words[1:])]
        return [Path(name) for name in names if os.path.isfile(name)]  # noqa: PTH113 (never raises)

    def fit(self, training: Training) -> Enhancer:
        return lambda noisy: self._enhance(noisy, training.sample_rate)

    def _enhance(self, noisy: Audio, sample_rate: int) -> Audio:
        # Mixtures may pass full scale, which 16 bits would clip.
        headroom = max(float(np.abs(noisy).max()) / 0.99, 1.0)
        subtype = {"pcm16": "PCM_16", "float": "FLOAT"}[self.format]
        with tempfile.TemporaryDirectory() as folder:
            source, target = Path(folder, "input.wav"), Path(folder, "output.wav")
            soundfile.write(source, noisy / headroom, sample_rate, subtype)
            self._run(
                [
                    w.replace("{input}", str(source)).replace("{output}", str(target))
                    for w in self._words
                ]
            )
            try:
                output, rate = Clip(target).decode()
            except BenchError as error:
                raise ScoreError(str(error).replace(str(target), "{output}")) from error
        return headroom * resample(output, rate, sample_rate)

    def _run(self, words: list[str]) -> None:
        with tempfile.TemporaryFile("w+", errors="replace") as log:
            process = subprocess.Popen(
                words, stdin=subprocess.DEVNULL, stdout=log, stderr=log, process_group=0
            )
            programs.running.add(process.pid)
            try:
                status = process.wait(self.timeout_s)
            except subprocess.TimeoutExpired as error:
                os.killpg(process.pid, signal.SIGKILL)  # with any programs that it started
                process.wait()
                raise ScoreError(f"no result within timeout_s={self.timeout_s:g}") from error
            finally:
                programs.running.discard(process.pid)
            log.seek(0)
            if status:
                raise ScoreError(f"exit status {status}: {log.read()[-300:]}")
