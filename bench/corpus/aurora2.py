"""AURORA-2: connected digits with ready-made mixtures, in which each noise has its own strings."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from bench.audio import EXTENSIONS, Clip
from bench.corpus.fsdd import DIGITS
from bench.corpus.manifest import Corpus, Manifest, Mixture, Utterance
from bench.corpus.naming import named_files
from bench.errors import BenchError, refuse
from bench.fingerprint import fingerprint
from denoisers.base import Audio, require, rms

NOISES = {
    "A": ("subway", "babble", "car", "exhibition"),
    "B": ("restaurant", "street", "airport", "station"),
    "C": ("subway_mirs", "street_mirs"),
}
WORDS = dict(zip("z123456789o", (*DIGITS, "oh"), strict=True))
_PATH = r"(train|test[abc])/(clean[1-4]?|n[1-4]_snr-?\d+)/([mf][a-z]{2}_[1-9zo]+[ab])"


@dataclass(frozen=True)
class Headerless(Clip):
    """16-bit samples at 8 kHz."""

    byte_order: str = "big"

    def decode(self) -> tuple[Audio, int]:
        samples = np.fromfile(self.path, ">i2" if self.byte_order == "big" else "<i2")
        audio = (samples / 32768).astype(np.float32)
        # With its bytes swapped, speech is close to uniform noise, whose RMS is 0.58.
        if audio.any() and rms(audio) > 0.35:
            raise BenchError(f"{self.path} is not {self.byte_order}-endian: set corpus.byte_order")
        return audio, 8000


@dataclass(frozen=True)
class Aurora2(Corpus):
    """`dev_per_subset` strings of each of the four test subsets develop, and do not test."""

    root: Path
    sets: tuple[str, ...] = ("A",)
    dev_per_subset: int = 50
    byte_order: Literal["big", "little"] = "big"

    def __post_init__(self) -> None:
        require(self, "dev_per_subset", 0, 1000)
        if not self.sets or not all(name.upper() in NOISES for name in self.sets):
            raise BenchError("sets must be some of A, B and C, as in corpus.sets=[A,B]")

    def load(self) -> Manifest:
        folders: dict[tuple[str, str], dict[str, Clip]] = defaultdict(dict)
        files = named_files(self.root, _PATH, "TESTA/CLEAN1/MAH_139OA.08", {".08", *EXTENSIONS})
        for (part, folder, name), path in files.items():
            raw = Headerless(path, byte_order=self.byte_order)
            folders[part, folder][name.upper()] = raw if path.suffix == ".08" else Clip(path)

        train = folders.pop(("train", "clean"), {})
        utterances = {name: _utterance(name, "train", clip) for name, clip in train.items()}
        multi = [
            _utterance(name, "train", clip)
            for (part, _), clips in folders.items()
            for name, clip in clips.items()
            if part == "train"
        ]
        mixtures, problems = [], []
        for letter in sorted({name.upper() for name in self.sets}):
            part = f"test{letter.lower()}"
            # Sets A and B add their noises to the same strings; C filters them differently.
            prefix = "mirs/" if letter == "C" else ""
            for subset, noise in enumerate(NOISES[letter], 1):
                where, start = f"{self.root}: {part.upper()}", f"n{subset}_snr"
                clean = folders.get((part, f"clean{subset}"), {})
                levels = [name for each, name in folders if each == part and name.startswith(start)]
                if not clean or not levels:
                    problems.append(f"{where} needs CLEAN{subset} and {start.upper()}* folders")
                    continue
                dev = sorted(clean, key=fingerprint)[: self.dev_per_subset]
                for name, clip in clean.items():
                    split = "dev" if name in dev else "test"
                    utterance = _utterance(prefix + name, split, clip, f"{prefix}{subset}")
                    utterances.setdefault(utterance.name, utterance)
                for level in levels:
                    noisy, snr_db = folders[part, level], float(level.removeprefix(start))
                    problems += [
                        f"{where}: {name} is in only one of CLEAN{subset} and {level.upper()}"
                        for name in sorted(clean.keys() ^ noisy.keys())
                    ]
                    mixtures += [
                        Mixture(utterances[prefix + name], noise, snr_db, clip)
                        for name, clip in noisy.items()
                        if name in clean
                    ]
        refuse(problems)
        return Manifest(tuple(utterances.values()), tuple(mixtures), multi_condition=tuple(multi))


def _utterance(name: str, split: str, clip: Clip, subset: str = "") -> Utterance:
    """MAH_139OA is speaker MAH's take A of "one three nine oh"."""
    speaker, digits = name.rpartition("/")[2][:-1].split("_")
    return Utterance(name, speaker, split, clip, tuple(WORDS[d] for d in digits.lower()), subset)
