"""Ready-made mixtures in one folder, and their clean speech in another."""

import re
from dataclasses import dataclass
from pathlib import Path

from bench.audio import Clip, audio_files, relative_name
from bench.audio.listing import unread_note
from bench.corpus.copies import without_copies
from bench.corpus.file_pairing import beyond_the_name, match, speaker_of
from bench.corpus.manifest import Corpus, Manifest, Mixture, Utterance
from bench.corpus.ready_made import ReadyMade
from bench.corpus.segments import as_manifest
from bench.corpus.text import transcripts_beside
from bench.errors import BenchError, printable, refuse


def paired(utterance: Utterance, noise: str, snr_db: float | None, noisy: Path) -> Mixture:
    assert isinstance(utterance.audio, Clip)
    return Mixture(utterance, noise, snr_db, ReadyMade(Clip(noisy), utterance.audio))


@dataclass(frozen=True)
class Pairs(Corpus):
    """Everything tests. Folders that only the noisy side has name the noise, as in car_5dB."""

    clean: Path | None
    noisy: Path

    def load(self) -> Manifest:
        if self.clean is None:
            return as_manifest(
                recordings_in(self.noisy), are_clean=False, notes=unread_note(self.noisy)
            )
        refuse([f"{path} is not a folder" for path in (self.clean, self.noisy) if path.is_file()])
        if self.clean.resolve() == self.noisy.resolve():
            raise BenchError("corpus.clean and corpus.noisy are the same folder")
        pairs = match(self.clean, self.noisy)
        utterances = {}
        for path, words in transcripts_beside(sorted({pair[0] for pair in pairs.values()})).items():
            name = relative_name(path, self.clean)
            utterances[path] = Utterance(
                name, speaker_of(path, self.clean), "test", Clip(path), words
            )

        found = []
        for name, (clean, noisy) in pairs.items():
            shared = utterances[clean].name.casefold().split("/")[:-1]
            folders = [part for part in name.split("/")[:-1] if part.casefold() not in shared]
            found.append((clean, "_".join(folders), noisy))
        # The ends of the names count only where one folder holds several versions of a recording.
        several = len({each[:2] for each in found}) < len(found)
        mixtures = []
        for clean, label, noisy in found:
            ending = printable(beyond_the_name(noisy, clean)) if several else ""
            noise, snr_db = _condition("_".join(filter(None, [label, ending])))
            mixtures.append(paired(utterances[clean], noise, snr_db, noisy))
        notes = tuple(unread_note(self.noisy))
        return Manifest(tuple(utterances.values()), tuple(mixtures), notes=notes)


def recordings_in(root: Path) -> list[Utterance]:
    """The files below a folder, or one file, with the transcripts beside them."""
    if not root.exists():
        raise BenchError(f"{root}: not found")
    files, folder = (audio_files(root), root) if root.is_dir() else ([root.absolute()], root.parent)
    return [
        Utterance(relative_name(path, folder), speaker_of(path, root), "test", Clip(path), words)
        for path, words in transcripts_beside(without_copies(files)).items()
    ]


def _condition(label: str) -> tuple[str, float | None]:
    """The noise and SNR in car_-5dB. In car-5dB the dash could be either a sign or a joint."""
    named = re.fullmatch(r"(?:(.+)[_ ])?(-?\d+(?:\.\d+)?) ?db", label.lower())
    return (named[1] or "noisy", float(named[2])) if named else (label.lower() or "noisy", None)
