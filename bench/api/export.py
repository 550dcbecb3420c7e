"""`export`: write the audio of chosen rows of a stored run."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import pandas as pd

from bench import store
from bench.config import sweep
from bench.config.arguments import Arguments, as_path, key_of
from bench.errors import BenchError
from bench.files import check_free, write_file
from bench.outside.folder import file_stem
from bench.pipeline.failures import Failure, attempt
from bench.pipeline.replay import Replay, Source
from bench.pipeline.run import Pipeline
from bench.pipeline.workers import Call
from bench.report.analysis import Analysis
from bench.report.chosen_rows import chosen_rows
from bench.store.run import settings_text
from bench.store.spreadsheet import csv_text
from denoisers.base import require

MANIFEST = "exported.csv"
_RUN_KEYS, _OPTIONS = ("cache", "workers"), ("worse", "top")


@dataclass(frozen=True)
class _Options:
    worse: bool = False
    top: int | None = None

    def __post_init__(self) -> None:
        if self.top is not None:
            require(self, "top", 1)


@dataclass
class Exported:
    """The chosen `rows` with their files, why any has none, and what else a user should know."""

    rows: pd.DataFrame
    failures: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def export(
    run: str | Path,
    folder: str | Path,
    *overrides: str,
    rows: pd.DataFrame | None = None,
    trust: bool = False,
) -> Exported:
    """Write each chosen row's output, noisy input and clean speech into a new folder.

    Parameters
    ----------
    overrides : any COLUMN=VALUE of scores.csv, "worse=true" and "top=N"
    rows : some of the run's rows, to choose from
    trust : run the user's own code that the run names, to make audio that the cache has dropped

    Examples
    --------
    >>> export("my-run", "audio", "worse=true", "top=10").rows  # doctest: +SKIP
    """
    arguments, folder = Arguments.of_call("export", overrides), as_path("folder", folder)
    options = arguments.only(*_OPTIONS).options(_Options)
    filters = arguments.without(*_RUN_KEYS, *_OPTIONS).overrides
    values = {key_of(word): word.partition("=")[2] for word in filters}
    stored = store.open_run(as_path("run", run))
    check_free(folder)
    chosen = chosen_rows(Analysis(stored), values, among=rows, worse=options.worse, top=options.top)

    defaults = sweep.single_job(arguments.only(*_RUN_KEYS), "export").config
    pipeline = Pipeline(defaults)
    allowed = (
        None if trust else arguments.catalogue.targets("corpus", "noise", "denoiser", "distortion")
    )
    systems = {label: entry["config"] for label, entry in stored.meta["systems"].items()}
    files = _Files(folder)
    for protocol in store.Run(chosen, stored.meta).protocols:
        if (
            "corpus" not in (config := protocol.record.get("config", {}))
            or "baseline" in stored.meta
        ):
            raise BenchError(f"{run} does not say where its audio is: export needs a corpus's run")
        config = {**defaults, **config, "sample_rate": protocol.record["sample_rate"]}
        replay = Replay(config, systems, pipeline.options.cache_folder, allowed)
        # Every recognizer heard the same audio.
        settings = {k: v for k, v in protocol.settings.items() if not k.startswith("recognizer")}
        for index, row in protocol.rows.to_dict("index").items():
            files.add(index, replay.source(row), settings_text(settings), row["system"])

    with pipeline.scheduler(()) as scheduler:
        done = _outcome(chosen, files.names, scheduler.each("Exporting", files.calls))
    write_file(folder / MANIFEST, csv_text(done.rows))
    return done


@dataclass
class _Files:
    """The files to write: each row's `names`, and the call that writes each of them once."""

    folder: Path
    names: dict[object, dict[str, str]] = field(default_factory=dict)
    calls: dict[str, Call] = field(default_factory=dict)
    _folders: dict[str, str] = field(default_factory=lambda: {"": "", "noisy": "noisy/"})

    def add(self, index: object, source: Source, protocol: str, system: str) -> None:
        below, stem = self._folder(protocol), file_stem(source.mixture)
        writers: dict[str, tuple[str, Callable[[Path], bool]]] = {
            "audio": (f"{below}{self._folder(system)}{stem}.wav", source.write_output),
            "noisy": (f"{below}noisy/{stem}.wav", partial(source.write_input, clean=False)),
        }
        if source.mixture.reference:
            writers["clean"] = f"{below}clean/{stem}.wav", partial(source.write_input, clean=True)
        self.names[index] = {column: name for column, (name, _) in writers.items()}
        self.calls |= {
            name: partial(attempt, write, self.folder / name) for name, write in writers.values()
        }

    def _folder(self, label: str) -> str:
        """A folder's name, which no other label has."""
        if label not in self._folders:
            name = re.sub(r"[^\w.+-]+", "_", label).strip("._")[:100] or "system"
            is_taken = f"{name}/".lower() in ("clean/", *map(str.lower, self._folders.values()))
            self._folders[label] = f"{name}_{len(self._folders)}/" if is_taken else f"{name}/"
        return self._folders[label]


def _outcome(
    chosen: pd.DataFrame, names: dict[object, dict[str, str]], written: dict[str, bool | Failure]
) -> Exported:
    failed = {name: each.reason for name, each in written.items() if isinstance(each, Failure)}
    files = pd.DataFrame.from_dict(names, orient="index").fillna("")
    rows = pd.concat([files.mask(files.isin(list(failed)), ""), chosen], axis=1).sort_index()
    done = Exported(rows, [f"{name}: {reason}" for name, reason in failed.items()])
    if others := [name for name, is_as_scored in written.items() if is_as_scored is False]:
        done.notes.append(
            f"{len(others):,} files, such as {others[0]}, were made again and are not known to be "
            "the very audio that was scored: the code, its weights or its rounding may differ."
        )
    return done
