"""The plan of a run: a row for each system and mixture. Making it checks every setting."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from bench.corpus.dataset import Dataset
from bench.corpus.selection import Selection
from bench.errors import BenchError, refuse
from bench.fingerprint import fingerprint
from bench.pipeline.options import RunOptions
from bench.pipeline.protocol import Protocol
from bench.pipeline.reading_ahead import reading_on
from bench.pipeline.rows import Row, rows_of
from bench.scoring import Scorer
from bench.settings import LABEL, SEED, Job, common_key, from_config
from bench.systems import INPUT, System


@dataclass(frozen=True)
class Benchmark:
    """The systems that share a protocol, with their rows.

    `clean_speech_rows` measure a recognizer on clean speech. They are in no table.
    """

    protocol: Protocol
    systems: list[System]
    rows: list[Row]
    clean_speech_rows: list[Row]

    @classmethod
    def of(cls, protocol: Protocol, systems: Sequence[System]) -> Benchmark:
        systems = [INPUT, *systems] if protocol.dataset.has_input else list(systems)
        every_mixture = [mixture for part in protocol.parts for mixture in part.dataset.mixtures]
        for system in systems:
            system.check(every_mixture)
        rows = rows_of(protocol, systems)
        on_clean = [row for clean in protocol.on_clean_speech() for row in rows_of(clean, [INPUT])]
        return cls(protocol, systems, rows, on_clean)


@dataclass(frozen=True)
class Plan:
    """`swept` has the keys that take several values, in the order of their columns.

    If a race has dropped some of the settings, `race` is its record for run.json.
    """

    benchmarks: list[Benchmark]
    swept: list[str] = field(default_factory=list)
    race: dict[str, Any] | None = None

    @property
    def rows(self) -> list[Row]:
        return [row for each in self.benchmarks for row in (*each.rows, *each.clean_speech_rows)]


def plan_run(
    jobs: Sequence[Job],
    options: RunOptions,
    *,
    systems_of: Callable[[Job], Iterable[System]] | None = None,
    dataset_of: Callable[[Selection], Dataset] = Selection.load,
    checks: Sequence[Scorer] = (),
    recorded_keys: Collection[str] | None = None,
) -> Plan:
    """Group a sweep's jobs by protocol. A system that several jobs share runs once.

    Parameters
    ----------
    systems_of : the systems that stand in for a job's own denoiser
    dataset_of : the audio that stands in for a job's own corpus
    checks : scorers that run beside the job's metrics, and give only notes
    recorded_keys : the settings that run.json keeps, if not all of them apply
    """
    by_seed: dict[str, dict[str, Job]] = {}
    systems: dict[str, dict[str, System]] = {}
    for job in jobs:
        key = fingerprint(_protocol_values(job))
        by_seed.setdefault(key, {}).setdefault(repr(job.config[SEED]), job)
        for system in systems_of(job) if systems_of else [system_of(job)]:
            if system.label == INPUT.label:
                raise BenchError("'noisy' stands for the input: give the denoiser another name")
            system.validate()
            earlier = systems.setdefault(key, {}).setdefault(system.label, system)
            if earlier.config != system.config:
                raise BenchError(
                    f"two systems are both called '{system.label}': give each a denoiser.label"
                )
    selections = {
        key: [from_config(Selection, job.config) for job in own.values()]
        for key, own in by_seed.items()
    }

    benchmarks = []
    with reading_on(options.workers):
        for key, own in by_seed.items():
            job, *others = own.values()
            datasets = [dataset_of(selection) for selection in selections[key]]
            protocol = Protocol.of(job.config, datasets, options.cache_folder, checks)
            if job.names_metrics:
                refuse(protocol.without_reference)
            names = [name for name in recorded_keys or job.config if name != "denoiser"]
            recorded = {name: job.config[name] for name in names}
            recorded |= {SEED: protocol.seeds} if others else {}
            protocol = replace(protocol, config=recorded, swept=_protocol_values(job))
            benchmarks.append(Benchmark.of(protocol, list(systems[key].values())))
    swept = dict.fromkeys(key for job in jobs for key in job.swept if key != SEED)
    return Plan(benchmarks, list(swept))


def system_of(job: Job, name: str | None = None) -> System:
    """A job's denoiser, under its own name or another."""
    config = job.config["denoiser"]
    swept = {key: value for key, value in job.swept.items() if key.startswith("denoiser.")}
    name = name or common_key(config, "denoiser", LABEL, str | None) or config["name"]
    unnamed = {key: value for key, value in swept.items() if key != job.labelled_key}
    return System(label_of(name, unnamed), config, swept)


def label_of(name: str, swept: dict[str, Any]) -> str:
    """A system's name and its swept values, as in "ond omega=2"."""
    words = [f"{key.removeprefix('denoiser.')}={value}" for key, value in swept.items()]
    return " ".join([name, *words])


def _protocol_values(job: Job) -> dict[str, Any]:
    return {
        key: value
        for key, value in job.swept.items()
        if not key.startswith("denoiser.") and key != SEED
    }
