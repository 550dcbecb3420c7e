"""A manifest of the user's own: a CSV file with a row for each recording or mixture."""

import csv
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import get_close_matches
from io import StringIO
from itertools import islice, product
from pathlib import Path
from unicodedata import normalize

from bench.audio import EXTENSIONS, Clip
from bench.corpus.manifest import (
    MAX_UTTERANCES,
    SPLITS,
    Corpus,
    Manifest,
    Mixture,
    Utterance,
    is_safe,
)
from bench.corpus.pairs import paired
from bench.corpus.text import read_text, words_of
from bench.errors import BenchError, refuse

COLUMNS = ("clean", "id", "speaker", "split", "transcript", "noisy", "noise", "snr")
_SYNONYMS = dict.fromkeys(("path", "file", "audio"), "clean") | {"text": "transcript"}
#: Headings that stand for a column only where no other heading does.
_STAND_INS = {
    "clean": ("wav", "filename", "filepath", "ref", "reference", "target"),
    "noisy": ("mix", "mixed", "mixture", "degraded"),
    "speaker": ("spk", "spkr", "talker"),
    "transcript": ("transcription", "sentence"),
}
_SPLITS = (
    {split: split for split in SPLITS}
    | dict.fromkeys(("val", "valid", "validation", "development"), "dev")
    | {"training": "train", "testing": "test"}
)
_LIKE_A_SPLIT = re.compile(r"(train|test|dev|val|eval)(ing|id)?([-_\d][-\w]*|set)?")
_MOST_SPLITS = 12
#: Titles and notes may stand above the header, within this many lines.
_HEADER_WITHIN = 20

Row = dict[str, str]


