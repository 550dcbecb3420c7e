"""Giving outputs to scorers, in batches where they want them, and caching what they measure."""

from dataclasses import dataclass, field

import numpy as np

from bench.audio import resample
from bench.cache import Cache
from bench.pipeline.failures import Failure, attempt
from bench.pipeline.fitting import fitted
from bench.pipeline.outputs import Heard
from bench.scoring import Sample, Scorer, Values
from bench.systems.checks import level_matched
from denoisers.base import Audio

#: In a measurement, the entry that holds the same again for the output at the reference's level.
LEVEL_MATCHED = "level matched"

#: What scorers have measured of one output, by their digests.
Measured = dict[str, Values | Failure]


@dataclass(frozen=True)
class Unmeasured:
    """An output that waits for scorers. Their results go into `measured`, and into the cache."""

    audio: Audio
    heard: Heard
    measured: Measured
    cache: Cache
    key: str
    _unsaved: dict[str, Values] = field(default_factory=dict)

    def record(self, scorer: Scorer, result: Values | Failure) -> None:
        if not isinstance(result, Failure):
            if not scorer.ignores_level:
                result = result | self._at_matched_level(scorer, result)
            if scorer.is_cached:
                self._unsaved[scorer.digest] = result
        self.measured[scorer.digest] = result

    def _at_matched_level(self, scorer: Scorer, at_own_level: Values) -> Values:
        anchor = self.heard.anchors[0]
        if np.array_equal(self.audio, anchor):  # as the input is, where there is no reference
            return {LEVEL_MATCHED: at_own_level}
        matched = level_matched(anchor, self.audio, self.heard.sample_rate)
        [result] = measure(scorer, [(matched, self.heard)])
        return {} if isinstance(result, Failure) else {LEVEL_MATCHED: result}

    def save(self) -> None:
        if self._unsaved:
            known = self.cache.values("scores", self.key)
            self.cache.keep_values("scores", self.key, known | self._unsaved)
            self._unsaved.clear()


@dataclass
class Batches:
    """Outputs wait here until their scorer's batch is full."""

    _waiting: dict[str, tuple[Scorer, list[Unmeasured]]] = field(default_factory=dict)

    def add(self, output: Unmeasured, scorers: list[Scorer]) -> None:
        full = []
        for scorer in scorers:
            _, batch = self._waiting.setdefault(scorer.digest, (scorer, []))
            batch.append(output)
            if len(batch) == scorer.batch_size:
                full.append(scorer.digest)
        self._measure(full)

    @property
    def are_finished(self) -> bool:
        return not self._waiting

    def finish(self) -> None:
        self._measure(list(self._waiting))

    def _measure(self, digests: list[str]) -> None:
        batches = [self._waiting.pop(digest) for digest in digests]
        for scorer, batch in batches:
            results = measure(scorer, [(output.audio, output.heard) for output in batch])
            for output, result in zip(batch, results, strict=True):
                output.record(scorer, result)
        for _, batch in batches:
            for output in batch:
                output.save()


def measure(scorer: Scorer, batch: list[tuple[Audio, Heard]]) -> list[Values | Failure]:
    """If a batch fails, each output is tried alone, so that only the one at fault fails."""
    results = attempt(lambda: fitted(scorer)([_sample(scorer, *each) for each in batch]))
    if not isinstance(results, Failure):
        return list(results)
    return [results] if len(batch) == 1 else [measure(scorer, [each])[0] for each in batch]


def _sample(scorer: Scorer, audio: Audio, heard: Heard) -> Sample:
    """All through one resampler, and as copies, so that no scorer changes what the next hears."""
    rate = scorer.rate(heard.sample_rate)
    audio, heard = resample(audio, heard.sample_rate, rate), heard.at(rate)
    reference = heard.clean.copy() if scorer.needs_reference and heard.clean is not None else None
    noisy = heard.noisy.copy() if scorer.needs_noisy_input else None
    return Sample(audio.copy(), rate, reference, noisy)
