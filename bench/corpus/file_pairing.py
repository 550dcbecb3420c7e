"""Finding the clean reference of each noisy or processed file, by its name."""

from collections import defaultdict
from pathlib import Path

from bench.audio import audio_files, relative_name
from bench.errors import BenchError, refuse


def match(clean: Path, processed: Path) -> dict[str, tuple[Path, Path]]:
    """Each processed file's name, with its clean reference and itself.

    A reference has the same relative path, or else the same name, or else the longest name that
    the processed one extends (sp01 for sp01_car_sn5). Letter case and format do not matter.
    """
    refuse([f"{path}: not found" for path in (clean, processed) if not path.exists()])
    if clean.is_file() and processed.is_file():
        return {processed.stem: (clean, processed)}
    references = defaultdict(set)
    for path in [clean] if clean.is_file() else audio_files(clean):
        references[path.stem.casefold()].add(path)
        if clean.is_dir():
            references["/" + relative_name(path, clean).casefold()].add(path)
    root = processed if processed.is_dir() else processed.parent
    files = audio_files(processed) if processed.is_dir() else [processed.absolute()]
    # The clean folder may lie inside the other, as in NOIZEUS.
    inside = clean.resolve() != processed.resolve()
    files = [f for f in files if not (inside and f.resolve().is_relative_to(clean.resolve()))]

    pairs: dict[str, tuple[Path, Path]] = {}
    problems = []
    for path in files:
        name, stem = relative_name(path, root), path.stem.casefold()
        parts = name.casefold().split("/")
        keys = ["/" + "/".join(parts[depth:]) for depth in range(len(parts))] + [stem]
        keys += [stem[:end] for end in range(len(stem) - 1, 0, -1) if stem[end] in "_-. "]
        found = sorted(next((references[key] for key in keys if key in references), ()))
        if name in pairs:
            problems.append(f"{path} and {pairs[name][1]} differ only in format")
        elif len(found) == 1:
            pairs[name] = found[0], path
        else:
            cause = f"could be {' or '.join(map(str, found))}" if found else f"is not in {clean}"
            problems.append(f"the clean reference of {path} {cause}")
    refuse(problems)
    if not pairs:
        raise BenchError(f"{processed} holds no audio files but the clean ones")
    return pairs
