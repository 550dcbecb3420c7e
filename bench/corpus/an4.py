"""The strings of connected digits in CMU's AN4: 1181 words from 84 speakers."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bench.audio import Clip
from bench.corpus.download import Downloadable
from bench.corpus.fsdd import DIGITS
from bench.corpus.manifest import Corpus, Manifest, Utterance
from bench.corpus.naming import named_files
from bench.corpus.text import read_texts
from bench.errors import BenchError, refuse
from bench.fingerprint import fingerprint
from denoisers.base import require

_PATH = r"([a-z]+\d+-[mf][a-z\d]+-b)"
_VOCABULARY = {*DIGITS, "oh"}


@dataclass(frozen=True)
class An4(Downloadable, Corpus):
    """`dev_speakers` develop and the others test. There is no training split, so use `folds`."""

    dev_speakers: int = 12

    def __post_init__(self) -> None:
        require(self, "dev_speakers", 0)

    def load(self) -> Manifest:
        strings = _strings(self.locate("corpus"))
        speakers = sorted({_speaker(name) for name in strings}, key=fingerprint)
        dev = speakers[: self.dev_speakers]
        utterances = [
            Utterance(name, _speaker(name), "dev" if _speaker(name) in dev else "test", *string)
            for name, string in strings.items()
        ]
        # By name, a small `limit` would take the women alone.
        return Manifest(tuple(sorted(utterances, key=lambda each: speakers.index(each.speaker))))

    def content_hash(self, folder: Path) -> str:
        hashed = hashlib.sha256()
        for name, (clip, words) in _strings(folder).items():
            hashed.update(f"{name} {' '.join(words)}\n".encode())
            hashed.update(np.round(clip.decode()[0] * 32768).astype("<i2").tobytes())
        return hashed.hexdigest()


def _speaker(name: str) -> str:
    return name.split("-")[1]


def _strings(root: Path) -> dict[str, tuple[Clip, tuple[str, ...]]]:
    """The utterances that are digits alone, by name. The others need not be there."""
    files = named_files(root, _PATH, "wav/an4_clstk/fash/cen7-fash-b.wav")
    texts = read_texts(sorted(root.rglob("an4_*.transcription")))
    if not texts:
        raise BenchError(f"{root} holds no transcripts, such as etc/an4_train.transcription")
    digits = {}
    for text in texts.values():
        for said, name in re.findall(r"^(.*)\((\S+)\)\s*$", text.lower(), re.MULTILINE):
            words = tuple(word for word in said.split() if word not in ("<s>", "</s>"))
            if words and set(words) <= _VOCABULARY:
                digits[name] = words
    refuse([f"{root} has no audio for {name}" for name in digits if (name,) not in files], most=5)
    return {name: (Clip(files[name,]), digits[name]) for name in sorted(digits)}
