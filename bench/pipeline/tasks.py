"""What a worker does: train a model, or denoise and score one mixture for several systems.

The cache holds two things for a row. Under the key of its model and mixture lie the facts of the
output, its hash among them. Under the hash of the audio that was scored lie the scores.
"""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any, TypeVar

from bench.audio import LENGTH_TOLERANCE_S
from bench.cache import Cache
from bench.corpus.manifest import Mixture
from bench.errors import BenchError, CacheError, ScoreError, describe, is_full_disk
from bench.fingerprint import fingerprint
from bench.pipeline.fitting import Model, fitted, forget_fitted
from bench.pipeline.workers import Failure
from bench.scoring import Sample, Scorer, Values
from bench.systems.checks import level_db
from denoisers.base import Audio, DenoiserError

Result = TypeVar("Result")
_LONGEST_REASON = 400


@dataclass(frozen=True)
class Output:
    """A system's checked output. The real-time factor is its time over that of the audio."""

    audio: Audio
    delay_ms: float
    real_time_factor: float


@dataclass(frozen=True)
class OutputFacts:
    """What is kept of an output. The two keys lead to its samples and its scores in the cache."""

    audio_key: str
    scores_key: str
    level_db: float | None
    delay_ms: float
    real_time_factor: float


@dataclass
class Outcome:
    """What is known of one row: its output, or the `fault` that left it without one.

    `values` and `failures` are by scorer: each has its values or a reason of its own.
    """

    output: OutputFacts | None = None
    fault: str = ""
    values: dict[str, Values] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    kept_bytes: int = 0


@dataclass(frozen=True)
class Request:
    """One row of a task: the model to run or its finished output, and the output's cache key."""

    source: Model | Output
    key: str | None
    keep_audio: bool
    blamed_as: str = "denoiser"


@dataclass(frozen=True)
class Task:
    """The rows of one mixture. It is read and mixed once for them all."""

    mixture: Mixture
    requests: list[Request]
    scorers: list[Scorer]
    sample_rate: int
    cache: Cache


def attempt(function: Callable[..., Result], *arguments: Any) -> Result | Failure:
    """Call a function that may run the user's code, which may raise anything."""
    try:
        return function(*arguments)
    except (Exception, SystemExit) as error:
        if isinstance(error, CacheError) or is_full_disk(error):
            raise
        reason = str(error) if isinstance(error, DenoiserError) else describe(error)
        return Failure(reason[:_LONGEST_REASON])


def train(learner: Model | Scorer) -> Failure | None:
    """Fit a model or a recognizer, so that the cache has what it learned."""
    forget_fitted(keep=[learner])
    result = attempt(fitted, learner)
    return result if isinstance(result, Failure) else None


def train_and_probe(model: Model, mixture: Mixture) -> Failure | str | None:
    """As `train`, for a denoiser from outside. Returns a hash of its output for one mixture.

    Such a denoiser may load weights or run scripts that we cannot see. The hash joins its cache
    key, so that a change to any of them recomputes its rows. It is None if there was no output.
    """
    if failure := train(model):
        return failure
    output = attempt(denoise, model, mixture)
    return None if isinstance(output, Failure) else fingerprint(output.audio, output.delay_ms)


def denoise(model: Model, mixture: Mixture, noisy: Audio | None = None) -> Output:
    """Run a model on a mixture. `noisy` is the mixture's audio, if that has been read already."""
    process, rate = fitted(model), model.training.sample_rate
    if noisy is None:
        noisy = mixture.audio.read(rate)
    started = time.perf_counter()
    audio, delay_ms = process(noisy, mixture)
    return Output(audio, delay_ms, (time.perf_counter() - started) * rate / len(noisy))


def look_up(key: str | None, scorers: list[Scorer], cache: Cache) -> Outcome:
    """What the cache knows of the row with this key."""
    if key is None or not (facts := cache.values("outputs", key)):
        return Outcome()
    output = OutputFacts(**facts)
    known = cache.values("scores", output.scores_key)
    values = {scorer.name: known[scorer.digest] for scorer in scorers if scorer.digest in known}
    return Outcome(output, values=values)


def run_task(task: Task) -> list[Outcome]:
    """An outcome for each request. Only what the cache lacks is computed."""
    models = [request.source for request in task.requests if isinstance(request.source, Model)]
    forget_fitted(keep=[*models, *task.scorers])
    heard = attempt(_read, task.mixture, task.sample_rate)
    if isinstance(heard, Failure):
        return [Outcome(fault=f"input: {heard.reason}") for _ in task.requests]
    return [_run_request(task, request, *heard) for request in task.requests]


def _read(mixture: Mixture, rate: int) -> tuple[Audio, Audio | None]:
    """The noisy audio, and its clean reference if it has one."""
    noisy = mixture.audio.read(rate)
    if mixture.reference is None:
        return noisy, None
    clean = noisy if mixture.reference is mixture.audio else mixture.reference.read(rate)
    if abs(len(noisy) - len(clean)) > LENGTH_TOLERANCE_S * rate:
        raise BenchError("the noisy file and its clean reference differ in length")
    return noisy, clean


def _run_request(task: Task, request: Request, noisy: Audio, clean: Audio | None) -> Outcome:
    output = attempt(_cached_or_new, task, request, noisy)
    if isinstance(output, Failure):
        return Outcome(fault=f"{request.blamed_as}: {output.reason}")
    audio_key, words = fingerprint(output.audio), task.mixture.utterance.words
    facts = OutputFacts(
        audio_key,
        scores_key=fingerprint(audio_key, clean, words, task.sample_rate),
        level_db=None if clean is None else level_db(clean, output.audio),
        delay_ms=output.delay_ms,
        real_time_factor=output.real_time_factor,
    )
    outcome = Outcome(facts)
    if request.keep_audio and not task.cache.has("audio", audio_key):
        task.cache.keep_array("audio", audio_key, output.audio)
        outcome.kept_bytes = output.audio.nbytes
    if request.key is not None:
        task.cache.keep_values("outputs", request.key, asdict(facts))

    known, new = task.cache.values("scores", facts.scores_key), {}
    for scorer in task.scorers:
        if scorer.digest in known:
            outcome.values[scorer.name] = known[scorer.digest]
            continue
        values = attempt(_score, scorer, task, output.audio, clean)
        if isinstance(values, Failure):
            outcome.failures[scorer.name] = values.reason
            continue
        outcome.values[scorer.name] = values
        if scorer.digest is not None:
            new[scorer.digest] = values
    if new:
        task.cache.keep_values("scores", facts.scores_key, known | new)
    return outcome


def _cached_or_new(task: Task, request: Request, noisy: Audio) -> Output:
    if isinstance(request.source, Output):
        return request.source
    facts = look_up(request.key, [], task.cache).output
    if facts and (audio := task.cache.array("audio", facts.audio_key)) is not None:
        return Output(audio, facts.delay_ms, facts.real_time_factor)
    return denoise(request.source, task.mixture, noisy)


def _score(scorer: Scorer, task: Task, output: Audio, clean: Audio | None) -> Values:
    words = task.mixture.utterance.words
    if scorer.needs_transcript and words is None:
        raise ScoreError("no transcript")
    if scorer.needs_reference and clean is None:
        raise ScoreError("no clean reference")
    # Copies, so that no scorer can change what the next one hears.
    reference = None if clean is None else clean.copy()
    values: Values = fitted(scorer)(Sample(output.copy(), task.sample_rate, reference, words))
    return values
