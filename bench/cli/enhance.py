"""`python -m bench enhance IN OUT`: denoise a file or a folder, with no clean reference."""

import sys
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import soundfile

from bench import progress
from bench.audio import audio_files, working_rate
from bench.cli import config
from bench.cli.arguments import Arguments
from bench.engine import DIED, Died
from bench.enhancing import enhance_file, format_of
from bench.errors import BenchError, refuse
from bench.execution import Execution
from bench.protocol import Protocol
from bench.systems import Lookup, System
from bench.work import Model, Outcome
from denoisers.base import END_POINTS, Training

USAGE = "python -m bench enhance IN OUT [--overwrite] [denoiser=NAME ...]"
KEYS = ("denoiser", "corpus", "noise", "training_speech", "seed", "cache", "workers")


def _targets(source: Path, target: Path, overwrite: bool) -> dict[Path, Path]:
    """Where each input goes. No input is ever among the outputs."""
    source, target = source.absolute(), target.absolute()
    if not source.exists():
        raise BenchError(f"{source}: not found")
    if target.exists() and source.samefile(target):
        raise BenchError(f"the output would overwrite the input, {source}")
    if not source.is_dir():
        files = {source: target / source.name if target.is_dir() or not target.suffix else target}
    elif target.is_file():
        raise BenchError(f"{source} is a folder, and {target} is a file")
    else:
        files = {path: target / path.relative_to(source) for path in audio_files(source)}
        others = {p.suffix.lower() for p in source.rglob("*")} & {".m4a", ".aac", ".wma", ".webm"}
        if others:
            print(f"Files of type {', '.join(others)} cannot be read: left out", file=sys.stderr)
    identities = {(s.st_dev, s.st_ino) for s in (path.stat() for path in files if path.exists())}
    problems = []
    for path in files.values():
        format_of(path)
        if path.exists() and (path.stat().st_dev, path.stat().st_ino) in identities:
            problems.append(f"the output would overwrite the input {path}")
        elif path.exists() and not overwrite:
            problems.append(f"{path} exists: add --overwrite to replace it")
    refuse(problems)
    return files


def _rates(files: list[Path]) -> dict[Path, int]:
    rates, problems = {}, []
    for path in files:
        try:
            rates[path] = soundfile.info(path).samplerate
        except soundfile.LibsndfileError as error:
            problems.append(f"{path} cannot be read as audio: {error.error_string}")
    refuse(problems)
    return rates


def main(words: list[str]) -> int:
    arguments = Arguments.parse(word for word in words if word != "--overwrite")
    source, target = arguments.expect(USAGE, 2)
    files = _targets(source, target, "--overwrite" in words)
    rates = _rates(list(files))
    settings = config.single(arguments, "enhance", KEYS, defaults=("noise.types=null",))
    system, protocol = (
        System(settings["denoiser"]["name"], settings["denoiser"]),
        Protocol.of(settings),
    )
    if isinstance(system.denoiser, Lookup) or END_POINTS in system.denoiser.side_information:
        raise BenchError(f"denoiser={system.label} needs a benchmark's clean audio or mixtures")

    @cache
    def trained(rate: int) -> Model:
        """Nothing is known of the speaker or the noise, so the models are the general ones."""
        return Model(system, replace(protocol, sample_rate=rate).training(system, None, None))  # type: ignore[arg-type]

    def model(rate: int) -> Model:
        if system.denoiser.learns_from:
            return trained(working_rate(rate))
        return Model(system, Training(rate if system.outside else working_rate(rate)))

    calls = {path: partial(enhance_file, path, files[path], model(rates[path])) for path in files}
    failures: list[str] = []
    notes = []
    with (
        Execution.of(settings).engine(len(calls), tuple(system.code)) as engine,
        progress.showing() as bar,
    ):
        bar.stage("Enhancing", len(calls))
        for path, outcome in engine.run_apart(calls):
            outcome = Outcome(failures=[f"{path}: {DIED}"]) if outcome == Died() else outcome
            failures += outcome.failures
            if lowered_db := outcome.values.get("lowered_db"):
                notes.append(f"{files[path]} was lowered by {lowered_db:.1f} dB so as not to clip")
            bar.advance()
    for line in [*notes, *(f"error: {failure}" for failure in failures)]:
        print(line, file=sys.stderr)
    print(f"Wrote {len(files) - len(failures)} of {len(files)} to {target} with {system.label}")
    return 1 if failures else 0
