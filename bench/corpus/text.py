"""Text files that come with a corpus, and the words in them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from bench.errors import BenchError, refuse

MAX_TEXT_MB = 200
#: A terminal's colour codes, and the padding of a fixed-width export.
_UNPRINTED = re.compile(r"\x1b\[[\d;]*m|\x00")
_PUNCTUATION = ".,;:!?\"'()[]-\u2013\u2014\u2026\u2018\u201c\u201d\u201e\u00ab\u00bb\u00bf\u00a1"


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_TEXT_MB * 10**6:
            raise BenchError(f"{path} is over the limit of {MAX_TEXT_MB} MB")
        text = path.read_text("utf-8-sig")
    except OSError as error:
        raise BenchError(f"{path} cannot be read: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BenchError(f"{path}, line {line}: not UTF-8 text; save it as UTF-8") from error
    if "\0" in text:
        raise BenchError(f"{path} is not UTF-8 text; save it as UTF-8")
    return text


def read_texts(paths: Iterable[Path]) -> dict[Path, str]:
    """Every file's text, or one error that names all the bad ones."""
    texts, problems = {}, []
    for path in paths:
        try:
            texts[path] = read_text(path)
        except BenchError as error:
            problems.append(str(error))
    refuse(problems)
    return texts


@dataclass(frozen=True)
class Entry:
    """What follows the name in a line of a list, and where that line is."""

    rest: str
    place: str


def read_entries(path: Path) -> dict[str, Entry]:
    """A list in Kaldi's form, by the first word of each line. A # starts a comment line."""
    entries: dict[str, Entry] = {}
    problems = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        name, *rest = line.lstrip("\ufeff").split(maxsplit=1) or ["#"]
        if name.startswith("#"):
            continue
        entry = Entry("".join(rest).strip(), f"{path}, line {number}")
        first = entries.setdefault(normalize("NFC", name), entry)
        if first.rest != entry.rest:
            line = first.place.rpartition(", ")[2]
            problems.append(
                f"{entry.place}: {name} also starts {line}; each needs a name of its own"
            )
    refuse(problems)
    return entries


def words_of(text: str) -> tuple[str, ...] | None:
    """A transcript as it is written, or None if it is empty. Recognizers normalise it."""
    return tuple(_UNPRINTED.sub("", text).split()) or None


def plain_words(words: Iterable[str]) -> tuple[str, ...]:
    """In lower case, and without the punctuation around them."""
    stripped = (word.lower().replace("\u2019", "'").strip(_PUNCTUATION) for word in words)
    return tuple(filter(None, stripped))


def _transcript_names(file: Path) -> list[Path]:
    stems = dict.fromkeys([file.stem, normalize("NFC", file.stem), normalize("NFD", file.stem)])
    return [file.with_name(stem + suffix) for stem in stems for suffix in (".txt", ".TXT")]


def transcripts_beside(files: Iterable[Path]) -> dict[Path, tuple[str, ...] | None]:
    """The words in the .txt beside each audio file, or None where there is none."""
    beside = {file: next(filter(Path.is_file, _transcript_names(file)), None) for file in files}
    texts = read_texts(filter(None, beside.values()))
    return {file: words_of(texts[path]) if path else None for file, path in beside.items()}
