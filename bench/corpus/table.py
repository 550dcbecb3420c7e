"""A manifest of the user's own: a CSV file with a row for each recording or mixture."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from unicodedata import normalize

from bench.audio import EXTENSIONS, Clip
from bench.corpus.manifest import (
    SPLITS,
    Corpus,
    Manifest,
    Mixture,
    Utterance,
    is_safe,
)
from bench.corpus.pairs import paired
from bench.corpus.ready_made import ReadyMade
from bench.corpus.table_rows import COLUMNS, SPLIT_NAMES, Row, read_rows, split_column
from bench.corpus.text import words_of
from bench.errors import refuse
from bench.settings import NO_DISTORTION


@dataclass(frozen=True)
class Table(Corpus):
    """Rows that share a clean file, or in rooms a dry one, are the mixtures of one utterance."""

    path: Path

    def load(self) -> Manifest:
        problems: list[str] = []
        rows = list(read_rows(self.path, problems))
        cells = [row for _, row in rows]
        if rows and "split" not in cells[0] and (column := split_column(self.path, cells)):
            for row in cells:
                row["split"] = row[column]
        ready_made = any(row.get("noisy") for row in cells)
        if rows and not (ready_made and "clean" in cells[0]):
            problems += _unread_audio(self, cells)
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
                distortion = row.get("distortion", "").lower() or NO_DISTORTION
                mixtures.append(replace(self._mixture(first, row, faults), distortion=distortion))
                names.append(mixtures[-1].name)
            elif ready_made and utterance.split in ("dev", "test"):
                faults.append("no noisy file, though other rows have one")
            elif not ready_made and (row.get("noise") or row.get("snr")):
                faults.append("a noise or SNR needs a noisy file; to add noise, use noise=folder")
            for name in names if row.get("clean") or row.get("noisy") else ():
                if not is_safe(name):
                    faults.append(f"'{name}' cannot serve as a relative file name")
                elif named.setdefault(name, number) != number:
                    faults.append(f"{name} is already in row {named[name]}")
            problems += [f"{self.path}, row {number}: {fault}" for fault in faults]
        problems += [f"{self.path}: {text}" for text in _misused(mixtures)]
        refuse(problems or ([] if rows else [f"{self.path} has no rows below its header"]))
        listed = tuple(utterance for _, utterance in utterances.values())
        return Manifest(listed, tuple(mixtures), names_speakers="speaker" in rows[0][1])

    def find(self, written: str) -> Path | None:
        """The file that a cell names."""
        name = os.path.expanduser(written.replace("\\", "/"))  # noqa: PTH111
        # An accent is one character or two, according to the system that wrote the name.
        forms = [name, normalize("NFC", name), normalize("NFD", name)]
        return next(filter(os.path.isfile, (self.path.parent / form for form in forms)), None)

    def _file(self, row: Row, column: str, faults: list[str]) -> Path:
        if found := self.find(row[column]):
            return found.resolve()
        missing = self.path.parent / row[column]
        faults.append(f"there is no file {missing}" if row[column] else f"`{column}` is empty")
        return missing

    def _utterance(self, row: Row, faults: list[str]) -> Utterance:
        column = (
            "noisy" if "clean" not in row or (row.get("noisy") and not row["clean"]) else "clean"
        )
        if row.get("dry") and row.get("noisy") and column == "clean":
            column = "dry"
        path, split = self._file(row, column, faults), row.get("split", "test").lower()
        if column == "noisy" and SPLIT_NAMES.get(split) in ("train", "adapt"):
            faults.append("a row to train on needs a clean file")
        if split not in SPLIT_NAMES:
            faults.append(f"the split is '{split}'; choose from {', '.join(SPLITS)}")
        if row.get("speaker") == "":
            faults.append("`speaker` is empty")
        written = os.path.splitext(row[column].replace("\\", "/"))[0]  # noqa: PTH122
        parts = normalize("NFC", written).removeprefix(f"{self.path.parent.as_posix()}/").split("/")
        *folders, stem = list(filter(is_safe, parts)) or [""]
        name = row.get("id") or "/".join([*folders, stem])
        speaker = row.get("speaker", folders[-1] if folders else "speaker")
        words = words_of(row.get("transcript", ""))
        split = SPLIT_NAMES.get(split, split)
        return Utterance(name, speaker, split, Clip(path), words, is_clean=column != "noisy")

    def _mixture(self, utterance: Utterance, row: Row, faults: list[str]) -> Mixture:
        text = row.get("snr", "").lower().replace(",", ".").replace("\u2212", "-")
        number = re.fullmatch(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*(?:db)?", text)
        snr_db = float(number[1]) + 0.0 if number else None  # adding zero turns -0 into 0
        if text and (snr_db is None or abs(snr_db) > 100):
            faults.append(f"the SNR is '{row['snr']}', not a number from -100 to 100")
        noise = row.get("noise", "").lower() or "noisy"
        if not utterance.is_clean:
            return Mixture(utterance, noise, snr_db, utterance.audio)
        noisy = self._file(row, "noisy", faults)
        if row.get("dry"):
            early = Clip(self._file(row, "clean", faults))
            return Mixture(utterance, noise, snr_db, ReadyMade(Clip(noisy), early), early=early)
        return paired(utterance, noise, snr_db, noisy)


def _misused(mixtures: list[Mixture]) -> list[str]:
    """Noisy files that are their own references, or that have several."""
    references = defaultdict(set)
    for pair in (each.audio for each in mixtures if isinstance(each.audio, ReadyMade)):
        references[pair.noisy].add(pair.clean)
    if references and all(cleans == {noisy} for noisy, cleans in references.items()):
        return ["the columns for `clean` and `noisy` name the same files"]
    return [f"{noisy} has several clean files" for noisy, own in references.items() if len(own) > 1]


def _unread_audio(table: Table, rows: list[Row]) -> list[str]:
    """A problem for each unknown column that names audio files, since it may be the other side."""
    return [
        f"{table.path}: the column `{column}` names audio files. Head the noisy files `noisy` and "
        "the clean ones `clean`, or remove the column"
        for column in sorted(rows[0].keys() - set(COLUMNS))
        if any(Path(row[column]).suffix.lower() in EXTENSIONS for row in rows)
        and any(table.find(row[column]) for row in rows)
    ]
