"""A run's clips/ folder: the few recordings that its dashboard plays, with their spectrograms."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from bench.errors import BenchError
from bench.files import write_file

FOLDER = "clips"
#: Files are named by their content, so that a report over many runs holds each clip once.
FILE_NAME = re.compile(r"[0-9a-f]{16}\.(wav|png)")
#: The levels that a spectrogram's colours span.
RANGE_DB = 70
_INDEX = "clips.json"

#: One mixture: why it was chosen, and under "clips" the clean speech and each system's output.
Example = dict[str, Any]


@dataclass
class Clips:
    """`examples` is what clips.json holds, and `files` are the audio and pictures that it names."""

    examples: list[Example] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)

    def save(self, run_folder: Path) -> None:
        """The index comes last, so the clips that it names are whole."""
        self.save_files(run_folder)
        write_file(run_folder / FOLDER / _INDEX, json.dumps(self.examples, indent=1))

    def save_files(self, folder: Path) -> None:
        (folder / FOLDER).mkdir(parents=True, exist_ok=True)
        for name, content in self.files.items():
            (folder / FOLDER / name).write_bytes(content)

    @classmethod
    def open(cls, run_folder: Path) -> Self:
        """The clips that lie in a run's folder. There may be none."""
        index = run_folder / FOLDER / _INDEX
        if not index.exists():
            return cls()
        try:
            examples, files = json.loads(index.read_bytes()), {}
            for clip in (clip for example in examples for clip in example["clips"]):
                for name in (clip[role] for role in ("audio", "picture") if role in clip):
                    files[name] = _read_clip(index.parent, name)
                if "transcript" in clip and "recognized" not in clip:
                    raise ValueError("a clip has a transcript, and not the recognized words")
        except (ValueError, KeyError, TypeError) as error:
            raise BenchError(
                f"{index} is damaged: {error}. Delete it to go without clips."
            ) from error
        return cls(examples, files)


def _read_clip(folder: Path, name: str) -> bytes:
    """A run may come from someone else, and must not make us copy any file that it likes."""
    path = folder / name
    if not FILE_NAME.fullmatch(name) or path.is_symlink() or not path.is_file():
        raise ValueError(f"{name} is not a clip in that folder")
    return path.read_bytes()
