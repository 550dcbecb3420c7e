"""The user's own recognizer: a Python function, or a program."""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from bench.audio import resample
from bench.cache import Cache
from bench.cache.sources import is_code
from bench.corpus.manifest import Recordings
from bench.errors import BenchError, ScoreError
from bench.programs import Format, Program, write_input
from bench.recognizers import Recognizer, Transcribe
from bench.settings import check_signature, locate
from denoisers.base import Audio, require


@dataclass(frozen=True, kw_only=True)
class _Outside(Recognizer):
    """With `sample_rate`, the audio is resampled to it."""

    ignores_level: ClassVar[bool] = True
    keys_without_effect: ClassVar[tuple[str, ...]] = ("language", "timeout_s")

    language: str = "en"
    sample_rate: int | None = None
    device: str = "cpu"

    def __post_init__(self) -> None:
        if self.sample_rate is not None:
            require(self, "sample_rate", 4000, 384_000)

    def _at_own_rate(self, audio: Audio, sample_rate: int) -> tuple[Audio, int]:
        rate = self.sample_rate or sample_rate
        return resample(audio, sample_rate, rate), rate


@dataclass(frozen=True, kw_only=True)
class Function(_Outside):
    """`hear(audio, sample_rate)` returns text, and gets `options` as keyword arguments."""

    target: str
    options: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        super().__post_init__()
        # Its module may load a model, so only the processes that call it import it.
        if not is_code(self.target):
            raise BenchError(f"cannot load {self.target}: there is no such module")

    def fit(self, training: Recordings, cache: Cache) -> Transcribe:
        hear = locate(self.target, "recognizer.target")
        check_signature(hear, self.target, self.options, first="audio")
        return lambda audio: hear(*self._at_own_rate(audio, training.sample_rate), **self.options)


@dataclass(frozen=True, kw_only=True)
class Command(_Outside):
    """A program that reads {input}, and prints its text or writes it to {output}."""

    runs_a_program: ClassVar[bool] = True

    command: str
    timeout_s: float = 300.0
    format: Format = "pcm16"

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self, "timeout_s", 0.01)
        if "{input}" not in self.command:
            raise BenchError("recognizer.command needs {input}, which stands for a WAV file")
        Program(self.command).validate()

    @property
    def files(self) -> list[Path]:
        return Program(self.command).files

    def fit(self, training: Recordings, cache: Cache) -> Transcribe:
        return lambda audio: self._hear(*self._at_own_rate(audio, training.sample_rate))

    def _hear(self, audio: Audio, sample_rate: int) -> str:
        with tempfile.TemporaryDirectory() as folder:
            source, target = Path(folder, "input.wav"), Path(folder, "output.txt")
            write_input(source, audio, sample_rate, self.format)
            printed = Program(self.command).run(source, target, self.timeout_s)
            if "{output}" not in self.command:
                return printed
            if not target.is_file():
                raise ScoreError("the program wrote no {output}")
            return target.read_text("utf-8-sig")
