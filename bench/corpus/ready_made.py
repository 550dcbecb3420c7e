"""A noisy recording that came with its clean speech, and the checks that the two are a pair."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from bench.audio import LENGTH_TOLERANCE_S
from bench.corpus.alignment import Shift, align
from bench.corpus.manifest import Mixture, Signal
from bench.errors import BenchError, ScoreError, refuse
from bench.fingerprint import fingerprint
from denoisers.base import Audio

#: Clean speech has at least this range, and a swapped pair differs by at least the margin.
CLEAN_RANGE_DB, MARGIN_DB = 25, 6
#: So many pairs, spread over a corpus, show whether all of it is swapped or mismatched.
_SAMPLED = 16


class Recording(Signal, Protocol):
    """A file or an array, whose `str` names it for the user."""

    @property
    def duration_s(self) -> float: ...

    def read_against(self, reference: Audio, sample_rate: int) -> Audio: ...


@dataclass(frozen=True)
class ReadyMade:
    """A noisy recording as systems hear it: without any delay or inversion against the clean."""

    noisy: Recording
    clean: Recording

    @cached_property
    def digest(self) -> str:
        return fingerprint(self.noisy, self.clean)

    @property
    def sample_rate(self) -> int:
        return self.noisy.sample_rate

    def read(self, sample_rate: int) -> Audio:
        return self.aligned(self.clean.read(sample_rate), sample_rate)[0]

    def aligned(self, clean: Audio, sample_rate: int) -> tuple[Audio, Shift | None]:
        """Raises if the two are no pair. With under a second of audio, that cannot be told."""
        try:
            noisy, shift = align([clean], self.noisy.read_against(clean, sample_rate), sample_rate)
        except ScoreError as error:
            raise BenchError(f"{self.noisy} does not fit {self.clean}: {error}") from error
        if shift is None and len(clean) > sample_rate:
            raise BenchError(f"{self.noisy} and {self.clean} seem to be different speech")
        if _holds_the_noise(clean, noisy):
            raise BenchError(f"{self.noisy} and {self.clean} seem to be swapped")
        return noisy, shift


def check_pairs(mixtures: Sequence[Mixture], sample_rate: int) -> None:
    """Refuse pairs of unequal length, and a corpus of which many pairs are swapped or unrelated.

    A sample shows that. A single such pair is found when it is scored, and fails its own rows.
    """
    pairs = [mixture.audio for mixture in mixtures if isinstance(mixture.audio, ReadyMade)]
    unequal = [
        p for p in pairs if abs(p.noisy.duration_s - p.clean.duration_s) > LENGTH_TOLERANCE_S
    ]
    refuse([problem for pair in unequal if (problem := _problem(pair, sample_rate))])
    sample = pairs[:: len(pairs) // _SAMPLED + 1]
    problems = [problem for pair in sample if (problem := _problem(pair, sample_rate))]
    if len(problems) > len(sample) / 4:
        refuse(problems, most=3)


def _problem(pair: ReadyMade, sample_rate: int) -> str:
    clean = pair.clean.read(sample_rate)
    try:
        noisy, _ = pair.aligned(clean, sample_rate)
    except BenchError as error:
        return str(error)
    is_swapped = looks_swapped(clean, noisy, sample_rate)
    return f"{pair.noisy} and {pair.clean} seem to be swapped" if is_swapped else ""


def looks_swapped(clean: Audio, other: Audio, sample_rate: int) -> bool:
    """Whether the pauses of what is called clean are noisy, and far more so than the other's."""
    ours, theirs = (_range_db(audio, sample_rate) for audio in (clean, other))
    return ours < min(theirs - MARGIN_DB, CLEAN_RANGE_DB)


def _range_db(audio: Audio, sample_rate: int) -> float:
    """How far the loud frames stand above the quiet ones."""
    energy = np.add.reduceat(audio**2, np.arange(0, len(audio), sample_rate // 50))
    quiet, loud = np.quantile(energy, [0.1, 0.95]) + 1e-20
    return float(10 * np.log10(loud / quiet))


def _holds_the_noise(clean: Audio, noisy: Audio) -> bool:
    """Whether clean is noisy plus something that is uncorrelated with it and fills its pauses.

    This shows a swap at a high SNR too, where both sides have a wide range.
    """
    length = min(len(clean), len(noisy))
    clean, noisy = clean[:length], noisy[:length]
    added = (clean - noisy).astype(float)
    is_independent = abs(added @ noisy) < 0.05 * np.linalg.norm(added) * np.linalg.norm(noisy)
    ours, theirs = (np.quantile(np.abs(audio), 0.1) for audio in (clean, noisy))
    return bool(is_independent and ours > 1.4 * theirs)
