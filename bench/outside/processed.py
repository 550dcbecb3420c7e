"""Files that were processed elsewhere, as `score` takes them: with clean references or without."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from bench.audio import Clip
from bench.corpus.file_pairing import match, speaker_of
from bench.corpus.manifest import Mixture, Utterance
from bench.corpus.pairs import recordings_in
from bench.systems import Lookup, System
from bench.systems.checks import read_output
from denoisers.base import Audio


@dataclass(frozen=True)
class ProcessedFile(Mixture):
    """The noisy input is not known, so `audio` is the reference, or else the file itself."""

    path: Path

    @cached_property
    def digest(self) -> str:
        return self.audio.digest


class Processed(Lookup):
    reads_files: ClassVar[bool] = True

    def identity(self, mixture: Mixture) -> None:
        """To hash a file costs about as much as to read it, so each run reads it again."""

    def output(self, mixture: Mixture, noisy: Audio, sample_rate: int) -> Audio:
        assert isinstance(mixture, ProcessedFile)
        return read_output(Clip(mixture.path), noisy, sample_rate)


PROCESSED = System("processed", {"name": "processed", "_target_": f"{__name__}.Processed"})


def processed_files(clean: Path | None, processed: Path) -> list[ProcessedFile]:
    """A mixture for each processed file, named after it."""
    return _alone(processed) if clean is None else _paired(clean, processed)


def _alone(processed: Path) -> list[ProcessedFile]:
    files = []
    for each in recordings_in(processed):
        assert isinstance(each.audio, Clip)
        files.append(
            ProcessedFile(replace(each, is_clean=False), "", None, each.audio, each.audio.path)
        )
    return files


def _paired(clean: Path, processed: Path) -> list[ProcessedFile]:
    pairs = match(clean, processed)
    references = {path: Clip(path) for path, _ in pairs.values()}
    files = []
    for name, (clean_path, path) in pairs.items():
        speaker = speaker_of(clean_path, clean)
        utterance = Utterance(name, speaker, "test", references[clean_path])
        files.append(ProcessedFile(utterance, "", None, utterance.audio, path))
    return files
