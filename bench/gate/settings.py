"""Which settings differ between a baseline and a run, in words."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from bench.settings import DESCRIPTIVE

#: Keys that say where data lies, and not what it is.
PLACES = ("root", "download", "source")


def changes(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    """A sentence for each setting that differs. Two absolute paths may be the same file."""
    before, after = dict(_flat(old)), dict(_flat(new))
    return [
        f"{key} is {_shown(a)} in the baseline and {_shown(b)} in the run."
        for key in before | after
        if (a := before.get(key)) != (b := after.get(key))
        and not all(isinstance(x, str) and Path(x).is_absolute() for x in (a, b))
    ]


def _shown(value: object) -> str:
    return "not set" if value is None else str(value)


def _flat(config: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in config.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{key}.")
        elif key not in DESCRIPTIVE:
            yield f"{prefix}{key}", value
