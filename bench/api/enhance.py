"""`enhance`: denoise a file or a folder, with no clean reference."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from bench.api.targets import targets_of
from bench.audio import working_rate
from bench.audio.reading import opened
from bench.audio.writing import Encoding, encoding_like
from bench.config import sweep
from bench.config.arguments import Arguments, as_path
from bench.corpus.selection import Selection
from bench.errors import BenchError, refuse
from bench.pipeline.enhancement import FileJob, run_jobs
from bench.pipeline.failures import Failure
from bench.pipeline.fitting import Model
from bench.pipeline.plan import system_of
from bench.pipeline.protocol import salted_cache
from bench.pipeline.run import Pipeline
from bench.settings import from_config
from bench.systems import Lookup, System
from denoisers.base import Training
from denoisers.sections import LONGEST_WHOLE_S

KEYS = ("denoiser", "corpus", "noise", "training_speech", "folds", "seed", "cache", "workers")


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
    encodings = _encodings(targets.files)
    job = sweep.single_job(arguments, "enhance", defaults=["noise.types=null"])
    pipeline, system = Pipeline(job.config), system_of(job)
    if isinstance(system.validate(), Lookup) or system.needs_reference:
        raise BenchError(f"denoiser={system.label} needs a benchmark's clean audio or mixtures")
    model_at = _models(system, from_config(Selection, job.config), pipeline.options.cache_folder)
    jobs = [
        FileJob(path, targets.files[path], encoding, model_at(encoding.sample_rate))
        for path, (encoding, _) in encodings.items()
    ]
    long = {path for path, (_, seconds) in encodings.items() if not 0 < seconds <= LONGEST_WHOLE_S}

    targets.mark()
    with pipeline.scheduler(system.code) as scheduler:
        results = run_jobs(jobs, long, scheduler)
    done = Enhanced(system.label, notes=list(targets.notes))
    for each in jobs:
        done.add(each, results[each.source])
    return done


def _models(system: System, selection: Selection, cache_folder: Path) -> Callable[[int], Model]:
    """The model for a file of each rate. Nothing is known of its speaker or noise."""

    @cache
    def trained(rate: int) -> Model:
        data = replace(selection, sample_rate=rate).training_data()  # type: ignore[arg-type]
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
        return Model(system, Training(rate if system.may_shift else working_rate(rate)))

    return model_at


def _encodings(targets: dict[Path, Path]) -> dict[Path, tuple[Encoding, float]]:
    """How each input will be written, and the seconds that its header gives it."""
    found, problems = {}, []
    for source, target in targets.items():
        try:
            with opened(source) as file:
                found[source] = encoding_like(file, target), file.stated_length / file.sample_rate
        except BenchError as error:
            problems.append(str(error))
    refuse(problems)
    return found
