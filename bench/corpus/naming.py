"""Finding a published corpus's files by their names, wherever its archives were unpacked."""

import re
from pathlib import Path

from bench.audio import EXTENSIONS, audio_files
from bench.corpus.copies import without_copies
from bench.errors import BenchError, refuse


def named_files(
    root: Path, pattern: str, example: str, extensions: set[str] = EXTENSIONS
) -> dict[tuple[str, ...], Path]:
    """The files whose lower-case path, less its suffix, ends in `pattern`, by its groups."""
    found: dict[tuple[str, ...], Path] = {}
    problems, ending = [], re.compile(f"/{pattern}$")

    def is_named(path: Path) -> re.Match[str] | None:
        return ending.search(path.with_suffix("").as_posix().lower())

    for path in without_copies(
        filter(is_named, audio_files(root, extensions)), Path(example).suffix
    ):
        named = is_named(path)
        if named and (first := found.setdefault(named.groups(""), path)) != path:
            problems.append(f"{first} and {path} are the same recording: keep one")
    refuse(problems)
    if not found:
        raise BenchError(f"{root} holds no files named like {example}")
    return dict(sorted(found.items()))
