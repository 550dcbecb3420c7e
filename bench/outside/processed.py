"""Files that were processed elsewhere and come with their clean references, as `score` takes."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from bench.audio import Clip
from bench.corpus.file_pairing import match, speaker_of
from bench.corpus.manifest import Mixture, Utterance
from bench.systems import Lookup, System
from bench.systems.checks import read_output
from denoisers.base import Audio


@dataclass(frozen=True)
class ProcessedFile(Mixture):
    """The noisy input is not known, so `audio` is the reference, and the file is aligned to it."""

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
        return read_output(Clip(mixture.path), sample_rate)


PROCESSED = System("processed", {"name": "processed", "_target_": f"{__name__}.Processed"})


def processed_files(clean: Path, processed: Path) -> list[Mixture]:
    """A mixture for each processed file, named after it."""
    pairs = match(clean, processed)
    references = {path: Clip(path) for path, _ in pairs.values()}
    mixtures: list[Mixture] = []
    for name, (clean_path, path) in pairs.items():
        speaker = speaker_of(clean_path, clean)
        utterance = Utterance(name, speaker, "test", references[clean_path])
        mixtures.append(ProcessedFile(utterance, "", None, utterance.audio, path))
    return mixtures
