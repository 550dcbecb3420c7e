"""What a worker does: train a model, or denoise and score one mixture for several systems.

The cache holds two things for a row. Under the key of its model and mixture lie the facts of the
output, its hash among them. Under the hash of the audio that was scored lie the scores.
"""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any, TypeVar

from bench.cache import Cache
from bench.corpus.manifest import Mixture
from bench.errors import CacheError, ScoreError, describe, is_full_disk
from bench.pipeline.fitting import Model, fitted, forget_fitted
from bench.pipeline.outputs import Heard, Output, OutputFacts, denoise, read_and_denoise, sketch
from bench.pipeline.workers import Failure
from bench.scoring import Sample, Scorer, Values
from bench.systems.checks import level_matched
from denoisers.base import Audio, DenoiserError

Result = TypeVar("Result")
_LONGEST_REASON = 400


@dataclass
class Outcome:
    """What is known of one row: its output, or the `fault` that left it without one.

    `values` and `failures` are by scorer: each has its values or a reason of its own.
    """

    output: OutputFacts | None = None
    fault: str = ""
    values: dict[str, Values] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    #: The scorers that fail on the reference itself, where no noisy input shows that.
    unscorable: list[str] = field(default_factory=list)
    kept_bytes: int = 0
    #: Whether this run made the output, and any of the scores, or had them from the cache.
    was_denoised: bool = False
    was_scored: bool = False


@dataclass(frozen=True)
class Request:
    """One row of a task: the model to run or its finished output, and the output's cache key.

    `known` is what the cache had of the output. That of foreign code is kept as unfinished.
    """

    source: Model | Output
    key: str | None
    known: OutputFacts | None
    keep_audio: bool
    is_foreign: bool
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


def sketches(rows: list[tuple[Model, Mixture]]) -> list[list[float] | None]:
    """Denoise in this order, and keep nothing but each output's sketch. A failure has none."""
    forget_fitted()
    outputs = (attempt(read_and_denoise, model, mixture) for model, mixture in rows)
    return [None if isinstance(output, Failure) else sketch(output.audio) for output in outputs]


def look_up(kind: str, key: str | None, scorers: list[Scorer], cache: Cache) -> Outcome:
    """What the cache knows of the row with this key."""
    if key is None or not (facts := cache.values(kind, key)):
        return Outcome()
    output = OutputFacts(**facts)
    known = cache.values("scores", output.scores_key)
    values = {scorer.name: known[scorer.digest] for scorer in scorers if scorer.digest in known}
    return Outcome(output, values=values)


def run_task(task: Task) -> list[Outcome]:
    """An outcome for each request. Only what the cache lacks is computed."""
    models = [request.source for request in task.requests if isinstance(request.source, Model)]
    forget_fitted(keep=[*models, *task.scorers])
    heard = attempt(Heard.read, task.mixture, task.sample_rate)
    if isinstance(heard, Failure):
        return [Outcome(fault=f"input: {heard.reason}") for _ in task.requests]
    return [_run_request(task, request, heard) for request in task.requests]


def _run_request(task: Task, request: Request, heard: Heard) -> Outcome:
    cache, facts = task.cache, request.known
    if facts and (audio := cache.array("audio", facts.audio_key)) is not None:
        return _scored(Outcome(facts), audio, task, heard)

    source = request.source
    output = source if isinstance(source, Output) else attempt(denoise, source, heard)
    if isinstance(output, Failure):
        return Outcome(fault=f"{request.blamed_as}: {output.reason}")
    facts = OutputFacts.of(output, heard, with_sketch=request.is_foreign)
    outcome = Outcome(facts, was_denoised=True)
    if request.keep_audio and not cache.has("audio", facts.audio_key):
        cache.keep_array("audio", facts.audio_key, output.audio)
        outcome.kept_bytes = output.audio.nbytes
    if request.key is not None:
        kind = "unfinished" if request.is_foreign else "outputs"
        cache.keep_values(kind, request.key, asdict(facts))
    return _scored(outcome, output.audio, task, heard)


def _scored(outcome: Outcome, audio: Audio, task: Task, heard: Heard) -> Outcome:
    """The outcome with each scorer's values or failure."""
    assert outcome.output is not None
    key = outcome.output.scores_key
    known, new = task.cache.values("scores", key), {}
    for scorer in task.scorers:
        if scorer.digest in known:
            outcome.values[scorer.name] = known[scorer.digest]
            continue
        outcome.was_scored = True
        values = attempt(_score, scorer, audio, heard)
        if isinstance(values, Failure):
            outcome.failures[scorer.name] = values.reason
            if heard.clean is heard.noisy and values == attempt(_score, scorer, heard.noisy, heard):
                outcome.unscorable.append(scorer.name)
            continue
        outcome.values[scorer.name] = values
        if scorer.is_cached:
            new[scorer.digest] = values
    if new:
        task.cache.keep_values("scores", key, known | new)
    return outcome


def _score(scorer: Scorer, output: Audio, heard: Heard) -> Values:
    clean, rate, words = heard.clean, heard.sample_rate, heard.mixture.utterance.words
    if scorer.needs_transcript and words is None:
        raise ScoreError("no transcript")
    if scorer.needs_reference and clean is None:
        raise ScoreError("no clean reference")

    def score(audio: Audio) -> Values:
        """On copies, so that no scorer can change what the next one hears."""
        reference = None if clean is None else clean.copy()
        values: Values = fitted(scorer)(Sample(audio.copy(), rate, reference, words))
        return values

    values = score(output)
    if scorer.ignores_level:
        return values
    matched = attempt(score, level_matched(heard.anchors[0], output, rate))
    if isinstance(matched, Failure):
        return values
    return values | {each.level_matched_column: each.pooled([matched]) for each in scorer.scores}
