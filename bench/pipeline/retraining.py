"""Giving each system a recognizer of its own, trained on what that system makes of noisy speech."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace

from bench.audio import resample, working_rate
from bench.cache import Cache
from bench.corpus.manifest import Mixture, Recordings
from bench.corpus.text import plain_words
from bench.errors import BenchError, ScoreError
from bench.pipeline import foreign
from bench.pipeline.protocol import Protocol
from bench.pipeline.rows import Outcome, Row, rows_of
from bench.recognizers.word_scorer import WordScorer
from bench.systems import INPUT, System
from denoisers.base import Audio


@dataclass(frozen=True)
class CachedOutput:
    """A system's output for a training mixture, by the hash of its samples."""

    cache: Cache
    key: str
    sample_rate: int

    @property
    def digest(self) -> str:
        return self.key

    def read(self, sample_rate: int) -> Audio:
        if (audio := self.cache.array("audio", self.key)) is None:
            raise ScoreError("another run took the denoised training audio from the cache")
        return resample(audio, self.sample_rate, sample_rate)


def retrain(rows: list[Row], denoise: Callable[[list[Row]], object]) -> dict[str, str]:
    """Give the rows their retrained scorers. `denoise` puts rows' outputs into the cache.

    Returns why any scorer will have nothing to learn from, by its digest.
    """
    by_protocol: dict[Protocol, dict[System, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        if row.system is not INPUT:
            by_protocol[row.protocol][row.system].append(row)
    untrained: dict[str, str] = {}
    for protocol, by_system in by_protocol.items():
        if not (mixtures := _mixtures_to_denoise(protocol)):
            continue
        training = _training_rows(protocol, mixtures, list(by_system))
        denoise(_not_in_the_cache(training))
        foreign.finish(training)
        for system, own in by_system.items():
            outputs = [row for row in training if row.system is system]
            recordings = _recordings(outputs)
            scorers = [
                replace(each, training=recordings) if isinstance(each, WordScorer) else each
                for each in protocol.scorers
            ]
            for row in own:
                row.scorers = scorers
            if failed := next((row for row in outputs if row.failure), None):
                reason = f"no training audio from {failed.mixture.name}: {failed.failure}"
                untrained |= {s.digest: reason for s in scorers if isinstance(s, WordScorer)}
    return untrained


def _mixtures_to_denoise(protocol: Protocol) -> list[Mixture]:
    scorer = next((each for each in protocol.scorers if isinstance(each, WordScorer)), None)
    return scorer.mixtures_to_denoise(protocol.dataset) if scorer else []


def _training_rows(protocol: Protocol, mixtures: list[Mixture], systems: list[System]) -> list[Row]:
    if elsewhere := [system.label for system in systems if system.reads_files]:
        raise BenchError(f"{elsewhere[0]} was made elsewhere, so it cannot denoise training audio")
    # In this order, a worker keeps one model for long.
    mixtures = sorted(mixtures, key=lambda each: (each.noise, each.utterance.speaker))
    utterances = [mixture.utterance for mixture in mixtures]
    dataset = replace(protocol.dataset, mixtures=mixtures, utterances=utterances)
    return rows_of(replace(protocol, dataset=dataset, scorers=[], parts=[]), systems)


def _not_in_the_cache(rows: list[Row]) -> list[Row]:
    for row in rows:
        row.must_keep_audio = True
        row.look_up()
        if (output := row.outcome.output) and not row.protocol.cache.has("audio", output.audio_key):
            row.outcome = Outcome()
    return [row for row in rows if not row.is_done]


def _recordings(rows: list[Row]) -> Recordings:
    cache, rate = rows[0].protocol.cache, rows[0].protocol.dataset.rate
    signals, transcripts = [], []
    for row in rows:
        if row.outcome.output:
            signals.append(CachedOutput(cache, row.outcome.output.audio_key, rate))
            transcripts.append(plain_words(row.mixture.utterance.words or ()))
    return Recordings(tuple(signals), working_rate(rate), tuple(transcripts))
