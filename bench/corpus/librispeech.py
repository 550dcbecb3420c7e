"""LibriSpeech: sentences from audiobooks, with transcripts."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from bench.audio import Clip
from bench.corpus.download import Downloadable
from bench.corpus.manifest import Corpus, Manifest, Utterance
from bench.corpus.naming import named_files
from bench.corpus.text import read_texts, words_of
from bench.errors import BenchError
from denoisers.base import require
from denoisers.heard import SPEAKERS as HEARD_SPEAKERS

_PATH = r"(?:(train|dev|test)-(clean|other)[-\d]*/\d+/\d+/)?(\d+)-(\d+)-(\d+)"
_Files = dict[tuple[str, ...], Path]


@dataclass(frozen=True)
class LibriSpeech(Downloadable, Corpus):
    """A subset's name gives its split, and files outside the subsets' folders test.

    With nothing else to test on, every second development speaker tests. The clean and the other
    subsets are never scored together: `subset` chooses, and is clean by default where both exist.
    """

    subset: Literal["clean", "other"] | None = None
    adapt_per_speaker: int = 0

    def __post_init__(self) -> None:
        require(self, "adapt_per_speaker", 0)

    def load(self) -> Manifest:
        root = self.locate("corpus")
        files, notes = self._one_subset(named_files(root, _PATH, "84-121123-0000.flac"))
        chapters = {path.with_name(f"{key[1]}-{key[2]}.trans.txt") for key, path in files.items()}
        texts = read_texts(filter(Path.is_file, sorted(chapters))).values()
        lines = (line.split(maxsplit=1) for text in texts for line in text.splitlines())
        transcripts = {line[0]: words_of(line[1]) for line in lines if len(line) == 2}

        splits = {speaker: split or "test" for split, speaker, *_ in files}
        if heard := [s for s in splits if splits[s] == "dev" and s in HEARD_SPEAKERS]:
            splits |= dict.fromkeys(heard, "train")
            notes += (f"Speakers who trained `best` are not scored: {len(heard)} of them.",)
        if "test" not in splits.values():
            splits |= dict.fromkeys([s for s in splits if splits[s] == "dev"][::2], "test")
        if heard and "test" not in splits.values():
            raise BenchError(f"{root} has only speakers who trained `best`: use corpus=folder")
        utterances, seen = [], Counter[str]()
        for (_, speaker, *_), path in files.items():
            seen[speaker] += 1
            adapts = splits[speaker] != "train" and seen[speaker] <= self.adapt_per_speaker
            split, words = "adapt" if adapts else splits[speaker], transcripts.get(path.stem)
            utterances.append(Utterance(path.stem, speaker, split, Clip(path), words))
        return Manifest(tuple(utterances), notes=notes)

    def _one_subset(self, files: _Files) -> tuple[_Files, tuple[str, ...]]:
        """The files that train or are of the chosen subset, by keys without the subset's name."""
        kinds = {part: {key[1] for key in files if key[0] == part} for part in ("dev", "test")}
        if self.subset and self.subset not in kinds["dev"] | kinds["test"]:
            raise BenchError(f"corpus.subset: there is no test-{self.subset} or dev-{self.subset}")
        kept = {
            (split, *rest): path
            for (split, kind, *rest), path in files.items()
            if split not in kinds or kind == (self.subset or min(kinds[split]))
        }
        is_choice = self.subset is None and any(len(each) > 1 for each in kinds.values())
        note = "LibriSpeech's other subset is left out. Score it with corpus.subset=other."
        return dict(sorted(kept.items())), (note,) if is_choice else ()
