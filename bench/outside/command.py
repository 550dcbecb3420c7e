"""Any program that reads one audio file and writes another."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from bench.audio import Clip, resample
from bench.errors import BenchError, ScoreError
from bench.programs import Format, Program, write_input
from denoisers.base import Audio, Denoiser, Enhancer, Training, require


@dataclass(frozen=True)
class Command(Denoiser):
    loose_length: ClassVar[bool] = True
    runs_a_program: ClassVar[bool] = True
    command: str
    timeout_s: float = 60.0
    format: Format = "pcm16"

    def __post_init__(self) -> None:
        require(self, "timeout_s", 0.01)
        if "{input}" not in self.command or "{output}" not in self.command:
            raise BenchError("denoiser.command needs both {input} and {output}")
        Program(self.command).validate()

    @property
    def files(self) -> list[Path]:
        return Program(self.command).files

    def fit(self, training: Training) -> Enhancer:
        return lambda noisy: self._enhance(noisy, training.sample_rate)

    def _enhance(self, noisy: Audio, sample_rate: int) -> Audio:
        with tempfile.TemporaryDirectory() as folder:
            source, target = Path(folder, "input.wav"), Path(folder, "output.wav")
            headroom = write_input(source, noisy, sample_rate, self.format)
            Program(self.command).run(source, target, self.timeout_s)
            try:
                output, rate = Clip(target).decode()
            except BenchError as error:
                raise ScoreError(str(error).replace(str(target), "{output}")) from error
        return headroom * resample(output, rate, sample_rate)
