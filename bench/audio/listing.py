"""Finding the audio files below a folder, and naming them."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from bench.errors import BenchError, printable
from recognizer.audio_files import SUFFIXES

EXTENSIONS = SUFFIXES


def audio_files(
    folder: Path, extensions: set[str] = EXTENSIONS, *, with_aliases: bool = False
) -> list[Path]:
    """Every audio file below a folder, in a fixed order, without hidden files and folders.

    Links are followed. A file that a link gives a second name, as `latest -> v1` does, is listed
    once, under its own name, unless `with_aliases` asks for both.
    """
    if not folder.is_dir():
        raise BenchError(f"{folder} is not a folder" + ("" if folder.exists() else ": not found"))
    found = {
        path: real
        for path, real in _walk(folder.absolute(), [folder.resolve()])
        if path.suffix.lower() in extensions
    }
    if not found:
        raise BenchError(f"{folder} holds no audio files ({', '.join(sorted(extensions))})")
    return sorted(found if with_aliases else _without_aliases(found, folder), key=str)


def other_files(folder: Path) -> list[Path]:
    """The files below a folder that `audio_files` passes over for their suffix."""
    paths = (path for path, _ in _walk(folder.absolute(), [folder.resolve()]))
    return sorted((path for path in paths if path.suffix.lower() not in EXTENSIONS), key=str)


def left_out(files: Iterable[Path], folder: Path) -> list[str]:
    """For each suffix, a sentence that names these files as not read."""
    names = defaultdict(list)
    for path in files:
        names[path.suffix.lower()].append(printable(path.relative_to(folder.absolute()).as_posix()))
    return [f"Left out, as not named like audio: {', '.join(own)}." for own in names.values()]


def unread_note(folder: Path) -> list[str]:
    """As `left_out`, for a folder of speech, where a .txt file is a transcript."""
    others = other_files(folder) if folder.is_dir() else []
    return left_out((path for path in others if path.suffix.lower() != ".txt"), folder)


def _walk(folder: Path, way_here: list[Path]) -> Iterator[tuple[Path, Path]]:
    """Each file's path, and where it really lies. A link back to a folder above is not followed."""
    for entry in os.scandir(folder):
        if entry.name.startswith("."):
            continue
        path = folder / entry.name
        real = Path(os.path.realpath(path)) if entry.is_symlink() else way_here[-1] / entry.name
        if not path.is_dir():
            yield path, real
        elif not any(above.is_relative_to(real) for above in way_here):
            yield from _walk(path, [*way_here, real])


def _without_aliases(found: dict[Path, Path], folder: Path) -> list[Path]:
    """Links to one file outside the folder are aliases only if they have the same name.

    A store such as git-annex keeps any two files of equal content as one.
    """
    depth, real_root = len(folder.absolute().parts), folder.resolve().parts
    own = {r: p for p, r in found.items() if real_root + p.parts[depth:] == r.parts}
    linked = {(r, p.name): p for p, r in sorted(found.items(), reverse=True) if r not in own}
    return [*own.values(), *linked.values()]


def relative_name(path: Path, root: Path) -> str:
    """What a file below a folder is called in the results."""
    return printable(path.relative_to(root.absolute()).with_suffix("").as_posix())
