"""`bench.evaluate`: the user's own callables, and built-in denoisers, on arrays or on a corpus."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from bench.api.destination import destination
from bench.api.results import Results
from bench.api.score import METRICS_WITHOUT_WORDS
from bench.api.sweeps import racing
from bench.config import sweep
from bench.config.arguments import Arguments
from bench.corpus.arrays import mixtures_of
from bench.corpus.dataset import READY_MADE, Dataset, Origin
from bench.corpus.manifest import Mixture
from bench.corpus.selection import Selection
from bench.errors import BenchError, refuse
from bench.outside.live_function import LiveFunction, live_system
from bench.pipeline.plan import Plan, label_of, plan_run, system_of
from bench.pipeline.run import Pipeline
from bench.settings import MIX_BACK, SAMPLE_RATE, Job
from bench.systems import INPUT, System

#: A function `f(noisy, sample_rate) -> audio`, or the name of a built-in denoiser.
Denoising = Callable[..., Any] | str

#: The keys that mean something when the arrays take the place of a corpus.
ARRAY_KEYS = (
    *("denoiser", "noise", "training_speech", "recognizer", "metrics", "seed", "sample_rate"),
    *("distortions", "distortion", "race"),
    *("resample", "out", "cache", "cache_audio_gb", "workers", "device", "dask"),
)
_ARRAYS = Origin(corpus="arrays", noise=READY_MADE, split="test", synthetic=False)


def evaluate(
    systems: Mapping[str, Denoising],
    *,
    noisy: Iterable[Any] | None = None,
    clean: Iterable[Any] | None = None,
    sample_rate: int | None = None,
    transcripts: Iterable[str | None] | None = None,
    speakers: Iterable[object] | None = None,
    metrics: Sequence[str] | None = None,
    overrides: Sequence[str] = (),
) -> Results:
    """Score denoisers side by side, with paired 95% intervals.

    Parameters
    ----------
    systems
        By the name to show: a callable `f(noisy, sample_rate)` that returns as many samples as it
        was given, or the name of a built-in denoiser. A callable is run in this process.
    noisy, clean
        Lists of one-dimensional float arrays on the ±1 scale. Without `noisy`, the audio is that of
        a run with the same `overrides`. Without `clean`, the scores are words and DNSMOS.
    sample_rate
        The arrays' rate in Hz. Callables hear them at this rate.
    transcripts, speakers
        One for each noisy array.
    metrics
        Such as ["pesq", "stoi"]. By default, those of a run that the data allows.
    overrides
        As on the command line, such as ["corpus=fsdd", "corpus.root=DIR"].

    Examples
    --------
    >>> results = evaluate({"half": lambda noisy, rate: noisy / 2}, overrides=["limit=2"])
    >>> results.table(["segsnr"], gains=True)  # doctest: +SKIP
    """
    arguments = Arguments.of_call("evaluate", _as_list("overrides", overrides))
    _check_systems(systems, arguments)
    own = _own_overrides(systems, metrics, arguments)
    if noisy is None:
        _refuse_without_noisy(clean=clean, transcripts=transcripts, speakers=speakers)
        if sample_rate is not None:
            own.append(f"sample_rate={sample_rate}")
        audio = _Audio()
    else:
        mixtures = mixtures_of(noisy, clean, sample_rate, transcripts, speakers)
        arguments.allow_only("arrays", ARRAY_KEYS)
        audio = _given_audio(mixtures, systems)

    jobs = sweep.jobs(replace(arguments, overrides=arguments.overrides + own), audio.defaults)
    command = f"bench.evaluate({', '.join(systems)}) {' '.join(arguments.settings)}".strip()
    folder = destination(jobs[0], command)
    pipeline = Pipeline(jobs[0].config)
    built = {
        label: each if isinstance(each, str) else live_system(label, each, audio.sample_rate)
        for label, each in systems.items()
    }
    plan = plan_run(
        jobs,
        pipeline.options,
        systems_of=partial(_systems_of, built, arguments.keys),
        dataset_of=audio.dataset_of,
        recorded_keys=audio.recorded_keys,
    )
    if metrics is not None:  # What was asked for by name is not left out with a mere note.
        refuse([reason for each in plan.benchmarks for reason in each.protocol.left_out])

    results = Results(
        pipeline.run(plan, with_clips=True, narrow=racing(plan, pipeline.options)),
        pipeline.options,
        command,
    )
    _refuse_without_output(plan, results)
    results.warn_of_failures()
    if folder:
        results.save(folder.path())
    return results


@dataclass(frozen=True)
class _Audio:
    """Where the mixtures come from. By default, from the corpus that the overrides name."""

    dataset_of: Callable[[Selection], Dataset] = Selection.load
    sample_rate: int | None = None
    defaults: Sequence[str] = ()
    recorded_keys: Sequence[str] | None = None


def _given_audio(mixtures: list[Mixture], systems: Mapping[str, Denoising]) -> _Audio:
    """Nothing is known of the arrays' noise, so models are the general ones, as in `enhance`."""
    defaults = ["noise.types=null"]
    if any(isinstance(system, str) for system in systems.values()):
        defaults.append("denoiser.supervision=none")
    if all(mixture.utterance.words is None for mixture in mixtures):
        defaults.append(METRICS_WITHOUT_WORDS)
    dataset_of = partial(Selection.given, mixtures=mixtures, origin=_ARRAYS)
    return _Audio(dataset_of, mixtures[0].audio.sample_rate, defaults, ARRAY_KEYS)


