"""Finished work on disk, a file per entry, under a key that covers all that it depends on.

Entries appear atomically and carry a checksum, so runs may share a cache, and a damaged entry
counts as missing. They hold JSON or plain arrays: loading one never runs code.
"""

import inspect
import io
import json
import os
import shutil
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.cache.sources import check_sources, code_fingerprint
from bench.errors import BenchError, CacheError
from bench.files import replacing
from bench.fingerprint import fingerprint

#: A trained model; what is known of a denoiser's output; the same for foreign code, only until its
#: run ends; an output's samples; its scores; drawings.
KINDS = ("models", "outputs", "unfinished", "audio", "scores", "figures")
_ROOT = "denoise-bench-1"


@dataclass(frozen=True)
class Cache:
    """`salt` joins every key: it stands for the code that reads and mixes the audio."""

    folder: Path
    salt: str = ""

    @property
    def root(self) -> Path:
        """All that we write or delete lies here, so the folder may hold other things too."""
        return self.folder / _ROOT

    def has(self, kind: str, key: str) -> bool:
        return self._path(kind, key).exists()

    def _path(self, kind: str, key: str) -> Path:
        name = fingerprint(self.salt, key)
        return self.folder / f"{_ROOT}/{kind}/{name[:2]}/{name[2:]}"

    def _get(self, kind: str, key: str) -> bytes | None:
        try:
            entry = self._path(kind, key).read_bytes()
        except FileNotFoundError:
            return None
        return entry[4:] if entry[:4] == _checksum(key, entry[4:]) else None

    def _put(self, kind: str, key: str, payload: bytes) -> None:
        check_sources()
        try:
            with replacing(self._path(kind, key)) as partial:
                partial.write_bytes(_checksum(key, payload) + payload)
        except OSError as error:
            raise CacheError(
                f"cannot write to the cache in {self.folder}: {error.strerror}. Finished work is "
                "kept: free some space, or name another cache=DIR, and the same command resumes"
            ) from error

    def drop(self, kind: str, key: str) -> None:
        self._path(kind, key).unlink(missing_ok=True)

    def values(self, kind: str, key: str) -> dict[str, Any]:
        """An entry of plain data, which is empty if it is missing."""
        found: dict[str, Any] = json.loads(self._get(kind, key) or b"{}")
        return found

    def keep_values(self, kind: str, key: str, values: dict[str, Any]) -> None:
        self._put(kind, key, json.dumps(values).encode())

    def array(self, kind: str, key: str) -> NDArray[Any] | None:
        payload = self._get(kind, key)
        return None if payload is None else np.load(io.BytesIO(payload), allow_pickle=False)

    def keep_array(self, kind: str, key: str, array: NDArray[Any]) -> None:
        buffer = io.BytesIO()
        np.save(buffer, array, allow_pickle=False)
        self._put(kind, key, buffer.getvalue())

    def once(self, learner: Callable[..., NDArray[Any]], *arguments: object) -> NDArray[Any]:
        """`learner(*arguments)`, computed by one process while any other that needs it waits."""
        from filelock import FileLock

        if not inspect.isfunction(learner) or "<" in learner.__qualname__:
            raise BenchError(
                "once() needs a module-level function that gets everything as arguments: what a "
                "method, lambda or closure holds would be missing from the cache key"
            )
        key = fingerprint(learner.__qualname__, code_fingerprint(learner.__module__), arguments)
        if (model := self.array("models", key)) is None:
            with FileLock(self._path("models", key).with_suffix(".lock")):
                if (model := self.array("models", key)) is None:
                    model = learner(*arguments)
                    self.keep_array("models", key, model)
        return model

    def folder_once(self, write: Callable[..., None], *arguments: object) -> Path:
        """As `once`, for a model too large to copy about: `write(folder, *arguments)` fills it."""
        from filelock import FileLock

        key = fingerprint(write.__qualname__, code_fingerprint(write.__module__), arguments)
        folder = self.root / "models" / "folders" / key
        shared = Cache(self.folder)  # It does not depend on the audio.
        with FileLock(folder.with_suffix(".lock")):
            if _listed_sizes(folder) != shared.values("models", key).get("sizes"):
                shutil.rmtree(folder, ignore_errors=True)
                write(folder, *arguments)
                shared.keep_values("models", key, {"sizes": _listed_sizes(folder)})
        return folder

    def _entries(self, kind: str) -> list[tuple[Path, os.stat_result]]:
        entries = []
        for path in (self.root / kind).glob("*/**/*"):
            with suppress(FileNotFoundError):  # another run may have just replaced it
                if path.suffix != ".lock" and not path.is_dir():
                    entries.append((path, path.stat()))
        return entries

    def sizes(self) -> dict[str, tuple[int, int]]:
        """Number of entries and bytes of each kind."""
        sizes = {kind: [stat.st_size for _, stat in self._entries(kind)] for kind in KINDS}
        return {kind: (len(each), sum(each)) for kind, each in sizes.items()}

    def trim_audio(self, most_bytes: float) -> None:
        """Drop the oldest denoised audio beyond a size. Scores and models stay."""
        for path, stat in sorted(self._entries("audio"), key=lambda entry: -entry[1].st_mtime):
            most_bytes -= stat.st_size
            if most_bytes < 0:
                path.unlink(missing_ok=True)

    def clear(self) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self.root)


def _listed_sizes(folder: Path) -> dict[str, int]:
    return {path.name: path.stat().st_size for path in folder.glob("*")}


def _checksum(key: str, payload: bytes) -> bytes:
    return zlib.crc32(payload, zlib.crc32(key.encode())).to_bytes(4)
