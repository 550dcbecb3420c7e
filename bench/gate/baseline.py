"""Keeping a run as the baseline: small enough to commit, and free of the machine's paths."""

import shutil
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from bench import store
from bench.errors import BenchError
from bench.files import RUN_FILE
from bench.gate.settings import PLACES
from bench.store import Run

FILES = (RUN_FILE, store.ROWS_FILE)
_UNUSED_COLUMNS = ["side_information", "recognized", "output"]
_UNUSED_META = ("command", "timings")
_CONFIG = (
    *("seed", "snrs_db", "limit", "folds"),
    *("metrics", "recognizer", "training_speech", "distortions"),
)


def reduced(run: Run) -> Run:
    """The run with only what `compare` reads, and when and from which commit it was made."""
    meta = {key: value for key, value in run.meta.items() if key not in _UNUSED_META}
    meta["protocols"] = [p | {"config": _config(p.get("config", {}))} for p in meta["protocols"]]
    return Run(run.rows.drop(columns=_UNUSED_COLUMNS, errors="ignore"), meta | {"baseline": True})


def _config(config: dict[str, Any]) -> dict[str, Any]:
    def without_places(group: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in group.items() if key not in PLACES}

    data: dict[str, Any] = {
        group: without_places(config[group]) for group in ("corpus", "noise") if group in config
    }
    data["distortion"] = {k: without_places(v) for k, v in config.get("distortion", {}).items()}
    return data | {key: config[key] for key in _CONFIG if key in config}


def accept(source: Path, target: Path) -> list[str]:
    """Make the run in `source` the baseline in `target`. Returns the other files that it kept."""
    run, folder = store.open_run(source), target.resolve()
    if source.resolve() == folder:
        raise BenchError("The run and the baseline are one folder. Name another for the baseline.")
    if not any(folder.glob("*")):  # There is no baseline to replace.
        store.save(reduced(run), folder)
        return []
    try:
        old = store.open_run(target)
    except BenchError as error:
        raise BenchError(f"{error} It was left as it is: name a new or empty folder.") from error
    if run.meta.get("baseline") and not old.meta.get("baseline"):
        raise BenchError(f"{source} is a baseline and {target} a run. Name the run first.")

    # Two files cannot be replaced in one step, so a whole folder is built and then swapped in.
    others = sorted(path.name for path in folder.iterdir() if path.name not in FILES)
    work = Path(mkdtemp(prefix=f".{folder.name}.", dir=folder.parent))
    try:
        store.save(reduced(run), work / "new")
        shutil.copytree(
            folder,
            work / "new",
            symlinks=True,
            ignore=lambda where, _: FILES if Path(where) == folder else (),
            dirs_exist_ok=True,
        )
        folder.rename(work / "old")
        (work / "new").rename(folder)
    finally:
        if not folder.exists():
            (work / "old").rename(folder)
        shutil.rmtree(work)
    return others
