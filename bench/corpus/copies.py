"""A converted copy beside its original, such as SA1.wav beside SA1.WAV, is one recording."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from bench.audio import Clip
from bench.errors import BenchError


def without_copies(files: Iterable[Path], own_suffix: str | None = None) -> list[Path]:
    """Of files that differ only in their suffix, one stays if they hold the same samples.

    A published corpus has its `own_suffix`, and a file with that is the original in any case.
    """
    namesakes = defaultdict(list)
    for path in files:
        namesakes[path.parent, path.stem.casefold()].append(path)
    kept = []
    for group in namesakes.values():
        originals = [path for path in group if path.suffix == own_suffix]
        if len(originals) == 1:
            kept += originals
        else:
            kept += group[:1] if len(group) == 1 or _are_the_same(group) else group
    return kept


def _are_the_same(files: list[Path]) -> bool:
    try:
        return len({Clip(path).digest for path in files}) == 1
    except BenchError:
        return False
