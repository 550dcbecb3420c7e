"""The transcripts of the files that `score` takes."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

from bench.audio import Clip
from bench.corpus.text import read_entries, transcripts_beside, words_of
from bench.errors import BenchError, refuse
from bench.outside.processed import ProcessedFile

Transcript = tuple[str, ...] | None


def with_transcripts(files: list[ProcessedFile], listing: Path | None) -> list[ProcessedFile]:
    """From a list of names and words. Without one, from a .txt beside the reference or the file."""
    found = _listed(files, listing) if listing else _beside(files)
    return [
        replace(file, utterance=replace(file.utterance, words=words))
        for file, words in zip(files, found, strict=True)
    ]


def _reference(file: ProcessedFile) -> Path:
    """A file that has no reference stands for itself."""
    assert isinstance(file.audio, Clip)
    return file.audio.path


def _beside(files: list[ProcessedFile]) -> list[Transcript]:
    of_references = transcripts_beside(map(_reference, files))
    others = transcripts_beside(f.path for f in files if not of_references[_reference(f)])
    return [of_references[_reference(file)] or others[file.path] for file in files]


def _listed(files: list[ProcessedFile], listing: Path) -> list[Transcript]:
    texts = {name.casefold(): entry.rest for name, entry in read_entries(listing).items()}
    keys = [next((name for name in _names(file) if name in texts), None) for file in files]
    if not any(keys):
        raise BenchError(
            f"{listing} names none of the files. Each line needs a name, such as "
            f"{files[0].path.stem}, and then its words"
        )
    recordings = defaultdict(set)
    for file, key in zip(files, keys, strict=True):
        recordings[key].add(_reference(file))
    shared = [key for key, paths in recordings.items() if key and len(paths) > 1]
    refuse([f"{listing}: {key} fits several files. Put its folder before it" for key in shared])
    return [words_of(texts[key]) if key else None for key in keys]


def _names(file: ProcessedFile) -> list[str]:
    """What a list may call a file or its reference, the most exact first."""
    name, path, reference = file.utterance.name, file.path, _reference(file)
    names = name, name + path.suffix, path.stem, path.name, reference.stem, reference.name
    return [normalize("NFC", each).casefold() for each in names]
