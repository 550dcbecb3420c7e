"""Reading a CSV manifest as people save it: finding its header, and what its columns mean."""

import csv
import re
from collections.abc import Iterator
from difflib import get_close_matches
from io import StringIO
from itertools import islice, product
from pathlib import Path

from bench.corpus.manifest import (
    MAX_UTTERANCES,
    SPLITS,
)
from bench.corpus.text import read_text
from bench.errors import BenchError

COLUMNS = (
    *("clean", "id", "speaker", "split", "transcript"),
    *("noisy", "noise", "snr", "distortion", "dry"),
)
_SYNONYMS = dict.fromkeys(("path", "file", "audio"), "clean") | {"text": "transcript"}
#: Headings that stand for a column only where no other heading does.
_STAND_INS = {
    "clean": ("wav", "filename", "filepath", "ref", "reference"),
    "noisy": ("mix", "mixed", "mixture", "degraded"),
    "speaker": ("spk", "spkr", "talker"),
    "transcript": ("transcription", "sentence"),
}
SPLIT_NAMES = (
    {split: split for split in SPLITS}
    | dict.fromkeys(("val", "valid", "validation", "development"), "dev")
    | {"training": "train", "testing": "test"}
)
_SPLIT_HEADING = re.compile(r"\b(split|set|subset|partition|is (train|test|dev|val)\w*)\b")
_LIKE_SPLITS = {
    "training": re.compile(r"tr|trn|train(ing)?([-_\d][-\w]*|set)?"),
    "scored": re.compile(r"tt|tst|cv|(test|dev|val|eval)(ing|id)?([-_\d][-\w]*|set)?"),
}
_MOST_SPLITS = 12
#: Titles and notes may stand above the header, within this many lines.
_HEADER_WITHIN = 20

Row = dict[str, str]


def _column(heading: str) -> str:
    """`Clean file`, `speaker_id` and `SNR (dB)` are the columns clean, speaker and snr."""
    words = " ".join(re.findall(r"[^\W_]+", heading.lower()))
    name = re.sub(r" (path|file|filepath|filename|audio|name|type|id|db)\b", "", words)
    name = re.sub(
        r"^(?:wav |path |file |audio )?(clean|noisy)(?: wave?| speech| ref)?$", r"\1", name
    )
    return _SYNONYMS.get(name, name)


def _columns(headings: list[str]) -> list[str]:
    columns = [_column(heading) for heading in headings]
    for meant, stand_ins in _STAND_INS.items():
        if meant not in columns and sum(column in stand_ins for column in columns) == 1:
            columns = [meant if column in stand_ins else column for column in columns]
    return columns


def split_column(path: Path, rows: list[Row]) -> str | None:
    """The column that gives the splits under another heading. Raises if that is in doubt."""
    found = {}
    for column in rows[0].keys() - set(COLUMNS):
        cells = [row[column].lower() for row in rows]
        values, is_headed = set(cells), bool(_SPLIT_HEADING.search(column))
        kinds = {kind for kind, like in _LIKE_SPLITS.items() if any(map(like.fullmatch, values))}
        if values <= set(SPLIT_NAMES) and (is_headed or "scored" in kinds):
            found[column] = [SPLIT_NAMES[cell] for cell in cells]
        elif len(values) > 1 and (is_headed or (len(kinds) > 1 and len(values) <= _MOST_SPLITS)):
            raise BenchError(
                f"{path}: the column `{column}` seems to give splits. Name it `split`, with "
                f"values from {', '.join(SPLITS)}, or remove it to test every row"
            )
    if len(set(map(tuple, found.values()))) > 1:
        raise BenchError(f"{path}: {' and '.join(sorted(found))} give splits. Name one `split`")
    return next(iter(found), None)


def _header(path: Path, text: str) -> tuple[int, str, list[str]]:
    """The header's line, the delimiter and the columns. The fullest reading of a line wins."""
    readings = []
    for (index, line), delimiter in product(
        enumerate(islice(StringIO(text), _HEADER_WITHIN)), ",;\t|"
    ):
        columns = _columns(line[:10_000].split(delimiter))
        if "clean" in columns or "noisy" in columns:
            readings.append((-sum(name in COLUMNS for name in columns), index, delimiter, columns))
    if not readings:
        raise BenchError(
            f"{path} needs a header row with a column named clean or noisy; "
            f"the others are {', '.join(c for c in COLUMNS[1:] if c != 'noisy')}"
        )
    return min(readings)[1:]


def read_rows(path: Path, problems: list[str]) -> Iterator[tuple[int, Row]]:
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
