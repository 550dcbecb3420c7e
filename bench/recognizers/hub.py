"""Finding a model on Hugging Face or in a folder, and naming its exact version."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from bench.errors import BenchError
from bench.fingerprint import file_digest, fingerprint

_CONFIG = "config.json"


@dataclass(frozen=True)
class Checkpoint:
    """`source` is a folder, or a name on Hugging Face with its `commit`."""

    source: str
    commit: str | None = None

    @property
    def identity(self) -> str:
        if self.commit:
            return self.commit
        files = [path for path in Path(self.source).iterdir() if path.is_file()]
        return fingerprint({path.name: file_digest(path) for path in files})

    def settings(self, name: str) -> dict[str, Any]:
        """One of its JSON files. It is empty if the model has no such file."""
        path = _download(self, name) if self.commit else Path(self.source, name)
        return dict(json.loads(path.read_bytes())) if path and path.is_file() else {}


@cache
def _download(checkpoint: Checkpoint, name: str) -> Path | None:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    try:
        return Path(hf_hub_download(checkpoint.source, name, revision=checkpoint.commit))
    except EntryNotFoundError:
        return None


def find(model: str, revision: str) -> Checkpoint:
    folder = Path(model).expanduser()
    if not folder.is_dir():
        return Checkpoint(model, _commit(model, revision))
    if not (folder / _CONFIG).is_file():
        raise BenchError(f"recognizer.model={model} is a folder that holds no {_CONFIG}")
    return Checkpoint(str(folder))


@cache
def _commit(model: str, revision: str) -> str:
    """In Hugging Face's cache, a file's folder is named after its commit."""
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(model, _CONFIG, revision=revision)).parent.name
    except Exception as error:  # the client's errors, and its HTTP library's, share no base
        raise BenchError(
            f"recognizer.model={model} is not a folder, and Hugging Face gave no {_CONFIG} for it "
            f"at revision {revision} ({type(error).__name__}). Check the name (for example "
            "openai/whisper-base) and the connection, or name a folder that holds the model."
        ) from error
