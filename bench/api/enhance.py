"""`enhance`: denoise a file or a folder, with no clean reference."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

import soundfile

from bench.audio import audio_files, working_rate
from bench.config import sweep
from bench.config.arguments import Arguments, as_path
from bench.corpus.selection import Selection
from bench.errors import BenchError, refuse
from bench.pipeline.enhancement import enhance_file, format_of
from bench.pipeline.failures import Failure, attempt
from bench.pipeline.fitting import Model
from bench.pipeline.plan import system_of
from bench.pipeline.protocol import salted_cache
from bench.pipeline.run import Pipeline
from bench.settings import from_config
from bench.systems import Lookup, System
from denoisers.base import Training

KEYS = ("denoiser", "corpus", "noise", "training_speech", "folds", "seed", "cache", "workers")
_UNREADABLE_TYPES = {".m4a", ".aac", ".wma", ".webm"}


@dataclass
class Enhanced:
    """The files that were written, why any input was not, and what else a user should know."""

    denoiser: str
    written: list[Path] = field(default_factory=list)
    failures: dict[Path, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def enhance(
    source: str | Path, target: str | Path, *overrides: str, overwrite: bool = False
) -> Enhanced:
    """Denoise a file or a folder into another, keeping rates, lengths, channels and formats.

    >>> enhance("recordings", "cleaned", "denoiser=logmmse").failures  # doctest: +SKIP
    """
    arguments = Arguments.of_call("enhance", overrides)
    arguments.allow_only("enhance", KEYS)
    source, target = as_path("source", source), as_path("target", target)
    targets = _targets(source.absolute(), target.absolute(), overwrite)
    rates = _rates(list(targets))
    job = sweep.single_job(arguments, "enhance", defaults=["noise.types=null"])
    pipeline, system = Pipeline(job.config), system_of(job)
    if isinstance(system.validate(), Lookup) or system.needs_reference:
        raise BenchError(f"denoiser={system.label} needs a benchmark's clean audio or mixtures")
    model_at = _models(system, from_config(Selection, job.config), pipeline.options.cache_folder)
    calls = {
        path: partial(attempt, enhance_file, path, targets[path], model_at(rates[path]))
        for path in targets
    }

    done = Enhanced(system.label, notes=_left_out(source))
    with pipeline.scheduler(system.code) as scheduler:
        for path, lowered_db in scheduler.each("Enhancing", calls).items():
            if isinstance(lowered_db, Failure):
                done.failures[path] = lowered_db.reason
                continue
            done.written.append(targets[path])
            if lowered_db:
                done.notes.append(
                    f"{targets[path]} was lowered by {lowered_db:.1f} dB so as not to clip"
                )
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


def _targets(source: Path, target: Path, overwrite: bool) -> dict[Path, Path]:
    """Where each input goes. No input is ever among the outputs."""
    if not source.exists():
        raise BenchError(f"{source}: not found")
    if target.exists() and source.samefile(target):
        raise BenchError(f"the output would overwrite the input, {source}")
    if not source.is_dir():
        is_folder = target.is_dir() or not target.suffix
        targets = {source: target / source.name if is_folder else target}
    elif target.is_file():
        raise BenchError(f"{source} is a folder, and {target} is a file")
    else:
        targets = {path: target / path.relative_to(source) for path in audio_files(source)}

    inputs = {_inode(path) for path in targets if path.exists()}
    problems = []
    for path in targets.values():
        format_of(path)
        if path.exists() and _inode(path) in inputs:
            problems.append(f"the output would overwrite the input {path}")
        elif path.exists() and not overwrite:
            problems.append(f"{path} exists: add --overwrite to replace it")
    refuse(problems)
    return targets


def _inode(path: Path) -> tuple[int, int]:
    """What two names of one file have in common."""
    status = path.stat()
    return status.st_dev, status.st_ino


def _left_out(source: Path) -> list[str]:
    types = sorted({path.suffix.lower() for path in source.rglob("*")} & _UNREADABLE_TYPES)
    return [f"Files of type {', '.join(types)} cannot be read: left out"] if types else []


def _rates(files: list[Path]) -> dict[Path, int]:
    rates, problems = {}, []
    for path in files:
        try:
            rates[path] = soundfile.info(path).samplerate
        except soundfile.LibsndfileError as error:
            problems.append(f"{path} cannot be read as audio: {error.error_string}")
    refuse(problems)
    return rates