@dataclass(frozen=True)
class Table(Corpus):
    """Rows that share a clean file are one utterance, with a mixture for each."""

    path: Path

    def load(self) -> Manifest:
        problems: list[str] = []
        rows = list(_rows(self.path, problems))
        if rows:
            problems += _overlooked(self.path, [row for _, row in rows])
        ready_made = any(row.get("noisy") for _, row in rows)
        utterances: dict[object, tuple[int, Utterance]] = {}
        mixtures, named = [], dict[str, int]()
        for number, row in rows:
            faults: list[str] = []
            utterance = self._utterance(row, faults)
            earlier, first = utterances.setdefault(utterance.audio, (number, utterance))
            if replace(utterance, name=first.name) != first:
                faults.append(f"row {earlier} gives this file another speaker, split or transcript")
            names = [first.name] if earlier == number or not row.get("noisy") else []
            if row.get("noisy"):
                mixtures.append(self._mixture(first, row, faults))
                names.append(mixtures[-1].name)
            elif ready_made and utterance.split in ("dev", "test"):
                faults.append("no noisy file, though other rows have one")
            elif not ready_made and (row.get("noise") or row.get("snr")):
                faults.append("a noise or SNR needs a noisy file; to add noise, use noise=folder")
            for name in names if row["clean"] else ():
                if not is_safe(name):
                    faults.append(f"'{name}' cannot serve as a relative file name")
                elif named.setdefault(name, number) != number:
                    faults.append(f"{name} is already in row {named[name]}")
            problems += [f"{self.path}, row {number}: {fault}" for fault in faults]
        refuse(problems or ([] if rows else [f"{self.path} has no rows below its header"]))
        listed = tuple(utterance for _, utterance in utterances.values())
        return Manifest(listed, tuple(mixtures), names_speakers="speaker" in rows[0][1])

    def _file(self, row: Row, column: str, faults: list[str]) -> Path:
        written = os.path.expanduser(row[column].replace("\\", "/"))  # noqa: PTH111
        # An accent is one character or two, according to the system that wrote the name.
        forms = [written, normalize("NFC", written), normalize("NFD", written)]
        paths = [self.path.parent / form for form in forms]
        found = next(filter(os.path.isfile, paths), None)
        if not found:
            faults.append(f"there is no file {paths[0]}" if written else f"`{column}` is empty")
        return found.resolve() if found else paths[0]

    def _utterance(self, row: Row, faults: list[str]) -> Utterance:
        path, split = self._file(row, "clean", faults), row.get("split", "test").lower()
        if split not in _SPLITS:
            faults.append(f"the split is '{split}'; choose from {', '.join(SPLITS)}")
        if row.get("speaker") == "":
            faults.append("`speaker` is empty")
        written = os.path.splitext(row["clean"].replace("\\", "/"))[0]  # noqa: PTH122
        parts = normalize("NFC", written).removeprefix(f"{self.path.parent.as_posix()}/").split("/")
        *folders, stem = list(filter(is_safe, parts)) or [""]
        name = row.get("id") or "/".join([*folders, stem])
        speaker = row.get("speaker", folders[-1] if folders else "speaker")
        words = words_of(row.get("transcript", ""))
        return Utterance(name, speaker, _SPLITS.get(split, split), Clip(path), words)

    def _mixture(self, utterance: Utterance, row: Row, faults: list[str]) -> Mixture:
        text = row.get("snr", "").lower().replace(",", ".").replace("\u2212", "-")
        number = re.fullmatch(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*(?:db)?", text)
        snr_db = float(number[1]) + 0.0 if number else None  # adding zero turns -0 into 0
        if text and (snr_db is None or abs(snr_db) > 100):
            faults.append(f"the SNR is '{row['snr']}', not a number from -100 to 100")
        noise = row.get("noise", "").lower() or "noisy"
        return paired(utterance, noise, snr_db, self._file(row, "noisy", faults))


def _column(heading: str) -> str:
    """`Clean file`, `speaker_id` and `SNR (dB)` are the columns clean, speaker and snr."""
    words = " ".join(re.findall(r"[^\W_]+", heading.lower()))
    name = re.sub(r" (path|file|filepath|filename|audio|name|type|id|db)\b", "", words)
    name = re.sub(r"^(?:wav |path |file |audio )?(clean|noisy)(?: wave?| speech)?$", r"\1", name)
    return _SYNONYMS.get(name, name)


def _columns(headings: list[str]) -> list[str]:
    columns = [_column(heading) for heading in headings]
    for meant, stand_ins in _STAND_INS.items():
        if meant not in columns:
            columns = [meant if column in stand_ins else column for column in columns]
    return columns


def _overlooked(path: Path, rows: list[Row]) -> list[str]:
    """Unknown columns are ignored, but not one that may say which audio is to be tested.

    One that holds nothing but the names of splits is the split, whatever its heading.
    """
    problems = []
    for column in [name for name in rows[0] if name not in COLUMNS]:
        cells = {row[column].lower() for row in rows} - {""}
        if "split" not in rows[0] and cells and cells <= set(_SPLITS):
            for row in rows:
                row["split"] = row[column]
        elif (
            "split" not in rows[0]
            and len(cells) <= _MOST_SPLITS
            and any(map(_LIKE_A_SPLIT.fullmatch, cells))
        ):
            problems.append(
                f"{path}: the column `{column}` seems to give splits. Name it `split`, with "
                f"values from {', '.join(SPLITS)}, or remove it to test every row"
            )
        elif "noisy" not in rows[0] and any(Path(c).suffix in EXTENSIONS for c in cells):
            problems.append(
                f"{path}: the column `{column}` names audio files. Name it `noisy` if they are "
                "the mixtures to denoise, or remove it to have noise added to the clean files"
            )
    return problems


def _header(path: Path, text: str) -> tuple[int, str, list[str]]:
    """The header's line, the delimiter and the columns. The fullest reading of a line wins."""
    readings = []
    for (index, line), delimiter in product(
        enumerate(islice(StringIO(text), _HEADER_WITHIN)), ",;\t|"
    ):
        columns = _columns(line[:10_000].split(delimiter))
        if "clean" in columns:
            readings.append((-len(set(columns) & set(COLUMNS)), index, delimiter, columns))
    if not readings:
        raise BenchError(
            f"{path} needs a header row with a column named clean; "
            f"the optional ones are {', '.join(COLUMNS[1:])}"
        )
    return min(readings)[1:]


def _rows(path: Path, problems: list[str]) -> Iterator[tuple[int, Row]]:
    """The rows that are not blank, each with the line on which it starts."""
    text = read_text(path)
    if text.count("\n") > MAX_UTTERANCES:
        raise BenchError(f"{path} is over the limit of {MAX_UTTERANCES:,} rows")
    above, delimiter, columns = _header(path, text)
    for column in dict.fromkeys(columns):
        where = f"{path}, row {above + 1}"
        if column in COLUMNS and columns.count(column) > 1:
            problems.append(f"{where}: several columns mean `{column}`")
        absent = () if column in COLUMNS else set(COLUMNS) - set(columns)
        for meant in get_close_matches(column, absent, 1, 0.8):
            problems.append(f"{where}: is the column `{column}` meant to be `{meant}`? Rename it")
    width = max(index for index, column in enumerate(columns, 1) if column)
    lines = islice(StringIO(text), above + 1, None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = above + 2
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            if any(cells[width:]):
                problems.append(
                    f"{path}, row {number}: more cells than headings; "
                    f"put quotes around a value that holds {delimiter!r}"
                )
            elif any(cells):
                yield number, dict(zip(columns, cells + [""] * width, strict=False))
            number = above + 2 + reader.line_num
    except csv.Error as error:
        problems.append(f"{path}, row {number}: {error}; check its quotes")
