"""VoiceBank-DEMAND: read sentences, each with one ready-made mixture."""

import re
from dataclasses import dataclass

from bench.audio import Clip
from bench.corpus.download import Downloadable
from bench.corpus.manifest import Corpus, Manifest, Utterance
from bench.corpus.naming import named_files
from bench.corpus.pairs import paired
from bench.corpus.text import read_texts, words_of
from bench.errors import refuse

_PATH = r"(clean|noisy)_(train|test)set[^/]*/(p\d+_\d+)"
#: The lists of noises and SNRs, beside which lies a log_readme.txt; and those with the transcripts.
_LOG = r"log_(train|test)set"
_TEXTS = rf"{_LOG}|p\d+_"


@dataclass(frozen=True)
class VoiceBank(Downloadable, Corpus):
    """The corpus's own splits, less `dev_speakers` of the training set."""

    dev_speakers: tuple[str, ...] = ("p226", "p287")

    def load(self) -> Manifest:
        root = self.locate("corpus")
        files = named_files(root, _PATH, "clean_testset_wav/p232_001.wav")
        notes = {path.stem.lower(): path for path in sorted(root.rglob("*.[tT][xX][tT]"))}
        texts = read_texts(path for name, path in notes.items() if re.match(_TEXTS, name))
        conditions, problems = {}, []
        for log in (path for name, path in notes.items() if re.match(_LOG, name)):
            for number, line in enumerate(texts[log].lower().splitlines(), 1):
                if row := re.fullmatch(r"\s*(\w+)\s+(\w+)\s+(-?\d+\.?\d*(?:e[-+]\d+)?)\s*", line):
                    conditions[row[1]] = row[2], float(row[3])
                elif line.strip():
                    problems.append(f"{log}, line {number}: expected a name, a noise and an SNR")

        utterances, mixtures = [], []
        for (kind, part, name), path in files.items():
            speaker = name.split("_")[0]
            split = "dev" if part == "train" and speaker in self.dev_speakers else part
            other = files.get(("noisy" if kind == "clean" else "clean", part, name))
            if split == "test" and not other:
                problems.append(f"{path} is in only one of the clean and the noisy test set")
            if kind == "noisy":
                continue
            words = words_of(texts[notes[name]]) if name in notes else None
            # Without their mixtures, the development speakers have nothing to score.
            utterances.append(Utterance(name, speaker, split if other else part, Clip(path), words))
            if other and split != "train":
                noise, snr_db = conditions.get(name, ("noisy", None))
                mixtures.append(paired(utterances[-1], noise, snr_db, other))
        refuse(problems)
        return Manifest(tuple(utterances), tuple(mixtures))
