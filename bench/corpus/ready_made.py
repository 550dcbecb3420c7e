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
        try:
            return align([clean], self.noisy.read(sample_rate), sample_rate)
        except ScoreError as error:
            raise BenchError(f"{self.noisy} does not fit {self.clean}: {error}") from error


def check_pairs(mixtures: Sequence[Mixture], sample_rate: int) -> None:
    """Refuse pairs of unequal length, and a corpus whose two sides are swapped or unrelated."""
    pairs = [mixture.audio for mixture in mixtures if isinstance(mixture.audio, ReadyMade)]
    problems = []
    for pair in pairs:
        if abs(pair.noisy.duration_s - pair.clean.duration_s) > LENGTH_TOLERANCE_S:
            try:
                pair.read(sample_rate)  # A delay may explain it.
            except BenchError as error:
                problems.append(str(error))
    refuse(problems)

    sample = pairs[:: len(pairs) // _SAMPLED + 1]
    swapped, unrelated = [], []
    for pair in sample:
        clean = pair.clean.read(sample_rate)
        noisy, shift = pair.aligned(clean, sample_rate)
        if shift is None:
            unrelated += [pair] if pair.clean.duration_s > 1 else []
        elif looks_swapped(clean, noisy, sample_rate) or _holds_the_noise(clean, noisy):
            swapped.append(pair)
    if len(swapped) > len(sample) / 2:
        raise BenchError(
            f"clean and noisy seem to be swapped: {swapped[0].clean} is noisier than "
            f"{swapped[0].noisy}, as in {len(swapped)} of the {len(sample)} pairs that were tried"
        )
    if len(unrelated) >= max(0.8 * len(sample), 2):
        raise BenchError(
            f"clean and noisy seem to be different speech: {unrelated[0].noisy} bears no likeness "
            f"to {unrelated[0].clean}, as in {len(unrelated)} of the {len(sample)} pairs that "
            "were tried"
        )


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
