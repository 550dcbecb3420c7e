"""From resolved configurations to one stored run."""

import subprocess
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from functools import partial
from statistics import median
from typing import Any

import pandas as pd

from bench import progress
from bench.cache import Cache
from bench.engine import Engine, warm_up
from bench.errors import BenchError
from bench.execution import Execution
from bench.fingerprint import fingerprint, forget_sources, version
from bench.listening import Playlist
from bench.metrics import Metric
from bench.protocol import Protocol
from bench.runner import Cell, Runner, plan
from bench.settings import Config, Job
from bench.store import COUNTS, Run
from bench.systems import NOISY, System
from recognizer.scoring import Counts

LIBRARIES = ("denoise-bench", "numpy", "scipy", "librosa", "numba", "soundfile", "pesq", "pystoi")


@dataclass
class Part:
    """The systems of a sweep that share a protocol, and the swept values that define each."""

    protocol: Protocol
    config: Config
    settings: dict[str, Any]
    systems: dict[str, tuple[System, dict[str, Any]]]

    def plan(self) -> tuple[list[Cell], list[Cell]]:
        """The run's cells, and those that check the recognizer on clean speech."""
        cells = plan(self.protocol, [system for system, _ in self.systems.values()])
        recognizing = "accuracy" in self.protocol.scorers
        return cells, plan(self.protocol.clean_check(), [NOISY]) if recognizing else []


def parts_of(jobs: list[Job]) -> list[Part]:
    """Group the jobs and check their settings. A system that several jobs share runs once."""
    parts: dict[str, Part] = {}
    for job in jobs:
        own = {key: value for key, value in job.swept.items() if key.startswith("denoiser.")}
        shared = {key: value for key, value in job.swept.items() if key not in own}
        if (key := fingerprint(shared)) not in parts:
            config = {name: value for name, value in job.config.items() if name != "denoiser"}
            parts[key] = Part(Protocol.of(job.config), config, shared, {"noisy": (NOISY, {})})
        words = [f"{name.removeprefix('denoiser.')}={value}" for name, value in own.items()]
        system = System(" ".join([job.config["denoiser"]["name"], *words]), job.config["denoiser"])
        if system.label == NOISY.label:
            raise BenchError("'noisy' stands for the input: give the denoiser another name")
        system.denoiser  # noqa: B018
        parts[key].systems[system.label] = system, own
    return list(parts.values())


def check(jobs: list[Job]) -> None:
    """Raise for any bad setting or file, without computing anything."""
    for part in parts_of(jobs):
        part.plan()


def _fill(
    cells: list[Cell], execution: Execution, then: Callable[[Engine], None] | None = None
) -> list[str]:
    """`then` gets the engine while its workers are warm and the denoised audio is untrimmed."""
    budget = execution.cache_audio_gb * 1e9
    code = {cell.model.system.label: cell.model.system.code for cell in cells}
    configs = {id(cell.protocol): cell.protocol for cell in cells}.values()
    names = {name for each in (*code.values(), *(p.code for p in configs)) for name in each}
    with execution.engine(code=tuple(sorted(names))) as engine, progress.showing() as bar:
        runner = Runner(engine, bar, budget)
        problems = runner.fill(cells)
        if then:
            then(engine)
    if runner.audio_bytes < budget:
        Cache(execution.cache_folder).trim_audio(budget)
    return problems


def fill_shard(jobs: list[Job], shard: int, shards: int) -> None:
    """Put the rows of every `shards`-th mixture into the cache."""
    cells = [cell for part in parts_of(jobs) for cells in part.plan() for cell in cells]
    own = [cell for cell in cells if int(cell.mixture.digest, 16) % shards == shard]
    _fill(own, Execution.of(jobs[0].config))


