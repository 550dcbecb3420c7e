"""Audio that was processed elsewhere, from what `python -m bench mix` wrote."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from bench.audio import Clip, audio_files
from bench.corpus.manifest import Mixture
from bench.errors import BenchError, ScoreError, refuse
from bench.fingerprint import file_digest
from bench.systems import Lookup
from bench.systems.checks import read_output
from denoisers.base import Audio

TAG_LENGTH = 12


def file_stem(mixture: Mixture) -> str:
    """A name that ends in a hash of the audio, so that output made from other mixtures is never
    taken for this one's."""
    condition = mixture.name.partition("/")[0]
    return f"{mixture.utterance.name}_{condition}_{mixture.digest[:TAG_LENGTH]}".replace("/", "_")


@dataclass(frozen=True)
class Folder(Lookup):
    """Files are found by the hash in their names, in any format and anywhere below `root`."""

    reads_files: ClassVar[bool] = True

    root: Path

    @cached_property
    def _files(self) -> dict[str, list[Path]]:
        files = defaultdict(list)
        for path in audio_files(self.root):
            for tag in set(re.findall(rf"_([0-9a-f]{{{TAG_LENGTH}}})", path.stem.lower())):
                files[tag].append(path)
        return files

    def _find(self, mixture: Mixture) -> list[Path]:
        return self._files.get(mixture.digest[:TAG_LENGTH], [])

    def check(self, mixtures: list[Mixture]) -> None:
        found = [self._find(mixture) for mixture in mixtures]
        if not any(found):
            raise BenchError(
                f"{self.root} has no file for this run's mixtures, such as "
                f"{file_stem(mixtures[0])}.wav. Keep the names that `mix` gave, and use the same "
                "corpus, noise, snrs_db and seed here as there"
            )
        refuse([f"{p[0]} and {p[1]} are for the same mixture" for p in found if len(p) > 1])

    def identity(self, mixture: Mixture) -> str:
        return "".join(map(file_digest, self._find(mixture)))

    def output(self, mixture: Mixture, noisy: Audio, sample_rate: int) -> Audio:
        if not (paths := self._find(mixture)):
            raise ScoreError(f"no file named like {file_stem(mixture)}")
        return read_output(Clip(paths[0]), noisy, sample_rate)
