"""Finding the clean reference of each noisy or processed file by its name, never by a guess."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bench.audio import audio_files, relative_name
from bench.errors import BenchError, refuse


@dataclass(frozen=True)
class _Named:
    """A file with its folders below the root and its stem, all in lower case."""

    path: Path
    folders: tuple[str, ...]
    stem: str

    @classmethod
    def of(cls, path: Path, root: Path) -> "_Named":
        *folders, stem = relative_name(path, root).casefold().split("/")
        return cls(path, tuple(folders), stem)


def match(clean: Path, processed: Path) -> dict[str, tuple[Path, Path]]:
    """Each processed file's name, with its clean reference and itself.

    A reference has the same name, or one that the processed file's extends (sp01 for
    sp01_car_sn5), and lies in the same folders. Letter case and format do not matter.
    """
    refuse([f"{path}: not found" for path in (clean, processed) if not path.exists()])
    if clean.is_file() and processed.is_file():
        return {processed.stem: (clean, processed)}
    root = processed if processed.is_dir() else processed.parent
    files = audio_files(processed) if processed.is_dir() else [processed.absolute()]
    references = audio_files(clean, with_aliases=True) if clean.is_dir() else [clean.absolute()]
    # Either folder may lie inside the other, as the clean one does in NOIZEUS.
    if processed.resolve() in clean.resolve().parents:
        files = _outside(clean, files)
    elif clean.resolve() in processed.resolve().parents and processed.is_dir():
        references = _outside(processed, references)
    if not files:
        raise BenchError(f"{processed} holds no audio files but the clean ones")

    clean_root = clean if clean.is_dir() else clean.parent
    finder = _Finder(
        [_Named.of(path, clean_root) for path in references],
        [_Named.of(path, root) for path in files],
    )
    pairs: dict[str, tuple[Path, Path]] = {}
    problems = []
    for file in finder.files:
        name, found = relative_name(file.path, root), finder.references_of(file)
        if name in pairs:
            problems.append(f"{file.path} and {pairs[name][1]} differ only in format")
        elif len(found) == 1:
            pairs[name] = found[0], file.path
        else:
            cause = f"could be {' or '.join(map(str, found))}" if found else f"is not in {clean}"
            problems.append(f"the clean reference of {file.path} {cause}")
    refuse(problems)
    return pairs


def speaker_of(reference: Path, clean: Path) -> str:
    """The first folder below the clean one, or else the folder that the file lies in."""
    below = reference.relative_to(clean.absolute()).parts if clean.is_dir() else ()
    return below[0] if len(below) > 1 else reference.parent.name


def _outside(folder: Path, files: list[Path]) -> list[Path]:
    return [file for file in files if not file.parent.resolve().is_relative_to(folder.resolve())]


def _shape(stem: str) -> str:
    """What take_1 and take_20 have in common."""
    return re.sub(r"\d+", "0", stem)


@dataclass
class _Finder:
    references: list[_Named]
    files: list[_Named]

    def references_of(self, file: _Named) -> list[Path]:
        """The clean files that fit best. There should be exactly one."""
        by_folders = self._by_stem.get(self._clean_stem(file), {})
        places = [file.folders[depth:] for depth in range(len(file.folders) + 1)]
        mirrored = next(([place] for place in places if place in by_folders), None)
        found = [each for place in mirrored or by_folders for each in by_folders[place]]
        fitting = [each for each in found if self._folders_agree(file, each)]
        distinct = {each.path.resolve(): each for each in reversed(fitting)}
        if len(distinct) == 1 and not mirrored and self._names_repeat(fitting[0].folders):
            return []  # Its namesake in another folder may be missing.
        return sorted(each.path for each in distinct.values())

    def _clean_stem(self, file: _Named) -> str:
        """The longest start of the name that looks like a clean file's, whether or not one has it.

        So where take_1 and take_1_1 are clean files, take_1_2 is not a version of take_1.
        """
        ends = [end for end, char in enumerate(file.stem) if end and char in "_-. "]
        starts = [file.stem, *(file.stem[:end] for end in reversed(ends))]
        return next((start for start in starts if _shape(start) in self._shapes), file.stem)

    def _folders_agree(self, file: _Named, reference: _Named) -> bool:
        """Whether each of the file's folders that mirrors the clean side leads to the reference.

        A folder mirrors it if the clean side has one of that name, or has one of its neighbours.
        """
        return all(
            folder in reference.folders
            for level, folder in enumerate(file.folders)
            if folder in self._clean_folders or (len(file.folders), level) in self._mirrored_levels
        )

    def _names_repeat(self, folders: tuple[str, ...]) -> bool:
        """Whether a clean folder's names say little, as where each speaker has a 001 and a 002."""
        repeated, count = self._repeats[folders, True], self._repeats[folders, False]
        return repeated > 0 and repeated >= count - 1

    @cached_property
    def _by_stem(self) -> dict[str, dict[tuple[str, ...], list[_Named]]]:
        found: dict[str, dict[tuple[str, ...], list[_Named]]] = defaultdict(dict)
        for each in self.references:
            found[each.stem].setdefault(each.folders, []).append(each)
        return dict(found)

    @cached_property
    def _shapes(self) -> set[str]:
        return set(map(_shape, self._by_stem))

    @cached_property
    def _clean_folders(self) -> set[str]:
        return {folder for each in self.references for folder in each.folders}

    @cached_property
    def _mirrored_levels(self) -> set[tuple[int, int]]:
        """Where a clean folder's name stands among the files: a path's depth and a level in it."""
        return {
            (len(file.folders), level)
            for file in self.files
            for level, folder in enumerate(file.folders)
            if folder in self._clean_folders
        }

    @cached_property
    def _repeats(self) -> Counter[tuple[tuple[str, ...], bool]]:
        """For each clean folder, how many of its names do and do not stand for other files too."""
        counts: Counter[tuple[tuple[str, ...], bool]] = Counter()
        for by_folders in self._by_stem.values():
            files = {namesakes[0].path.resolve() for namesakes in by_folders.values()}
            counts.update((folders, len(files) > 1) for folders in by_folders)
        return counts
