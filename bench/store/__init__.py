"""Runs on disk: a folder that holds scores.csv and run.json.

run.json appears last, so a folder that has it holds a whole run.
"""

import io
import json
from pathlib import Path
from typing import Any

import pandas as pd

from bench.errors import BenchError
from bench.files import RUN_FILE, TOOL, claimed, write_file
from bench.settings import SEED
from bench.store.run import NOISY, REQUIRED_COLUMNS, SCORE_FACTS, Run, score_of
from bench.store.spreadsheet import csv_text, guard, text_columns, unguard

__all__ = ["FORMAT", "NOISY", "ROWS_FILE", "Run", "load", "open_run", "save", "write"]

FORMAT = 1
ROWS_FILE = "scores.csv"
_ENTRY_TYPES = {
    "format": int,
    "rows": int,
    "scores": dict,
    "text_columns": list,
    "swept": list,
    "protocols": list,
}
#: Before pandas 3.1, the default parser can miss a float's last bit. From 3.1, this option warns.
_EXACT_FLOATS: dict[str, Any] = (
    {"float_precision": "round_trip"} if pd.__version__.startswith(("2.", "3.0.")) else {}
)


def save(run: Run, folder: str | Path) -> None:
    """Write scores.csv and run.json into a folder that is missing or empty."""
    with claimed(Path(folder), "save"):
        write(run, Path(folder))


def write(run: Run, folder: Path) -> None:
    """As `save`, in a folder that is claimed already."""
    meta = {"format": FORMAT, "tool": TOOL} | run.meta
    meta |= {"format": FORMAT, "rows": len(run.rows), "text_columns": text_columns(run.rows)}
    counts = [name for score in run.scores.values() if score.counts for name in score.columns]
    # In this order, a folder with run.json always has its rows.
    (folder / RUN_FILE).unlink(missing_ok=True)
    write_file(folder / ROWS_FILE, csv_text(run.rows, whole=[*run.swept, SEED, *counts]))
    write_file(folder / RUN_FILE, json.dumps(meta, indent=1) + "\n")


def open_run(folder: str | Path) -> Run:
    """Read the run that `save` wrote."""
    folder = Path(folder)
    if not folder.is_dir():
        raise BenchError(f"{folder} is not a folder. Name the folder that holds {RUN_FILE}.")
    meta = _read_meta(folder / RUN_FILE)
    rows = _read_rows(folder / ROWS_FILE, meta)
    if len(rows) != meta["rows"]:
        note = f"{ROWS_FILE} was edited: it has {len(rows)} rows, and the run wrote {meta['rows']}."
        meta["notes"] = [*meta.get("notes", []), note]
    return Run(rows, meta)


def load(folder: str | Path) -> pd.DataFrame:
    """The rows of a stored run: one per system and mixture."""
    return open_run(folder).rows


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
    for key, kind in _ENTRY_TYPES.items():
        if not isinstance(meta.get(key), kind):
            raise BenchError(f"{path} is damaged: its entry '{key}' is missing or malformed.")
    for name, entry in meta["scores"].items():
        if missing := [key for key in SCORE_FACTS if key not in entry]:
            raise BenchError(f"{path} is damaged: the score '{name}' has no '{missing[0]}'.")
    return meta


def _read_rows(path: Path, meta: dict[str, Any]) -> pd.DataFrame:
    scores = [score_of(name, entry) for name, entry in meta["scores"].items()]
    score_columns = [name for score in scores for name in score.columns]
    floats = [score.name for score in scores if not score.counts]
    text = [guard(name) for name in meta["text_columns"]]
    rows = _parse(path, [*REQUIRED_COLUMNS, *meta["swept"], *score_columns], floats, text)
    if rows.empty:
        raise BenchError(f"{path} is damaged: it has no rows.")
    nameless = (rows[["system", "denoiser"]].fillna("") == "").any(axis=1)
    if nameless.any():
        raise BenchError(
            f"{path} is damaged: row {nameless.argmax() + 1} names no system or denoiser."
        )
    for name in text_columns(rows):
        if name in text:
            rows[name] = rows[name].map({v: unguard(v) for v in rows[name].dropna().unique()})
        elif name in ["snr_db", "level_db", "delay_ms", "polarity", *score_columns, *meta["swept"]]:
            raise BenchError(f"{path} is damaged: column '{name}' holds text, not numbers.")
    return rows.rename(columns=unguard)


def _parse(path: Path, needed: list[str], floats: list[str], text: list[str]) -> pd.DataFrame:
    content = _read(path)
    # pandas would fill a line that was cut short with empty values.
    header, last_line = content.partition(b"\n")[0], content.rpartition(b"\n")[2]
    if last_line and last_line.count(b",") < header.count(b","):
        raise BenchError(f"{path} is damaged: its last line is cut short.")
    try:
        names = pd.read_csv(io.BytesIO(content), nrows=0).columns
        if missing := [name for name in needed if guard(name) not in names]:
            raise ValueError(f"its comma-separated header has no column '{missing[0]}'")
        table: pd.DataFrame = pd.read_csv(
            io.BytesIO(content),
            dtype=dict.fromkeys(floats, float) | dict.fromkeys(text, str),
            keep_default_na=False,
            na_values={name: [""] for name in names.difference(text)},
            low_memory=False,
            **_EXACT_FLOATS,
        )
    except ValueError as error:
        raise BenchError(f"{path} is damaged: {str(error).strip()}.") from error
    return table
