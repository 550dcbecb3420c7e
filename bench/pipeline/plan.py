"""The plan of a run: a row for each system and mixture. Making it checks every setting."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from math import inf
from pathlib import Path
from typing import Any

from bench.corpus.dataset import Dataset
from bench.corpus.manifest import Mixture
from bench.corpus.selection import Selection
from bench.errors import BenchError
from bench.fingerprint import fingerprint
from bench.pipeline.fitting import Model
from bench.pipeline.protocol import Protocol
from bench.pipeline.tasks import Outcome, look_up
from bench.scoring import Scorer, Values
from bench.settings import Job, from_config
from bench.store.run import SEED
from bench.systems import INPUT, Lookup, System
from denoisers.base import NOISE_TYPE, SPEAKER


@dataclass(eq=False)
class Row:
    """One system on one mixture, and what is known of it so far. `key` is its output's."""

    protocol: Protocol
    model: Model
    mixture: Mixture
    key: str | None = None
    outcome: Outcome = field(default_factory=Outcome)
    is_resumed: bool = False

    @property
    def system(self) -> System:
        return self.model.system

    def look_up(self, kind: str = "outputs") -> None:
        """Take what the cache has of this row."""
        self.key = self.key or self.model.output_key(self.mixture)
        self.outcome = look_up(kind, self.key, self.protocol.scorers, self.protocol.cache)

    @property
    def has_new_output(self) -> bool:
        """Whether this run made its output, or the interrupted run that this one completes."""
        return self.outcome.output is not None and (self.outcome.was_denoised or self.is_resumed)

    def lacks(self, scorer: Scorer) -> bool:
        return scorer.name not in self.outcome.values and scorer.name not in self.outcome.failures

    @property
    def is_done(self) -> bool:
        if self.outcome.fault:
            return True
        return self.outcome.output is not None and not any(map(self.lacks, self.protocol.scorers))

    @property
    def values(self) -> Values:
        """All that its scorers found, by column."""
        found = self.outcome.values.values()
        return {column: value for values in found for column, value in values.items()}

    @property
    def failure(self) -> str:
        failures = self.outcome.failures
        names = [scorer.name for scorer in self.protocol.scorers if scorer.name in failures]
        return self.outcome.fault or "; ".join(f"{name}: {failures[name]}" for name in names)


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
    def of(cls, protocol: Protocol, systems: Sequence[System]) -> "Benchmark":
        systems = [INPUT, *systems] if protocol.dataset.has_input else list(systems)
        every_mixture = [mixture for part in protocol.parts for mixture in part.dataset.mixtures]
        for system in systems:
            if isinstance(system.denoiser, Lookup):
                system.denoiser.check(every_mixture)
        rows = rows_of(protocol, systems)
        on_clean = [row for clean in protocol.on_clean_speech() for row in rows_of(clean, [INPUT])]
        return cls(protocol, systems, rows, on_clean)


@dataclass(frozen=True)
class Plan:
    """`swept` has the keys that take several values, in the order of their columns."""

    benchmarks: list[Benchmark]
    swept: list[str] = field(default_factory=list)

    @property
    def rows(self) -> list[Row]:
        return [row for each in self.benchmarks for row in (*each.rows, *each.clean_speech_rows)]


def plan_run(
    jobs: Sequence[Job],
    cache_folder: Path,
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
                raise BenchError(f"two systems are both called '{system.label}': rename one")
    selections = {
        key: [from_config(Selection, job.config) for job in own.values()]
        for key, own in by_seed.items()
    }

    benchmarks = []
    for key, own in by_seed.items():
        job, *others = own.values()
        datasets = [dataset_of(selection) for selection in selections[key]]
        protocol = Protocol.of(job.config, datasets, cache_folder, checks)
        names = [name for name in recorded_keys or job.config if name != "denoiser"]
        recorded = {name: job.config[name] for name in names}
        recorded |= {SEED: protocol.seeds} if others else {}
        protocol = replace(protocol, config=recorded, swept=_protocol_values(job))
        benchmarks.append(Benchmark.of(protocol, list(systems[key].values())))
    swept = dict.fromkeys(key for job in jobs for key in job.swept if key != SEED)
    return Plan(benchmarks, list(swept))


def system_of(job: Job, name: str | None = None) -> System:
    """A job's denoiser, labelled with its name and its swept values, as in "ond omega=2"."""
    config = job.config["denoiser"]
    swept = {key: value for key, value in job.swept.items() if key.startswith("denoiser.")}
    words = [f"{key.removeprefix('denoiser.')}={value}" for key, value in swept.items()]
    return System(" ".join([name or config["name"], *words]), config, swept)


def _protocol_values(job: Job) -> dict[str, Any]:
    return {
        key: value
        for key, value in job.swept.items()
        if not key.startswith("denoiser.") and key != SEED
    }


def rows_of(protocol: Protocol, systems: Iterable[System]) -> list[Row]:
    """Every row of a protocol, system by system. This reads and checks the training audio."""
    return [
        row
        for system in systems
        for part in protocol.parts or [protocol]
        for row in _rows_of_system(part, system)
    ]


def _rows_of_system(protocol: Protocol, system: System) -> list[Row]:
    """A system has a model for each speaker and noise type that it is told of."""
    dataset, denoiser = protocol.dataset, system.denoiser
    if system.needs_reference and not all(each.is_clean for each in dataset.utterances):
        raise BenchError(f"{system.label} needs the clean speech, and there is none")
    knows_speaker = SPEAKER in denoiser.side_information
    knows_noise = NOISE_TYPE in denoiser.side_information

    models: dict[tuple[str | None, str | None], Model] = {}
    rows, data = [], dataset.training_data
    for mixture in dataset.mixtures:
        own = mixture.utterance if knows_speaker and "speech" in denoiser.learns_from else None
        noise = mixture.noise if knows_noise and mixture.snr_db != inf else None
        # Sentences that may learn from the same recordings share one model.
        key = (None if own is None else data.speech(own).digest), noise
        if key not in models:
            learning = data, dataset.seed, protocol.cache
            models[key] = Model.of(system, *learning, speaker_of=own, noise=noise)
        rows.append(Row(protocol, models[key], mixture))
    return rows
