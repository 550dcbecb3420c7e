"""Where `enhance` puts each file. No input is ever among the outputs, nor an output an input."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from bench.audio import audio_files
from bench.audio.listing import left_out, other_files
from bench.audio.writing import WRITABLE
from bench.errors import BenchError, refuse
from bench.files import TOOL, write_file

#: It marks a folder of outputs that lies among the inputs, so that a later run leaves it out.
MARK = f".{TOOL}-output"


@dataclass(frozen=True)
class Targets:
    """Each input's output, and a note on every file of the folder that has none."""

    files: dict[Path, Path]
    notes: list[str] = field(default_factory=list)
    folder_to_mark: Path | None = None

    def mark(self) -> None:
        if self.folder_to_mark:
            write_file(self.folder_to_mark / MARK, "")


def targets_of(source: Path, target: Path, overwrite: bool) -> Targets:
    if not source.exists():
        raise BenchError(f"{source}: not found")
    if target.exists() and source.samefile(target):
        raise BenchError(f"the output would overwrite the input, {source}")
    if not source.is_dir():
        is_folder = target.is_dir() or not target.suffix
        found = Targets({source: _writable(target / source.name) if is_folder else target})
    elif target.is_file():
        raise BenchError(f"{source} is a folder, and {target} is a file")
    else:
        found = _of_folder(source, target)

    inputs = {_inode(path) for path in found.files if path.exists()}
    problems = [
        f"two files would both be {p}" for p, n in Counter(found.files.values()).items() if n > 1
    ]
    for path in found.files.values():
        if path.exists() and _inode(path) in inputs:
            problems.append(f"the output would overwrite the input {path}")
        elif path.exists() and not overwrite:
            problems.append(f"{path} exists: add --overwrite to replace it")
    refuse(problems)
    return found


def _of_folder(source: Path, target: Path) -> Targets:
    files = audio_files(source)
    below = {parent for path in files for parent in path.parents if source in parent.parents}
    outputs = sorted(folder for folder in below if (folder / MARK).exists())
    files = [path for path in files if set(outputs).isdisjoint(path.parents)]
    if not files:
        raise BenchError(f"{source} holds no audio files but the output of an earlier run")
    notes = [f"Left out, as the output of an earlier run: {folder}." for folder in outputs]
    is_inside = source.resolve() in target.resolve().parents
    holds_inputs = any(target.resolve() in path.resolve().parents for path in files)
    return Targets(
        {path: _writable(target / path.relative_to(source)) for path in files},
        notes + left_out(other_files(source), source),
        folder_to_mark=target if is_inside and not holds_inputs else None,
    )


def _writable(path: Path) -> Path:
    """A format that can only be read, such as AMR, becomes WAV: call.amr.wav."""
    return path if path.suffix.lower() in WRITABLE else path.with_name(f"{path.name}.wav")


def _inode(path: Path) -> tuple[int, int]:
    """What two names of one file have in common."""
    status = path.stat()
    return status.st_dev, status.st_ino
