"""Keeping the machine's paths out of a report that will be published."""

import re
import shlex
from pathlib import Path

from bench.config.arguments import FOLDER_OPTIONS
from bench.config.overrides import LITERAL

#: Keys that change no score, and so are left out of the command that a report shows.
_UNSHOWN = re.compile(r"\+*(out|cache|cache_audio_gb|workers|dask|shards|hydra[./][^=]*)=")
_PATH = re.compile(r"(?<![\w./])(?:~|\.\.?)?(?:/[^\s/'\",;]+)*/([^\s/'\",;]+)/?")


def without_paths(text: str) -> str:
    """Each path becomes its last name under DATA."""
    return _PATH.sub(r"DATA/\1", text)


def shown_command(words: list[str]) -> str:
    """The command as a report shows it, with each path as its last name under DATA."""

    def short(paths: str) -> str:
        names = (Path(path).resolve().name for path in paths.strip("'\"").split(","))
        return ",".join(f"DATA/{name}" for name in names)

    shown = []
    for before, word in zip(["", *words], words, strict=False):
        key, _, value = word.partition("=")
        literal = re.fullmatch(LITERAL, key.lstrip("+")) and not key.endswith("command")
        is_path = literal or key in FOLDER_OPTIONS
        if before in FOLDER_OPTIONS:
            shown.append(short(word))
        elif not _UNSHOWN.match(word):
            named = is_path and value not in ("", "null")
            shown.append(f"{key}={short(value)}" if named else without_paths(word))
    return shlex.join(["python", "-m", "bench", *shown])
