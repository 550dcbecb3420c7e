"""`enhance`: denoise a file or a folder, with no clean reference."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

from bench.api.targets import targets_of
from bench.audio import working_rate
from bench.audio.reading import opened
from bench.audio.writing import Encoding, encoding_like
from bench.config import sweep
from bench.config.arguments import Arguments, as_path
from bench.corpus.selection import Selection
from bench.errors import BenchError, refuse
from bench.pipeline.enhancement import FileJob
from bench.pipeline.failures import Failure, attempt
from bench.pipeline.fitting import Model
from bench.pipeline.plan import system_of
from bench.pipeline.protocol import salted_cache
from bench.pipeline.run import Pipeline
from bench.pipeline.schedule import Scheduler
from bench.settings import MIGRATED, from_config
from bench.systems import Lookup, System
from denoisers.base import Training
from denoisers.sections import LONGEST_WHOLE_S

KEYS = ("denoiser", "corpus", "noise", "training_speech", "folds", "seed", "cache", "workers")
#: With this many long files for each worker, none waits long for the last.
_FILES_PER_WORKER = 4


@dataclass
class Enhanced:
    """The files that were written, why any input was not, and what else a user should know."""

    denoiser: str
    written: list[Path] = field(default_factory=list)
    failures: dict[Path, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add(self, job: FileJob, lowered_db: float | Failure) -> None:
        if isinstance(lowered_db, Failure):
            self.failures[job.source] = lowered_db.reason
            return
        self.written.append(job.target)
        if lowered_db:
            self.notes.append(f"{job.target} was lowered by {lowered_db:.1f} dB so as not to clip")
        if (rate := job.encoding.written_rate) != job.encoding.sample_rate:
            self.notes.append(f"{job.target} has {rate} Hz, as its codec lacks the input's rate")


def enhance(
    source: str | Path, target: str | Path, *overrides: str, overwrite: bool = False
) -> Enhanced:
    """Denoise a file or a folder into another, keeping rates, lengths, channels and formats.

    >>> enhance("recordings", "cleaned", "denoiser=logmmse").failures  # doctest: +SKIP
    """
    arguments = Arguments.of_call("enhance", overrides)
    arguments.allow_only("enhance", KEYS)
    source, target = as_path("source", source), as_path("target", target)
    targets = targets_of(source.absolute(), target.absolute(), overwrite)
    inputs = _inputs(targets.files)
    job = sweep.single_job(arguments, "enhance", defaults=["noise.types=null"])
    pipeline, system = Pipeline(job.config), system_of(job)
    if isinstance(system.validate(), Lookup) or system.needs_reference:
        raise BenchError(f"denoiser={system.label} needs a benchmark's clean audio or mixtures")
    model_at = _models(system, from_config(Selection, job.config), pipeline.options.cache_folder)
    jobs = [
        FileJob(path, targets.files[path], each.encoding, model_at(each.encoding.sample_rate))
        for path, each in inputs.items()
    ]
    long = {path for path, each in inputs.items() if each.may_be_long}
    videos = [f"Only the sound of {path} is written" for path in inputs if inputs[path].has_video]

    targets.mark()
    is_one_call = len(jobs) == 1 and not long
    with pipeline.scheduler(system.code, one_worker=is_one_call) as scheduler:
        results = _run_jobs(jobs, long, scheduler)
    done = Enhanced(system.label, notes=targets.notes + videos)
    if MIGRATED in system.config:
        done.notes.append(system.config[MIGRATED])
    names_training_audio = {"training_speech", "noise", "corpus"} & set(arguments.keys)
    if names_training_audio and not system.denoiser.learns_from:
        done.notes.append(f"{system.label} learns nothing here, so the training audio was not used")
    for each in jobs:
        done.add(each, results[each.source])
    return done


def _run_jobs(
    jobs: list[FileJob], long: set[Path], scheduler: Scheduler
) -> dict[Path, float | Failure]:
    """Each source's result. Workers share out the files or, if few are `long`, their sections."""
    shared = [
        job
        for job in jobs
        if job.source in long and len(long) < _FILES_PER_WORKER * scheduler.workers.count
    ]
    whole = {
        job.source: partial(attempt, job.run)
        for job in jobs
        if not shared or job.source not in long
    }
    results = scheduler.each("Enhancing", whole)
    for job in shared:
        results[job.source] = attempt(
            job.run, partial(scheduler.each, f"Sections of {job.source.name}")
        )
    return results


def _models(system: System, selection: Selection, cache_folder: Path) -> Callable[[int], Model]:
    """The model for a file of each rate. Nothing is known of its speaker or noise."""

    @cache
    def trained(rate: int) -> Model:
        data = replace(selection, sample_rate=rate).training_data()
        if selection.folds and not data.manifest.split("train"):  # Nothing is tested here.
            clean = [each for each in data.manifest.utterances if each.is_clean]
            everything = tuple(replace(each, split="train") for each in clean)
            data = replace(
                data, manifest=replace(data.manifest, utterances=everything), held_out=[]
            )
        return Model.of(system, data, selection.seed, salted_cache(cache_folder, selection.code))

    def model_at(rate: int) -> Model:
        if system.denoiser.learns_from:
            return trained(working_rate(rate))
        return Model(system, Training(system.rate(rate)), rate)

    return model_at


@dataclass(frozen=True)
class _Input:
    """How a file will be written, and what its header says of it."""

    encoding: Encoding
    may_be_long: bool
    has_video: bool


def _inputs(targets: dict[Path, Path]) -> dict[Path, _Input]:
    found, problems = {}, []
    for source, target in targets.items():
        try:
            with opened(source) as file:
                is_short = 0 < file.stated_length <= LONGEST_WHOLE_S * file.sample_rate
                found[source] = _Input(encoding_like(file, target), not is_short, file.has_video)
        except BenchError as error:
            problems.append(str(error))
    refuse(problems)
    return found
