"""What a worker does: train a model, or denoise and measure one mixture for several systems.

The cache holds two things for a row. Under the key of its model and mixture lie the facts of the
output, its hash among them. Under the hash of the audio lies what the scorers measured in it.
"""

from dataclasses import asdict, dataclass, field

from bench.cache import Cache
from bench.corpus.manifest import Mixture
from bench.pipeline.failures import Failure, attempt
from bench.pipeline.fitting import Model, fitted, forget_models, forget_scorers
from bench.pipeline.measuring import Batches, Measured, Unmeasured, measure
from bench.pipeline.outputs import Heard, Output, OutputFacts, denoise, read_and_denoise, sketch
from bench.scoring import Scorer
from denoisers.base import Audio


@dataclass
class Result:
    """What a worker or the cache has of one row: its output, or the `fault` that left it none."""

    output: OutputFacts | None = None
    fault: str = ""
    measured: Measured = field(default_factory=dict)
    #: The digests of scorers that fail on the reference itself, where no noisy input shows that.
    unscorable: list[str] = field(default_factory=list)
    #: The output, if a scorer on a GPU has yet to measure it.
    for_gpu: Unmeasured | None = None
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
    mix_back: float
    scorers: list[Scorer]
    key: str | None
    known: OutputFacts | None
    keep_audio: bool
    is_foreign: bool
    blamed_as: str = "denoiser"


@dataclass(frozen=True)
class Task:
    """The rows of one mixture. It is read and mixed once for them all.

    Neighbouring requests with one model, which differ in `mix_back`, share its output.
    """

    mixture: Mixture
    requests: list[Request]
    sample_rate: int
    cache: Cache


def train(learner: Model | Scorer) -> Failure | None:
    """Fit a model or a recognizer, so that the cache has what it learned."""
    if isinstance(learner, Model):
        forget_models(keep=[learner])
    else:
        forget_scorers(keep=[learner])
    result = attempt(fitted, learner)
    return result if isinstance(result, Failure) else None


def sketches(rows: list[tuple[Model, Mixture]]) -> list[list[float] | None]:
    """Denoise in this order, and keep nothing but each output's sketch. A failure has none."""
    forget_models()
    outputs = (attempt(read_and_denoise, model, mixture) for model, mixture in rows)
    return [None if isinstance(output, Failure) else sketch(output.audio) for output in outputs]


def look_up(kind: str, key: str | None, cache: Cache) -> Result:
    """What the cache knows of the row with this key."""
    if key is None or not (facts := cache.values(kind, key)):
        return Result()
    output = OutputFacts(**facts)
    return Result(output, measured=cache.values("scores", output.scores_key))


def run_task(task: Task) -> list[Result]:
    """A result for each request. Only what the cache lacks is computed."""
    forget_models(keep=[each.source for each in task.requests if isinstance(each.source, Model)])
    scorers = [scorer for request in task.requests for scorer in request.scorers]
    if any(scorer.trains for scorer in scorers):  # A row with no transcript unloads no recognizer.
        forget_scorers(keep=scorers)
    heard = attempt(Heard.read, task.mixture, task.sample_rate)
    if isinstance(heard, Failure):
        return [Result(fault=f"input: {heard.reason}") for _ in task.requests]
    work = _Work(heard, task.cache)
    results = [work.result(request) for request in task.requests]
    work.batches.finish()
    if heard.clean is heard.noisy:
        for request, result in zip(task.requests, results, strict=True):
            result.unscorable = _unscorable(request.scorers, result.measured, heard)
    return results


@dataclass
class _Work:
    """One task under way."""

    heard: Heard
    cache: Cache
    batches: Batches = field(default_factory=Batches)
    _latest: tuple[str, Output | Failure] | None = None

    def result(self, request: Request) -> Result:
        cache, facts = self.cache, request.known
        if facts and (audio := cache.array("audio", facts.audio_key)) is not None:
            return self._measured(Result(facts), audio, request.scorers)

        own = self._denoised(request.source)
        if isinstance(own, Failure):
            return Result(fault=f"{request.blamed_as}: {own.reason}")
        output = own.mixed_back(self.heard, request.mix_back)
        facts = OutputFacts.of(output, self.heard, sketch(own.audio) if request.is_foreign else [])
        result = Result(facts, was_denoised=True)
        if request.keep_audio and not cache.has("audio", facts.audio_key):
            cache.keep_array("audio", facts.audio_key, output.audio)
            result.kept_bytes = output.audio.nbytes
        if request.key is not None:
            kind = "unfinished" if request.is_foreign else "outputs"
            cache.keep_values(kind, request.key, asdict(facts))
        return self._measured(result, output.audio, request.scorers)

    def _denoised(self, source: Model | Output) -> Output | Failure:
        if isinstance(source, Output):
            return source
        if self._latest is None or self._latest[0] != source.digest:
            self._latest = source.digest, attempt(denoise, source, self.heard)
        return self._latest[1]

    def _measured(self, result: Result, audio: Audio, scorers: list[Scorer]) -> Result:
        """The result, in which each scorer's measurement stands once the batches are finished."""
        assert result.output is not None
        key = result.output.scores_key
        result.measured = self.cache.values("scores", key)
        output = Unmeasured(audio, self.heard, result.measured, self.cache, key)
        lacking = [scorer for scorer in scorers if scorer.digest not in result.measured]
        self.batches.add(output, [scorer for scorer in lacking if not scorer.uses_gpu])
        result.for_gpu = output if any(scorer.uses_gpu for scorer in lacking) else None
        result.was_scored = bool(lacking)
        return result


def _unscorable(scorers: list[Scorer], measured: Measured, heard: Heard) -> list[str]:
    failed = [each for each in scorers if isinstance(measured.get(each.digest), Failure)]
    return [
        scorer.digest
        for scorer in failed
        if [measured[scorer.digest]] == measure(scorer, [(heard.noisy, heard)])
    ]
