"""Sorting the words of a command into paths, flags and overrides. Every command is parsed here."""

import os
import re
import shlex
import sys
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args, get_origin, get_type_hints

from bench.config.catalogue import Catalogue
from bench.errors import BenchError, unknown
from bench.settings import construct
from recognizer.audio_files import SUFFIXES

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

FOLDER_OPTIONS = ("--config-dir", "-cd")


@dataclass
class Arguments:
    """`settings` has the words that are neither paths nor flags, as they were typed."""

    paths: list[Path] = field(default_factory=list)
    flags: set[str] = field(default_factory=set)
    settings: list[str] = field(default_factory=list)
    overrides: list[str] = field(default_factory=list)
    launcher: list[str] = field(default_factory=list)
    catalogue: Catalogue = field(default_factory=Catalogue)

    @classmethod
    def parse(cls, words: Iterable[str], flags: Collection[str] = ()) -> Arguments:
        """`flags` are the words that this command takes by themselves, such as --overwrite."""
        found, words = cls(), iter(words)
        for word in words:
            option, has_value, value = word.partition("=")
            if word in flags:
                found.flags.add(word)
            elif word in ("-m", "--multirun"):
                continue  # Commas sweep with or without it.
            elif option in FOLDER_OPTIONS:
                folder = value if has_value else next(words, "")
                found.catalogue = found.catalogue.with_folder(Path(folder).expanduser().absolute())
                found.settings += [word] if has_value else [word, folder]
            elif word.startswith("-"):
                raise unknown("option", word, ["--help", *flags, "--config-dir", "--multirun"])
            elif re.match(r"\+*hydra[./]launcher[.=]", word):
                found.launcher.append(word)
                found.settings.append(word)
            elif re.match(r"[+~]*[\w.]+=", word) and not os.path.exists(word):  # noqa: PTH110
                found.overrides.append(word)
                found.settings.append(word)
            else:
                found.paths.append(Path(word))
        return found

    @classmethod
    def with_paths(cls, words: Sequence[str], count: int, flags: Collection[str] = ()) -> Arguments:
        """As `parse`. While one of `count` paths is missing, a word like snr=5.wav is one."""
        found, words = cls.parse(words, flags), list(words)
        for word in found.overrides:
            is_a_name = word.endswith("/") or Path(word).suffix.lower() in SUFFIXES
            if len(found.paths) < count and is_a_name and "." not in key_of(word):
                words[words.index(word)] = f"./{word}"
                found = cls.parse(words, flags)
        return found

    @classmethod
    def of_call(cls, function: str, overrides: Collection[object]) -> Arguments:
        """The overrides that were given to a function of the API."""
        texts = [each for each in overrides if isinstance(each, str)]
        found = cls.parse(texts)
        others = [each for each in overrides if not isinstance(each, str)]
        if wrong := [*others, *map(str, found.paths)]:
            raise BenchError(f"{function}() takes overrides as KEY=VALUE, not {wrong[0]!r}")
        return found

    @property
    def keys(self) -> list[str]:
        """The dotted key of each override."""
        return [key_of(override) for override in self.overrides]

    def command(self, *first_words: str | Path) -> str:
        """The command line that does the same, as a run records it."""
        return shlex.join(["python", "-m", "bench", *map(str, first_words), *self.settings])

    def expect(self, usage: str, count: int) -> list[Path]:
        if len(self.paths) != count:
            hint = (
                " For a path with = in it, write ./ first."
                if self.overrides and len(self.paths) < count
                else ""
            )
            raise BenchError(
                f"expected {count} path(s), got {len(self.paths)}.{hint} Usage: {usage}"
            )
        return self.paths

    def allow_only(self, command: str, keys: Collection[str]) -> None:
        """Refuse any override outside these top-level keys, which alone mean something here."""
        if self.launcher:
            raise BenchError(f"hydra/launcher is for benchmark runs, not for {command}")
        for key in self.keys:
            if (top := key.partition(".")[0]) not in keys:
                raise unknown(f"key for {command}", top, keys)

    def check_repeats(self, choices: Collection[str]) -> None:
        """Of two values for a key the later counts, as in Hydra, so that a script can amend itself.

        But whoever names two of these `choices`, such as two denoisers, wants both.
        """
        values: dict[str, list[str]] = {}
        for override in self.overrides:
            values.setdefault(key_of(override), []).append(override.partition("=")[2])
        for key, given in values.items():
            if len(set(given)) == 1:
                continue
            if key in choices:
                each = f"{key}={','.join(given)}"
                raise BenchError(f"{key} is given more than once. To run each, use {each}")
            print(f"{key} is given more than once: {key}={given[-1]} counts.", file=sys.stderr)

    def without(self, *keys: str) -> Arguments:
        """The same, less the overrides of these top-level keys."""
        kept = [word for word in self.overrides if key_of(word).partition(".")[0] not in keys]
        return replace(self, overrides=kept)

    def only(self, *keys: str) -> Arguments:
        """The same, with only the overrides of these top-level keys."""
        others = self.without(*keys).overrides
        return replace(self, overrides=[word for word in self.overrides if word not in others])

    def options[Settings: DataclassInstance](
        self, kind: type[Settings], prefix: str = ""
    ) -> Settings:
        """A command's own keys, which are in no YAML file, as the fields of a dataclass.

        They are the overrides that start with `prefix`. A field that is a dict takes any key below
        it, as in min_effect.stoi=0.01.
        """
        hints = get_type_hints(kind)
        nested = {name for name, hint in hints.items() if get_origin(hint) is dict}
        values: dict[str, Any] = {}
        for override in (word for word in self.overrides if key_of(word).startswith(prefix)):
            key, text = key_of(override), override.partition("=")[2]
            name, _, inner = key.removeprefix(prefix).partition(".")
            if name not in hints or bool(inner) != (name in nested):
                names = [f"{f.name}.NAME" if f.name in nested else f.name for f in fields(kind)]
                raise unknown("key", key, [prefix + each for each in names])
            if inner:
                values.setdefault(name, {})[inner] = _typed(key, text, get_args(hints[name])[1])
            else:
                values[name] = _typed(key, text, hints[name])
        options: Settings = construct(kind, values, prefix)
        return options


def as_path(name: str, value: object) -> Path:
    """A file or a folder that was given to a function of the API."""
    if not isinstance(value, str | os.PathLike):
        kind = type(value).__name__
        raise BenchError(f"{name} must be a path, not a {kind}. For arrays, use bench.evaluate")
    return Path(value).expanduser()


def key_of(override: str) -> str:
    return override.partition("=")[0].lstrip("+")


def _typed(key: str, text: str, hint: Any) -> Any:
    kinds = get_args(hint) or (hint,)
    if not text:
        raise BenchError(f"{key} needs a value")
    if bool in kinds:
        return {"true": True, "false": False}.get(text.lower(), text)
    if float in kinds or int in kinds:
        try:
            return float(text)
        except ValueError as error:
            raise BenchError(f"{key} must be a number, not '{text}'") from error
    return text
