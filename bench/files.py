"""Writing files and folders so that nothing of the user's is lost and nothing is half written."""

import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from bench.errors import BenchError

TOOL = "denoise-bench"
#: The file that makes a folder a finished run.
RUN_FILE = "run.json"

_LOCK = f".{TOOL}.lock"
_UNFINISHED = f".{TOOL}.unfinished"
_PARTIAL = f".{TOOL}-partial"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a temporary file to fill, which then takes the place of `path` in one step."""
    if not (folder := path.parent).is_dir():
        folder.mkdir(parents=True, exist_ok=True)
    partial = folder / f".{uuid.uuid4().hex}{_PARTIAL}"
    try:
        yield partial
        partial.replace(path)
    except BaseException:
        with suppress(OSError):
            partial.unlink()
        raise


def write_file(path: Path, content: bytes | str) -> None:
    """Write a file that a reader sees whole or not at all, even after a power cut."""
    if isinstance(content, str):
        content = content.encode(errors="backslashreplace")
    try:
        with replacing(path) as partial, partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise BenchError(f"Cannot write {path}: {error.strerror}.") from error


def check_free(folder: Path, *, command: str | None = None, mark: str | None = None) -> None:
    """Raise unless we may fill this folder: it is missing, empty, or ours to write again.

    It is ours if this very `command` left it unfinished, or if it holds a file named `mark`.
    """
    try:
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        names = {path.name for path in folder.iterdir()} if folder.is_dir() else set()
    except OSError as error:
        raise BenchError(f"Cannot write to {folder}: {error.strerror}.") from error
    if not nearest.is_dir():
        raise BenchError(f"Cannot write to {folder}: {nearest} is a file, not a folder.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise BenchError(f"Cannot write to {folder}: no permission to write in {nearest}.")
    if mark in names or (command is not None and _unfinished_command(folder) == command):
        return
    if RUN_FILE in names:
        raise BenchError(f"{folder} already holds a run. Choose a new or empty folder.")
    others = sorted(name for name in names if name != _LOCK and not name.endswith(_PARTIAL))
    if others:
        raise BenchError(
            f"{folder} is not empty: it holds {others[0]}. Choose a new or empty folder."
        )


def _unfinished_command(folder: Path) -> str | None:
    try:
        return str(json.loads((folder / _UNFINISHED).read_bytes()))
    except FileNotFoundError, ValueError:
        return None


@contextmanager
def claimed(folder: Path, command: str) -> Iterator[None]:
    """Reserve a free folder for a command's files. If it stops midway, only it may go on there."""
    from filelock import FileLock

    check_free(folder, command=command)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / _LOCK):
        check_free(folder, command=command)  # Another process may have come here meanwhile.
        write_file(folder / _UNFINISHED, json.dumps(command))
        yield
        (folder / _UNFINISHED).unlink()
    (folder / _LOCK).unlink(missing_ok=True)