def _as_list(name: str, texts: object) -> list[Any]:
    if isinstance(texts, str):
        return [texts]
    if isinstance(texts, Mapping) or not isinstance(texts, Iterable):
        raise BenchError(f"{name} must be a list of texts, not a {type(texts).__name__}")
    return list(texts)


def _check_systems(systems: object, arguments: Arguments) -> None:
    if not isinstance(systems, Mapping) or not systems:
        raise BenchError(
            'systems must be a dict of named denoisers, as in {"mine": f, "classic": "logmmse"}'
        )
    for label, system in systems.items():
        if not isinstance(label, str) or not label.strip():
            raise BenchError(f"a system's name must be text, not {label!r}")
        if isinstance(system, str):
            arguments.catalogue.file("denoiser", system)
        elif not callable(system):
            raise BenchError(
                f"{label} must be a function f(noisy, sample_rate) or the name of a built-in "
                f"denoiser, not a {type(system).__name__}"
            )


def _own_overrides(
    systems: Mapping[str, Denoising], metrics: Sequence[str] | None, arguments: Arguments
) -> list[str]:
    """The overrides that the other arguments stand for."""
    if arguments.launcher or {"denoiser", "experiment"} & set(arguments.keys):
        raise BenchError(
            "evaluate() takes its denoisers from its first argument, and no experiment or launcher"
        )
    own = []
    if built_in := [system for system in systems.values() if isinstance(system, str)]:
        own.append(f"denoiser={','.join(map(repr, built_in))}")
    elif keys := [
        key
        for key in arguments.keys
        if re.match(rf"denoiser\.(?!({MIX_BACK}|{SAMPLE_RATE})$)", key)
    ]:
        raise BenchError(f"{keys[0]} is for a built-in denoiser, and none is among the systems")
    if metrics is not None:
        if "metrics" in arguments.keys:
            raise BenchError("metrics is given twice: as an argument and among the overrides")
        names = [str(name) for name in _as_list("metrics", metrics)]
        for name in names:
            arguments.catalogue.file("metric", name)
        own.append(f"metrics=[{','.join(map(repr, names))}]")
    return own


def _refuse_without_noisy(**arguments: object) -> None:
    if given := [name for name, value in arguments.items() if value is not None]:
        raise BenchError(f"{given[0]} belongs to arrays: add noisy=[...], the audio to denoise")


def _systems_of(
    systems: Mapping[str, System | str], asked: Collection[str], job: Job
) -> Iterator[System]:
    """Those built-in denoisers that this job sets, and every callable with its common keys."""
    config = job.config["denoiser"]
    common = {key: config[key] for key in (MIX_BACK, SAMPLE_RATE) if f"denoiser.{key}" in asked}
    swept = {
        key: x
        for key, x in job.swept.items()
        if key.removeprefix("denoiser.") in common and "." in key
    }
    for label, system in systems.items():
        if isinstance(system, System):
            own = {**system.config, **common}
            yield replace(system, label=label_of(label, swept), config=own, swept=swept)
        elif system == config["name"]:
            yield system_of(job, label)


def _refuse_without_output(plan: Plan, results: Results) -> None:
    """If every system failed on every mixture, there is nothing to return."""
    rows = [row for row in plan.rows if row.system is not INPUT]
    if not any(row.outcome.output for row in rows):
        function = rows[0].system.in_process
        cause = function.last_error if isinstance(function, LiveFunction) else None
        raise BenchError("\n".join(results.total_failures)) from cause
