"""The Free Spoken Digit Dataset, with its single digits joined into strings."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from bench.audio import Clip
from bench.corpus.download import Downloadable
from bench.corpus.manifest import Corpus, Manifest, Utterance
from bench.corpus.naming import named_files
from bench.corpus.strings import Joined
from bench.fingerprint import seeded
from denoisers.base import require

DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
#: Fewer digits than this can be too little speech for STOI.
DIGITS_PER_STRING = 4
#: Each training recording is heard in so many strings, and so in as many rooms.
TRAINING_REPEATS = 2


@dataclass(frozen=True)
class Fsdd(Downloadable, Corpus):
    """Takes 0-4 are the official test set, 5-9 serve for development, and the rest train.

    Each development and test recording is used in `repeats` strings.
    """

    repeats: int = 1

    def __post_init__(self) -> None:
        require(self, "repeats", 1, 100)

    def load(self) -> Manifest:
        root = self.locate("corpus")
        files = named_files(root, r"(\d)_([^/]+)_(\d+)", "7_jackson_32.wav")
        takes = defaultdict(list)
        for (digit, speaker, take), path in files.items():
            split = "test" if int(take) < 5 else "dev" if int(take) < 10 else "train"
            takes[speaker, split].append((int(digit), int(take), Clip(path)))

        utterances = []
        for (speaker, split), found in sorted(takes.items()):
            found.sort(key=lambda take: take[:2])
            rng, count = seeded(speaker, split), max(len(found) // DIGITS_PER_STRING, 1)
            strings = [
                string
                for _ in range(TRAINING_REPEATS if split == "train" else self.repeats)
                for string in np.array_split(rng.permutation(len(found)), count)
            ]
            for number, string in enumerate(strings):
                audio = Joined(tuple(found[index][2] for index in string))
                words = tuple(DIGITS[found[index][0]] for index in string)
                name = f"{speaker}_{split}{number:03}"
                utterances.append(Utterance(name, speaker, split, audio, words))
        return Manifest(tuple(utterances))
