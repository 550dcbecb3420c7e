"""What the data folders and manifests of speech recognizers share: stretches of long recordings."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from unicodedata import normalize

from bench.audio.reading import Clip, Header, length_of, read_header
from bench.corpus.manifest import Manifest, Mixture, Utterance, without_reference
from bench.errors import BenchError

#: A segment may end this far past its recording, as in Kaldi's extract-segments.
MOST_OVERSHOOT_S = 0.5


@dataclass
class ListedFiles:
    """The files that a listing names. A relative path may start from any of `folders`."""

    folders: Sequence[Path]
    _headers: dict[Path, Header] = field(default_factory=dict)
    _measured: set[Path] = field(default_factory=set)

    def find(self, written: str) -> Path:
        name = os.path.expanduser(written)  # noqa: PTH111 (never raises)
        # An accent is one character or two, according to the system that wrote the name.
        for form in name, normalize("NFC", name), normalize("NFD", name), name.replace("\\", "/"):
            paths = [folder / form for folder in self.folders]
            found = sorted({path.resolve() for path in paths if os.path.isfile(path)})  # noqa: PTH113
            if len(found) > 1:
                raise BenchError(
                    f"{written} could be {found[0]} or {found[1]}: give its whole path"
                )
            if found:
                return found[0]
        places = ", ".join(dict.fromkeys(str(folder.resolve()) for folder in self.folders))
        where = "" if Path(name).is_absolute() else f" in any of {places}"
        raise BenchError(f"there is no file {written}{where}")

    def header(self, path: Path) -> Header:
        if path not in self._headers:
            self._headers[path] = read_header(path)
        return self._headers[path]

    def length_s(self, path: Path, needed_s: float) -> float:
        """The header's length if that is enough, and otherwise the true one."""
        header = self.header(path)
        if needed_s * header.sample_rate >= header.stated_length and path not in self._measured:
            header = self._headers[path] = replace(header, stated_length=length_of(path))
            self._measured.add(path)
        return header.stated_length / header.sample_rate

    def segment(self, recording: Clip, start_s: float, end_s: float | None) -> Clip:
        """A stretch of a whole file. With no end, it runs to the file's."""
        header = self.header(recording.path)
        if recording.channel is not None and not 0 <= recording.channel < header.channels:
            raise BenchError(f"{recording.path} has only {header.channels} channel(s)")
        length_s = self.length_s(recording.path, max(start_s, (end_s or 0) - MOST_OVERSHOOT_S))
        if start_s < 0 or (end_s is not None and end_s <= start_s):
            raise BenchError("a segment must start at 0 s or later, and end after its start")
        if start_s >= length_s or (end_s or 0) > length_s + MOST_OVERSHOOT_S:
            side, time_s = ("starts", start_s) if start_s >= length_s else ("ends", end_s)
            raise BenchError(
                f"the segment {side} at {time_s:g} s, past the end of {recording.path}, "
                f"which lasts {length_s:.2f} s"
            )
        stop = None if end_s is None else round(end_s * header.sample_rate)
        return replace(recording, start=round(start_s * header.sample_rate), stop=stop)


def seconds(value: object, what: str) -> float:
    """A time as a number, or as text with a decimal point or comma."""
    text = str(value).strip()
    if not re.fullmatch(r"[-+]?(\d{1,9}([.,]\d*)?|\.\d+)(e-\d+|e\+?0*\d)?", text, re.IGNORECASE):
        raise BenchError(f"{what} is '{value}', not a number of seconds")
    return float(text.replace(",", "."))


def as_manifest(
    utterances: Iterable[Utterance], *, are_clean: bool, notes: Sequence[str] = ()
) -> Manifest:
    """Clean speech will have noise added. Other recordings are heard as they are."""
    if are_clean:
        return Manifest(tuple(utterances), notes=tuple(notes))
    mixtures: tuple[Mixture, ...] = tuple(map(without_reference, utterances))
    return Manifest(tuple(each.utterance for each in mixtures), mixtures, notes=tuple(notes))
