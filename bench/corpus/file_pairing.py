"""Finding the clean reference of each noisy or processed file, by its name and its folders."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from unicodedata import normalize

from bench.audio import Clip, audio_files, relative_name
from bench.corpus.alignment import find_shift
from bench.corpus.copies import without_copies
from bench.errors import BenchError, printable, refuse

_JOINTS = "-_. "
#: Words in a reference's name that say only that it is one.
_ROLES = {"clean", "ref", "reference", "target", "original", "orig", "gt", "dry", "speech"}


@dataclass(frozen=True)
class _Named:
    """A file with its folders below the root and its stem, all in lower case."""

    path: Path
    folders: tuple[str, ...]
    stem: str

    @classmethod
    def of(cls, path: Path, root: Path) -> _Named:
        *folders, stem = _comparable(relative_name(path, root)).split("/")
        return cls(path, tuple(folders), stem)


def match(clean: Path, processed: Path) -> dict[str, tuple[Path, Path]]:
    """Each processed file's name, with its clean reference and itself.

    A reference has the same name, or one that the processed file's extends (sp01 for
    sp01_car_sn5), and lies in the same folders. Failing that, the processed file's name holds the
    reference's, less a word such as "clean": enhanced_a1 has a1_clean. Letter case and format do
    not matter. Where the names leave a doubt, the two must also sound alike.
    """
    refuse([f"{path}: not found" for path in (clean, processed) if not path.exists()])
    if clean.is_file() and processed.is_file():
        return {printable(processed.stem): (clean, processed)}
    root = processed if processed.is_dir() else processed.parent
    files = audio_files(processed) if processed.is_dir() else [processed.absolute()]
    references = audio_files(clean, with_aliases=True) if clean.is_dir() else [clean.absolute()]
    # Either folder may lie inside the other, as the clean one does in NOIZEUS, or be linked there.
    if clean.resolve() in processed.resolve().parents:
        references = _outside(processed, references)
    elif clean.resolve() != processed.resolve():
        files = _outside(clean, files)
    files, references = without_copies(files), without_copies(references)
    if not files:
        raise BenchError(f"{processed} holds no audio files but the clean ones")

    index = _Index(
        [_Named.of(path, clean if clean.is_dir() else clean.parent) for path in references]
    )
    pairs: dict[str, tuple[Path, Path]] = {}
    problems = []
    for path in files:
        name, file = relative_name(path, root), _Named.of(path, root)
        found = index.candidates(file)
        if name in pairs:
            problems.append(f"{path} and {pairs[name][1]} differ only in format")
        elif len(found) > 1:
            paths = " or ".join(str(each.path) for each in found)
            problems.append(f"the clean reference of {path} could be {paths}")
        elif not found:
            problems.append(f"the clean reference of {path} is not in {clean}")
        elif index.is_doubtful(file, found[0]) and _is_other_speech(found[0].path, path):
            problems.append(
                f"the clean reference of {path} is not in {clean}: {found[0].path} is other speech"
            )
        else:
            pairs[name] = found[0].path, path
    refuse(problems)
    return pairs


def speaker_of(reference: Path, clean: Path) -> str:
    """The first folder below the clean one, or else the folder that the file lies in."""
    below = reference.relative_to(clean.absolute()).parts if clean.is_dir() else ()
    return printable(below[0] if len(below) > 1 else reference.parent.name)


def beyond_the_name(processed: Path, reference: Path) -> str:
    """What a file's name says besides its reference's, as car_5dB in sp01_car_5dB."""
    stem, core = _comparable(processed.stem), _core(_comparable(reference.stem))
    whole = _words(_comparable(reference.stem))
    for words in whole, core:
        pattern = f"[{_JOINTS}]+".join(map(re.escape, words))
        if found := re.search(rf"(^|[{_JOINTS}]){pattern}($|[{_JOINTS}])", stem):
            return "_".join(filter(None, [stem[: found.start()], stem[found.end() :]]))
    return stem


def _comparable(name: str) -> str:
    """An accent is one character on Linux, and two on macOS."""
    return normalize("NFC", name.casefold())


def _words(stem: str) -> tuple[str, ...]:
    return tuple(re.findall(f"[^{_JOINTS}]+", stem))


def _core(stem: str) -> tuple[str, ...]:
    """The words of a reference's name that tell it from the others."""
    return tuple(word for word in _words(stem) if word not in _ROLES)


