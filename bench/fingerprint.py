"""Hashes of values: what names a mixture, seeds a generator and keys the cache."""

import dataclasses
import hashlib
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np


def fingerprint(*values: object) -> str:
    """A hash of plain data, arrays and dataclasses. An object with a `digest` stands for that."""
    hashed = hashlib.sha256()
    for part in _parts(values):
        hashed.update(part.encode() + b"\0" if isinstance(part, str) else part)
    return hashed.hexdigest()[:32]


def _parts(value: object) -> Iterator[str | memoryview]:
    if value is None or isinstance(value, str | bool | Path):
        yield repr(value)
    elif isinstance(value, int | float | np.number):
        yield repr(int(value) if float(value).is_integer() else float(value))
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype}{value.shape}"
        yield np.ascontiguousarray(value).data
    elif isinstance(value, tuple | list):
        yield f"[{len(value)}"
        for item in value:
            yield from _parts(item)
    elif isinstance(value, Mapping):
        yield from _parts(sorted(value.items()))
    elif hasattr(type(value), "digest"):
        yield value.digest  # type: ignore[attr-defined]
    elif dataclasses.is_dataclass(value):
        yield type(value).__qualname__
        yield from _parts({f.name: getattr(value, f.name) for f in dataclasses.fields(value)})
    else:
        raise TypeError(f"cannot fingerprint a {type(value).__name__}")


def seeded(*values: object) -> np.random.Generator:
    """A generator that depends on these values alone, and not on the order of work."""
    return np.random.default_rng(int(fingerprint(*values), 16))


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def file_digests(plug_in: object) -> list[str]:
    """Of the files that a denoiser, recognizer or distortion lists in its attribute `files`."""
    return [file_digest(path) for path in getattr(plug_in, "files", ())]
