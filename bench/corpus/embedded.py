"""The synthetic digit strings that ship with the package."""

import csv
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from bench.audio import Clip
from bench.corpus.manifest import Corpus, Manifest, Utterance
from bench.corpus.strings import Joined
from bench.fingerprint import fingerprint
from denoisers.base import Audio

FOLDER = Path(__file__).parent / "data"
#: Each of so many noises has test strings of its own.
SUBSETS = 4


@cache
def _whole(path: Path) -> tuple[Audio, int]:
    return Clip(path).decode()


class Packed(Clip):
    """One of the many strings in a voice's file. To decode all at once is quicker than to seek."""

    def decode(self) -> tuple[Audio, int]:
        audio, rate = _whole(self.path)
        return audio[self.start : self.stop].copy(), rate


@dataclass(frozen=True)
class Embedded(Corpus):
    def load(self) -> Manifest:
        utterances = []
        for row in csv.DictReader((FOLDER / "index.csv").read_text("utf-8").splitlines()):
            audio = Joined((Packed(FOLDER / row["file"], int(row["start"]), int(row["stop"])),))
            words = tuple(row["words"].split())
            utterances.append(Utterance(row["name"], row["speaker"], row["split"], audio, words))
        others = [each for each in utterances if each.split != "test"]
        tested = _in_subsets([each for each in utterances if each.split == "test"])
        return Manifest((*others, *tested), synthetic=True)


def _in_subsets(utterances: list[Utterance]) -> list[Utterance]:
    """Each voice's strings are dealt out in turn.

    Each subset starts with another voice, so that even a small `limit` meets many.
    """
    voices = sorted({each.speaker for each in utterances}, key=fingerprint)
    dealt, places = Counter[str](), {}
    for each in utterances:
        subset = dealt[each.speaker] % SUBSETS
        first_voice = subset * len(voices) // SUBSETS
        turn = (voices.index(each.speaker) - first_voice) % len(voices)
        places[replace(each, subset=str(subset))] = subset, turn
        dealt[each.speaker] += 1
    return sorted(places, key=lambda each: places[each])