def _outside(folder: Path, files: list[Path]) -> list[Path]:
    real = folder.resolve()
    return [file for file in files if not file.resolve().is_relative_to(real)]


def _is_other_speech(reference: Path, processed: Path) -> bool:
    try:
        clean, rate = Clip(reference).decode()
        audio = Clip(processed).read(rate)
    except BenchError:
        return False  # It is named later, with its own reason.
    return bool(clean.any() and audio.any()) and find_shift([clean], audio, rate) is None


def _starts(stem: str) -> list[str]:
    """A name and all that it extends, longest first: sp01_car_5, sp01_car, sp01."""
    ends = [end for end, char in enumerate(stem) if end and char in _JOINTS]
    return [stem, *(stem[:end] for end in reversed(ends))]


def _shape(stem: str) -> str:
    """What take_1 and take_20 have in common."""
    return re.sub(r"\d+", "0", stem)


class _Index:
    """The clean files, by their names."""

    def __init__(self, references: list[_Named]) -> None:
        self._by_stem: dict[str, list[_Named]] = defaultdict(list)
        for each in references:
            self._by_stem[each.stem].append(each)
        self._by_core: dict[tuple[str, ...], list[_Named]] = defaultdict(list)
        for each in references:
            self._by_core[_core(each.stem)].append(each)
        self._shapes = set(map(_shape, self._by_stem))
        self._folders = {folder for each in references for folder in each.folders}
        self._extended = {start for stem in self._by_stem for start in _starts(stem)[1:]}
        self._has_namesakes = len(self._by_stem) < len(references)

    def candidates(self, file: _Named) -> list[_Named]:
        """The clean files that fit best by name and folders. There should be exactly one."""
        stem = self._start_of(file.stem)
        named = self._by_stem.get(stem, []) if stem else self._within(file.stem)
        found = [each for each in named if not self._clash(file, each)]
        best = max((_fit(file, each) for each in found), default=None)
        fitting = [each for each in reversed(found) if _fit(file, each) == best]
        return list({each.path.resolve(): each for each in fitting}.values())[::-1]

    def _start_of(self, stem: str) -> str:
        """The longest start of a name that is shaped like a clean file's.

        Where take_1 and take_1_1 are clean files, take_1_2 is not a version of take_1.
        """
        return next((start for start in _starts(stem) if _shape(start) in self._shapes), "")

    def _within(self, stem: str) -> list[_Named]:
        """The clean files whose core stands in this name, and not merely inside another's core."""
        words = _words(stem)
        spans = [
            (start, stop)
            for start, stop in combinations(range(len(words) + 1), 2)
            if words[start:stop] in self._by_core
        ]
        outermost = [
            s for s in spans if not any(o != s and o[0] <= s[0] and s[1] <= o[1] for o in spans)
        ]
        return [each for start, stop in outermost for each in self._by_core[words[start:stop]]]

    def _clash(self, file: _Named, reference: _Named) -> bool:
        """Whether the file lies in the namesake of another clean folder, as bob/002 for ann/002."""
        innermost = file.folders[-max(len(reference.folders), 1) :]
        return any(name in self._folders and name not in reference.folders for name in innermost)

    def is_doubtful(self, file: _Named, reference: _Named) -> bool:
        """Whether the true reference may be missing, and this one merely has a fitting name."""
        is_usual = reference.stem == self._start_of(file.stem)
        if not is_usual or (file.stem != reference.stem and reference.stem in self._extended):
            return True
        is_elsewhere = not set(reference.folders) <= set(file.folders)
        return is_elsewhere and (bool(file.folders) or self._has_namesakes)


def _fit(file: _Named, reference: _Named) -> tuple[bool, int, bool]:
    """Best is a reference whose folders the file has too: the more the better, and at the end."""
    depth = len(reference.folders)
    has_all = set(reference.folders) <= set(file.folders)
    return has_all, depth * has_all, file.folders[len(file.folders) - depth :] == reference.folders
