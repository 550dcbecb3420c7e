"""Clean speech in a folder per speaker."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from bench.audio import Clip, audio_files, relative_name
from bench.audio.listing import unread_note
from bench.corpus.copies import without_copies
from bench.corpus.manifest import Corpus, Manifest, Utterance
from bench.corpus.text import transcripts_beside
from bench.errors import printable
from denoisers.base import require


@dataclass(frozen=True)
class Folder(Corpus):
    """Each speaker's last files by name test, those before them develop, and the rest train.

    Files that lie in the root itself count as one speaker's. A .txt beside a file transcribes it.
    By default one file of each speaker tests, or every file if there is only one speaker.
    """

    root: Path
    test_per_speaker: int | None = None
    dev_per_speaker: int = 0

    def __post_init__(self) -> None:
        require(self, "dev_per_speaker", 0)
        if self.test_per_speaker is not None:
            require(self, "test_per_speaker", 1)

    def load(self) -> Manifest:
        speakers = defaultdict(list)
        words = transcripts_beside(without_copies(audio_files(self.root)))
        for path in words:
            first, *rest = path.relative_to(self.root).parts
            speakers[printable(first if rest else self.root.name)].append(path)
        all_but_dev = max(len(words) - self.dev_per_speaker, 1)
        tested = self.test_per_speaker or (1 if len(speakers) > 1 else all_but_dev)

        utterances = []
        for speaker, paths in speakers.items():
            for index, path in enumerate(paths):
                after = len(paths) - 1 - index - tested
                split = "test" if after < 0 else "dev" if after < self.dev_per_speaker else "train"
                name = relative_name(path, self.root)
                utterances.append(Utterance(name, speaker, split, Clip(path), words[path]))
        notes = *self._notes(len(words), len(speakers)), *unread_note(self.root)
        return Manifest(tuple(utterances), notes=notes)

    def _notes(self, files: int, speakers: int) -> tuple[str, ...]:
        if self.test_per_speaker or speakers in (1, files):
            return ()
        return (
            f"Of the folder's {files:,} files, {speakers:,} are the test split: the last of each "
            "speaker. Set corpus.test_per_speaker for more.",
        )
