"""The YAML files that can be chosen: those in conf/, and the user's own under --config-dir."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from bench.errors import BenchError, unknown

_INSTALLED = Path(__file__).parents[1] / "conf"
CONF = _INSTALLED if _INSTALLED.is_dir() else Path(__file__).parents[2] / "conf"


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        return dict(yaml.safe_load(path.read_text("utf-8")))
    except (yaml.YAMLError, TypeError, ValueError) as error:
        reason = " ".join(str(error).split())
        raise BenchError(f"{path} is not a UTF-8 YAML file of keys and values: {reason}") from error


@dataclass(frozen=True)
class Catalogue:
    own_folders: tuple[Path, ...] = ()

    def with_folder(self, folder: Path) -> Catalogue:
        """Also look in a folder of the user's, for YAML files and for the code that they name."""
        if not folder.is_dir():
            raise BenchError(f"--config-dir {folder} is not a folder")
        for path in folder.glob("*/*.yaml"):
            if (CONF / path.relative_to(folder)).exists():
                raise BenchError(f"{path} has a built-in's name and would be ignored: rename it")
        if str(folder) not in sys.path:
            sys.path.append(str(folder))
        return Catalogue((*self.own_folders, folder))

    def choices(self, group: str) -> dict[str, Path]:
        """The files of a group, such as "denoiser", by name."""
        folders = [folder / group for folder in (CONF, *self.own_folders)]
        files = sorted(path for folder in folders for path in folder.glob("*.yaml"))
        return {path.stem: path for path in files if not path.stem.startswith(("_", "."))}

    def targets(self, *groups: str) -> set[str]:
        """The dotted names of the code that these groups' files name."""
        files = [
            path
            for folder in (CONF, *self.own_folders)
            for g in groups
            for path in (folder / g).glob("*.yaml")
        ]
        return {content["_target_"] for path in files if "_target_" in (content := read_yaml(path))}

    def file(self, group: str, name: str) -> Path:
        choices = self.choices(group)
        if name not in choices:
            raise unknown(group, name, choices)
        return choices[name]
