"""One override, such as denoiser.n_bases=20,50, as a key and the values that it takes."""

import os
import re
from dataclasses import dataclass
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import QuotedString, RangeSweep
from hydra.errors import HydraException

from bench.errors import BenchError

MAX_JOBS = 10_000
#: Keys of which a run has one value.
UNSWEPT = (
    *("out", "cache", "cache_audio_gb", "workers", "dask", "shards", "device"),
    *("resample", "race"),
)
#: Keys that take a list, where commas without brackets can only mean that list.
LISTS = ("snrs_db", "metrics", "noise.types", "test_noises", "distortions")
#: Keys whose values are taken as typed, with any commas, brackets or accents.
LITERAL = (
    r"out|cache|dask|training_speech|(distortion\.)?\w+\.(root|command)|corpus\.(path|clean|noisy)"
)


@dataclass(frozen=True)
class Axis:
    """A key and the values that it takes. With `adds`, the files need not have the key."""

    key: str
    values: list[Any]
    adds: bool = False


def parse_override(override: str) -> Axis:
    key, _, text = override.partition("=")
    adds, key = key.startswith("+"), key.lstrip("+")
    if not text.strip("'\"") or key.startswith("~"):
        raise BenchError(f"{override} gives {key.lstrip('~')} no value")
    is_path = "/" in text and os.path.exists(text)  # noqa: PTH110 (never raises)
    if is_path or (re.fullmatch(LITERAL, key) and text != "null"):
        return Axis(key, _as_typed(key, text), adds)

    is_label = key == "denoiser.label" and not text.startswith(("'", '"')) and text != "null"
    values = (
        [x.replace("${", r"\${") for x in text.split(",")]
        if is_label
        else _by_hydras_grammar(override)
    )
    if not values:
        raise BenchError(f"{override} gives {key} no value")
    if key in LISTS and values != [None] and not any(isinstance(v, list) for v in values):
        values = [values]
    if key in UNSWEPT and len(values) > 1:
        raise BenchError(f"{key} cannot be swept: give it one value")
    return Axis(key, [v for index, v in enumerate(values) if v not in values[:index]], adds)


def _as_typed(key: str, text: str) -> list[str]:
    """Commas separate values only if each part is a folder."""
    if quoted := re.fullmatch(r"'([^']*)'|\"([^\"]*)\"", text):
        text = quoted[1] or quoted[2] or ""
    parts = text.split(",")
    several = key not in UNSWEPT and all(map(os.path.isdir, map(os.path.expanduser, parts)))
    return [value.replace("${", r"\${") for value in (parts if several else [text])]


def _by_hydras_grammar(override: str) -> list[Any]:
    try:
        parsed = OverridesParser.create().parse_override(override)
        if isinstance(steps := parsed.value(), RangeSweep):
            _check_range(override, steps)
        if parsed.is_sweep_override():
            return list(parsed.sweep_iterator(_unquoted))
    except HydraException as error:
        raise BenchError(f"cannot read {override}: {str(error).splitlines()[0]}") from error
    return [parsed.value()]


def _check_range(override: str, steps: RangeSweep) -> None:
    """Before its values are listed, which may take all the memory that there is."""
    assert steps.start is not None and steps.stop is not None
    if not steps.step:
        raise BenchError(f"{override} has a step of 0")
    if not abs(steps.stop - steps.start) <= MAX_JOBS * abs(steps.step):
        raise BenchError(f"{override} is over the limit of {MAX_JOBS:,} settings")


def _unquoted(value: Any) -> Any:
    return value.text if isinstance(value, QuotedString) else value
