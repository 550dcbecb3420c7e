"""Sorting a command line into paths, options and overrides."""

import os
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml

from bench.errors import BenchError

_INSTALLED = Path(__file__).parents[1] / "conf"
CONF = _INSTALLED if _INSTALLED.is_dir() else Path(__file__).parents[2] / "conf"


def unknown(what: str, name: str, choices: Iterable[str]) -> BenchError:
    choices = list(choices)
    guess = "".join(f" Did you mean {close}?" for close in get_close_matches(name, choices, 1))
    return BenchError(f"unknown {what} '{name}'.{guess} Choose from: {', '.join(choices)}")


def names_experiment(override: str) -> bool:
    return override.lstrip("+").startswith("experiment=")


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        return dict(yaml.safe_load(path.read_text("utf-8")))
    except (yaml.YAMLError, TypeError, ValueError) as error:
        reason = " ".join(str(error).split())
        raise BenchError(f"{path} is not a UTF-8 YAML file of keys and values: {reason}") from error


@dataclass
class Arguments:
    paths: list[Path] = field(default_factory=list)
    overrides: list[str] = field(default_factory=list)
    launcher: list[str] = field(default_factory=list)
    folders: list[Path] = field(default_factory=lambda: [CONF])
    show_config: bool = False

    @classmethod
    def parse(cls, words: Iterable[str]) -> "Arguments":
        found, words = cls(), iter(words)
        for word in words:
            option, _, value = word.partition("=")
            if option in ("--config-dir", "-cd"):
                found._add_folder(Path(value or next(words, "")).expanduser().absolute())
            elif word == "--cfg":
                found.show_config = True
            elif word in ("-m", "--multirun"):
                continue  # commas sweep with or without it
            elif word.startswith("-"):
                raise unknown("option", word, ["--help", "--cfg", "--config-dir", "--multirun"])
            elif re.match(r"\+*hydra[./]launcher[.=]", word):
                found.launcher.append(word)
            elif re.match(r"[+~]*[\w.]+=", word) and not os.path.exists(word):  # noqa: PTH110
                found.overrides.append(word)
            else:
                found.paths.append(Path(word))
        return found

    def _add_folder(self, folder: Path) -> None:
        if not folder.is_dir():
            raise BenchError(f"--config-dir {folder} is not a folder")
        for path in folder.glob("*/*.yaml"):
            if (CONF / path.relative_to(folder)).exists():
                raise BenchError(f"{path} has a built-in's name and would be ignored: rename it")
        self.folders.append(folder)
        sys.path.append(str(folder))  # for the code that its files name

    def expect(self, usage: str, count: int) -> list[Path]:
        if len(self.paths) != count:
            raise BenchError(f"expected {count} path(s), got {len(self.paths)}. Usage: {usage}")
        return self.paths

    def new_folder(self, usage: str) -> Path:
        """The one path of a verb that fills a folder."""
        [folder] = self.expect(usage, 1)
        if folder.exists() and (folder.is_file() or any(folder.iterdir())):
            raise BenchError(f"{folder} is not empty: choose a new folder")
        return folder

    def choices(self, group: str) -> dict[str, Path]:
        """The files of a configuration group, by name."""
        files = [path for folder in self.folders for path in (folder / group).glob("*.yaml")]
        return {path.stem: path for path in sorted(files) if not path.stem.startswith(("_", "."))}
