"""Runs on disk: a folder that holds scores.csv and run.json.

run.json appears last, so a folder that has it holds a whole run.
"""

import io
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock

from bench.errors import BenchError

FORMAT = 1
TOOL = "denoise-bench"
NOISY = "noisy"
COUNTS = ["words", "substitutions", "deletions", "insertions"]

_SCORES, _META = "scores.csv", "run.json"
_LOCK = f".{TOOL}.lock"
_UNFINISHED = f".{TOOL}.unfinished"
_REQUIRED = ["system", "denoiser", "utterance", "speaker", "noise", "snr_db", "failure"]
_TEXT = {*_REQUIRED, "side_information", "mixture", "transcript", "recognized"} - {"snr_db"}
_SCORE_FACTS = ["label", "unit", "range", "higher_is_better", "min_effect"]
# A leading apostrophe is guarded too, so that removing one always restores the text.
_FORMULA = re.compile(r"\s*[=+\-@]|['\t\r]")


@dataclass(frozen=True, eq=False)
class Run:
    """One row per system and mixture, and the contents of run.json.

    Each column becomes text (empty is "") or numbers (empty is NaN), so that a run is the same
    before and after it is stored.
    """

    rows: pd.DataFrame
    meta: dict[str, Any]

    def __post_init__(self) -> None:
        rows = self.rows.reset_index(drop=True)
        object.__setattr__(self, "rows", pd.DataFrame({n: _typed(rows[n]) for n in rows}))

    @property
    def swept(self) -> list[str]:
        """The swept keys that have a column of their own."""
        return [key for key in self.meta["swept"] if key != "denoiser"]

    @property
    def protocol_keys(self) -> list[str]:
        """The swept keys that change the test itself. Rows pair only where these are equal."""
        return [key for key in self.swept if not key.startswith("denoiser.")]

    @property
    def synthetic(self) -> bool:
        """Whether any of the data is synthetic."""
        return any(protocol["synthetic"] for protocol in self.meta["protocols"])


def check_free(folder: str | Path, command: str | None = None) -> None:
    """Raise unless the folder is missing, empty, or left unfinished by this very `command`."""
    folder = Path(folder)
    try:
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        names = {path.name for path in folder.iterdir()} if folder.is_dir() else set()
    except OSError as error:
        raise BenchError(f"Cannot write a run to {folder}: {error.strerror}.") from error
    if not nearest.is_dir():
        raise BenchError(f"Cannot write a run to {folder}: {nearest} is a file, not a folder.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise BenchError(f"Cannot write a run to {folder}: no permission to write in {nearest}.")
    with suppress(FileNotFoundError):
        if (folder / _UNFINISHED).read_text() == json.dumps(command):
            return
    if _META in names:
        raise BenchError(f"{folder} already holds a run. Choose another folder with out=DIR.")
    if others := sorted(names - {_LOCK, _partial(folder / _UNFINISHED).name}):
        raise BenchError(
            f"{folder} holds other files, such as {others[0]}. "
            "Choose a new or empty folder with out=DIR."
        )


@contextmanager
def claimed(folder: Path, command: str) -> Iterator[None]:
    """Reserve a free folder for a command's files. If it stops midway, only it may go on there."""
    check_free(folder, command)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / _LOCK):
        check_free(folder, command)  # Another process may have come here in the meantime.
        write_file(folder / _UNFINISHED, json.dumps(command).encode())
        yield
        (folder / _UNFINISHED).unlink()
    (folder / _LOCK).unlink(missing_ok=True)


def save(run: Run, folder: str | Path) -> None:
    """Write scores.csv and run.json into a free folder (see `check_free`)."""
    with claimed(Path(folder), "save"):
        write(run, Path(folder))


def write(run: Run, folder: Path) -> None:
    """As `save`, in a folder that is claimed already."""
    meta = {"format": FORMAT, "tool": TOOL} | run.meta
    meta |= {"format": FORMAT, "rows": len(run.rows), "text_columns": _text_columns(run.rows)}
    rows = csv_text(run.rows, whole=[*run.swept, *COUNTS])
    # In this order, a folder with run.json always has its rows.
    (folder / _META).unlink(missing_ok=True)
    for name, text in {_SCORES: rows, _META: json.dumps(meta, indent=1) + "\n"}.items():
        write_file(folder / name, text.encode(errors="backslashreplace"))


def open_run(folder: str | Path) -> Run:
    """Read the run that `save` wrote."""
    folder = Path(folder)
    if not folder.is_dir():
        raise BenchError(f"{folder} is not a folder. Name the folder that holds {_META}.")
    meta = _read_meta(folder / _META)
    rows = _read_rows(folder / _SCORES, meta)
    if len(rows) != meta["rows"]:
        note = f"{_SCORES} was edited: it has {len(rows)} rows, and the run wrote {meta['rows']}."
        meta["notes"] = [*meta.get("notes", []), note]
    return Run(rows, meta)


def load(folder: str | Path) -> pd.DataFrame:
    """The rows of a stored run: one per system and mixture."""
    return open_run(folder).rows


