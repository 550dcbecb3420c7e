"""What a worker does: fit, denoise and score one mixture for several systems."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from bench.alignment import level_db
from bench.cache import Cache
from bench.corpus.manifest import Mixture
from bench.errors import BenchError, CacheError, is_full_disk
from bench.fingerprint import fingerprint
from bench.metrics import Metric
from bench.recognizers import Listener
from bench.settings import describe
from bench.systems import Lookup, Process, System
from denoisers.base import Audio, DenoiserError, Training


@dataclass(frozen=True)
class Model:
    """A system with its training data. `probe` stands for what only running it can reveal."""

    system: System
    training: Training
    probe: str = ""

    @cached_property
    def digest(self) -> str:
        data = self.training
        return fingerprint(
            self.system, data.sample_rate, data.speech, data.noise, data.seed, self.probe
        )

    def fit(self, cache: Cache) -> Process:
        return self.system.fit(self.training)

    def key(self, mixture: Mixture) -> str:
        """The cache key of one row."""
        denoiser = self.system.denoiser
        extra = denoiser.identity(mixture) if isinstance(denoiser, Lookup) else ""
        return fingerprint(self, mixture, mixture.utterance.words, extra)


@dataclass(frozen=True)
class Task:
    """One mixture, and the models that have yet to be scored on it, by their rows' keys."""

    mixture: Mixture
    models: dict[str, Model]
    scorers: dict[str, Metric | Listener]
    sample_rate: int
    cache: Cache
    keep_audio: bool = True


@dataclass
class Outcome:
    """`values` has the output's measurements under "output", and each scorer's under its digest."""

    values: dict[str, Any] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)
    kept_bytes: int = 0

    @contextmanager
    def blaming(self, culprit: str) -> Iterator[None]:
        """Record an exception as this row's failure, and go on."""
        try:
            yield
        except (Exception, SystemExit) as error:  # the user's code may raise anything
            if isinstance(error, CacheError) or is_full_disk(error):
                raise
            reason = str(error) if isinstance(error, DenoiserError) else describe(error)
            self.failures.append(f"{culprit}: {reason[:400]}")


_fitted: dict[str, Any] = {}


def fitted(learner: Model | Listener, cache: Cache) -> Any:
    """Fit once per process, for as long as tasks keep asking for it."""
    if learner.digest not in _fitted:
        _fitted[learner.digest] = learner.fit(cache)
    return _fitted[learner.digest]


def _forget_all_but(learners: list[Any]) -> None:
    for digest in set(_fitted) - {learner.digest for learner in learners}:
        _fitted.pop(digest, None)


def prepare(learner: Model | Listener, mixture: Mixture, cache: Cache) -> Outcome:
    """Train, so that the cache has the models, and probe a denoiser from outside.

    Such a denoiser may load weights or run scripts that we cannot see. Its output for one mixture
    joins its cache key, so that a change to any of them recomputes its rows.
    """
    outcome = Outcome()
    outside = isinstance(learner, Model) and learner.system.outside
    _forget_all_but([] if outside else [learner])  # a cluster's worker may hold older weights
    with outcome.blaming("denoiser" if isinstance(learner, Model) else "recognizer"):
        process = fitted(learner, cache)
        if isinstance(learner, Model) and outside:
            # If it fails here, nothing is known of it, and no earlier result may be trusted.
            outcome.values["probe"] = str(time.time_ns())
            with Outcome().blaming("denoiser"):
                noisy = mixture.audio.read(learner.training.sample_rate)
                outcome.values["probe"] = fingerprint(process(mixture, noisy))
            _fitted[replace(learner, probe=outcome.values["probe"]).digest] = process
    return outcome


def evaluate(task: Task) -> dict[str, Outcome]:
    """Compute what the cache lacks for each of the task's rows."""
    _forget_all_but([*task.models.values(), *task.scorers.values()])
    unreadable = Outcome()
    with unreadable.blaming("input"):
        clean = task.mixture.utterance.audio.read(task.sample_rate)
        noisy = task.mixture.audio.read(task.sample_rate)
        if abs(len(noisy) - len(clean)) > task.sample_rate // 10:
            raise BenchError("the noisy file and its clean reference differ in length")
    if unreadable.failures:
        return dict.fromkeys(task.models, unreadable)
    return {key: _evaluate(task, key, clean, noisy) for key in task.models}


def _evaluate(task: Task, key: str, clean: Audio, noisy: Audio) -> Outcome:
    known = task.cache.scores(key)
    outcome = Outcome(dict(known))
    with outcome.blaming("denoiser"):
        output = _output(task, key, clean, noisy, outcome)
    if outcome.failures:
        return Outcome(failures=outcome.failures)
    for name, scorer in task.scorers.items():
        if scorer.digest not in outcome.values:
            with outcome.blaming(name):
                outcome.values[scorer.digest] = _score(scorer, task, clean, output)
    if outcome.values != known:
        task.cache.keep_scores(key, outcome.values)
    return outcome


def _output(task: Task, key: str, clean: Audio, noisy: Audio, outcome: Outcome) -> Audio:
    if "output" in outcome.values and (kept := task.cache.array("audio", key)) is not None:
        return kept
    model = task.models[key]
    process: Callable[..., tuple[Audio, float]] = fitted(model, task.cache)
    started = time.perf_counter()
    output, delay_ms = process(task.mixture, noisy)
    outcome.values["output"] = {
        "level_db": level_db(clean, output),
        "delay_ms": delay_ms,
        "real_time_factor": (time.perf_counter() - started) * task.sample_rate / len(noisy),
    }
    if task.keep_audio and not isinstance(model.system.denoiser, Lookup):
        task.cache.keep_array("audio", key, output)
        outcome.kept_bytes = output.nbytes
    return output


def _score(scorer: Metric | Listener, task: Task, clean: Audio, output: Audio) -> dict[str, Any]:
    if isinstance(scorer, Metric):
        return scorer(clean.copy(), output.copy(), task.sample_rate)
    if task.mixture.utterance.words is None:
        raise BenchError("no transcript")
    counts: dict[str, Any] = fitted(scorer, task.cache)(task.mixture.utterance.words, output)
    return counts