def execute(jobs: list[Job], playlist: Playlist | None = None) -> tuple[Run, list[str]]:
    """The rows of all jobs in one table, and the settings that could not be trained."""
    forget_sources()
    started, execution, parts = time.monotonic(), Execution.of(jobs[0].config), parts_of(jobs)
    if not execution.dask:
        warm_up()
    planned = [part.plan() for part in parts]
    listen = partial(playlist.record, [cells for cells, _ in planned]) if playlist else None
    problems = _fill([c for cells, checks in planned for c in cells + checks], execution, listen)

    rows, protocols, notes = [], [], []
    speeds = defaultdict(list)
    for part, (cells, checks) in zip(parts, planned, strict=True):
        for cell in cells:
            rows.append(_row(cell, part))
            if "real_time_factor" in rows[-1] and cell.model.system is not NOISY:
                speeds[cell.model.system.label].append(rows[-1]["real_time_factor"])
        record, remarks = part.protocol.record()
        extras = {"settings": part.settings, "config": part.config}
        protocols.append(record | extras | {"clean_accuracy": pooled_accuracy(checks)})
        notes += remarks

    swept = list(dict.fromkeys(key for job in jobs for key in job.swept))
    metrics = [m for p in parts for m in p.protocol.metrics if m.name in p.protocol.scorers]
    table, scores = tabulate(rows, swept, metrics)
    systems = {
        label: {
            "config": system.config,
            "real_time_factor": median(speeds[label]) if speeds[label] else None,
        }
        for part in parts
        for label, (system, _) in part.systems.items()
    }
    meta = provenance(started) | {"swept": swept, "scores": scores, "systems": systems}
    meta |= {"protocols": protocols, "notes": list(dict.fromkeys(notes))}
    return Run(table, meta | {"resample": execution.resample}), problems


def _row(cell: Cell, part: Part) -> dict[str, Any]:
    system, mixture = cell.model.system, cell.mixture
    return {
        "system": system.label,
        "denoiser": system.config["name"],
        **part.systems[system.label][1],
        **part.settings,
        "side_information": ", ".join(system.denoiser.side_information),
        "utterance": mixture.utterance.name,
        "speaker": mixture.utterance.speaker,
        "noise": mixture.noise,
        "snr_db": mixture.snr_db,
        "mixture": mixture.digest[:12],
        **cell.results(),
    }


def pooled_accuracy(cells: list[Cell]) -> dict[str, float] | None:
    rows = [row for row in map(Cell.results, cells) if row.get("words")]
    total = sum((Counts(*(row[name] for name in COUNTS)) for row in rows), Counts())
    return {"accuracy": total.accuracy_percent, "words": total.words} if rows else None


def tabulate(
    rows: list[dict[str, Any]], swept: list[str], metrics: list[Metric]
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The rows with their columns in order, and the description of each score among them."""
    found = {name for row in rows for name in row}
    scores = {}
    for metric in metrics:
        # A score that the metric never gives here, as wideband PESQ at 8 kHz, is no failure.
        for name in [name for name in metric.scores if name in found] or metric.scores:
            scores[name] = asdict(metric.scores[name]) | {"metric": metric.name}
    columns = ["system", "denoiser", *swept, "side_information", "utterance", "speaker", "noise"]
    columns += ["snr_db", "mixture", *(name for name in scores if name != "accuracy")]
    columns += [*COUNTS, "transcript", "recognized"] if "accuracy" in scores else []
    table = pd.DataFrame(rows, columns=[*columns, "level_db", "delay_ms", "failure"])
    return table.astype({"snr_db": float}), scores


def provenance(started: float) -> dict[str, Any]:
    """When a run was made, at which commit of the project it was made in, and in how long."""
    try:
        describe = ["git", "describe", "--always", "--dirty"]
        commit = subprocess.run(describe, capture_output=True, text=True).stdout.strip()
    except FileNotFoundError:
        commit = ""
    return {
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "commit": commit or None,
        "versions": {library: version(library) for library in LIBRARIES},
        "timings": {"wall_s": round(time.monotonic() - started, 2)},
    }