def csv_text(table: pd.DataFrame, *, whole: list[str]) -> str:
    """CSV with exact floats, in which no text is a formula to a spreadsheet.

    The columns named in `whole` are written as 50, not 50.0, if all their numbers allow it.
    """
    table = table.copy()
    for name in _text_columns(table):
        risky = {text: _guard(text) for text in table[name].dropna().unique()}
        table[name] = table[name].map(risky)
    for name in table.select_dtypes(float).columns.intersection(whole):
        numbers = table[name].dropna()
        if (numbers.eq(numbers.round()) & numbers.abs().lt(2**53)).all():
            table[name] = table[name].astype("Int64")
    return table.rename(columns=_guard).to_csv(index=False, lineterminator="\r\n")


def write_file(path: Path, content: bytes) -> None:
    """Write a file so that a reader sees all of it or none of it."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with _partial(path).open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        _partial(path).replace(path)
    except OSError as error:
        raise BenchError(f"Cannot write {path}: {error.strerror}.") from error


def _partial(path: Path) -> Path:
    return path.with_name(f".{path.name}.{TOOL}-partial")


def _guard(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def _unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text


def _text_columns(table: pd.DataFrame) -> list[str]:
    return list(table.select_dtypes(exclude=["number", "bool"]).columns)


def _typed(column: "pd.Series[Any]") -> "pd.Series[Any]":
    if column.name not in _TEXT:
        if column.dtype.kind in "iuf" and column.name != "snr_db":
            return column
        filled = column.mask(column.isin([""]))
        kind = pd.api.types.infer_dtype(filled.dropna().astype(object))
        if kind in {"empty", "integer", "floating", "mixed-integer-float"}:
            return filled.astype(float)
    return column.astype(str).where(column.notna(), "")


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError as error:
        raise BenchError(f"{path.parent} is not a finished run: it has no {path.name}.") from error
    except OSError as error:
        raise BenchError(f"Cannot read {path}: {error.strerror}.") from error


def _read_meta(path: Path) -> dict[str, Any]:
    try:
        meta = json.loads(_read(path))
    except ValueError as error:
        raise BenchError(f"{path} is damaged: {error}.") from error
    if not isinstance(meta, dict) or meta.get("tool") != TOOL:
        raise BenchError(f"{path} was not written by {TOOL}.")
    if isinstance(meta.get("format"), int) and meta["format"] > FORMAT:
        raise BenchError(
            f"{path} has format {meta['format']}, and this version reads up to {FORMAT}. "
            f"Upgrade {TOOL} to open it."
        )
    kinds = {"format": int, "rows": int, "scores": dict}
    for key, kind in (kinds | dict.fromkeys(["text_columns", "swept", "protocols"], list)).items():
        if not isinstance(meta.get(key), kind):
            raise BenchError(f"{path} is damaged: its entry '{key}' is missing or malformed.")
    for name, entry in meta["scores"].items():
        if missing := [key for key in _SCORE_FACTS if key not in entry]:
            raise BenchError(f"{path} is damaged: the score '{name}' has no '{missing[0]}'.")
    return meta


def _read_rows(path: Path, meta: dict[str, Any]) -> pd.DataFrame:
    content = _read(path)
    # pandas would fill a line that was cut short with empty values.
    header, last_line = content.partition(b"\n")[0], content.rpartition(b"\n")[2]
    if last_line and last_line.count(b",") < header.count(b","):
        raise BenchError(f"{path} is damaged: its last line is cut short.")
    text = [_guard(name) for name in meta["text_columns"]]
    try:
        names = pd.read_csv(io.BytesIO(content), nrows=0).columns
        scores = [name for name in meta["scores"] if name != "accuracy"]
        counts = COUNTS if "accuracy" in meta["scores"] else []
        for name in [*_REQUIRED, *meta["swept"], *scores, *counts]:
            if _guard(name) not in names:
                raise BenchError(
                    f"{path} is damaged: its comma-separated header has no column '{name}'."
                )
        rows = pd.read_csv(
            io.BytesIO(content),
            dtype=dict.fromkeys(scores, float) | dict.fromkeys(text, str),
            keep_default_na=False,
            na_values={name: [""] for name in names.difference(text)},
            low_memory=False,
        )
    except ValueError as error:
        raise BenchError(f"{path} is damaged: {str(error).strip()}.") from error
    if rows.empty:
        raise BenchError(f"{path} is damaged: it has no rows.")
    nameless = (rows[["system", "denoiser"]].fillna("") == "").any(axis=1)
    if nameless.any():
        raise BenchError(
            f"{path} is damaged: row {nameless.argmax() + 1} names no system or denoiser."
        )
    for name in _text_columns(rows):
        if name in text:
            rows[name] = rows[name].map({v: _unguard(v) for v in rows[name].dropna().unique()})
        elif name in ["snr_db", "level_db", "delay_ms", *counts, *meta["swept"]]:
            raise BenchError(f"{path} is damaged: column '{name}' holds text, not numbers.")
    return rows.rename(columns=_unguard)
