"""Scoring a setting in rounds, so that a poor one shows after a small part of the test."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from bench.errors import BenchError
from bench.pipeline.rows import Row
from bench.scoring import Score, Scorer
from bench.stats.intervals import Floats

#: Mixtures in the first round. Each further round doubles the number that have been scored.
FIRST_ROUND = 8


def rounds(rows: Sequence[Row], seed: int) -> list[list[int]]:
    """For one system's rows, the places of those that are new in each round.

    Every round is a fair sample of the test: the conditions take turns, and each starts at another
    utterance.
    """
    by_condition = defaultdict(list)
    for place, row in enumerate(rows):
        mixture, own_seed = row.mixture, row.protocol.dataset.seed
        by_condition[mixture.noise, mixture.snr_db, mixture.distortion, own_seed].append(place)
    random = np.random.default_rng(seed)
    names = sorted({row.mixture.utterance.name for row in rows})
    shuffled = dict(zip(names, random.permutation(len(names)), strict=True))
    turns, count = {}, len(by_condition)
    for turn, places in zip(random.permutation(count), by_condition.values(), strict=True):
        places.sort(key=lambda place: shuffled[rows[place].mixture.utterance.name])
        start = turn * len(places) // count
        for step, place in enumerate(places[start:] + places[:start]):
            turns[place] = (step + (turn + 0.5) / count) / len(places)
    order, found = sorted(turns, key=lambda place: turns[place]), list[list[int]]()
    while (done := sum(map(len, found))) < len(order):
        # In the rows' own order, a worker keeps one set of models for long.
        found.append(sorted(order[done : max(2 * done, FIRST_ROUND)]))
    return found


def terms(rows: Sequence[Row], score: Score) -> Floats:
    """(2, rows): each row's numerator and denominator of the score, or NaN where it has none."""
    found = np.full((2, len(rows)), np.nan)
    for place, row in enumerate(rows):
        if score.columns[0] in (values := row.values):
            found[:, place] = (
                score.counts.terms(values) if score.counts else (values[score.name], 1)
            )
    return found


def score_named(key: str, name: str, scorers: Sequence[Scorer]) -> tuple[Score, Scorer]:
    """The score that the value of `key` names, and the scorer that gives it."""
    by_name = {score.name: (score, scorer) for scorer in scorers for score in scorer.scores}
    if name not in by_name:
        raise no_such_score(key, name, by_name)
    return by_name[name]


def no_such_score(key: str, name: str, names: Iterable[str]) -> BenchError:
    return BenchError(
        f"{key}={name} names no score of this run's metrics. Choose from: {', '.join(names)}"
    )


def check_given(rows: Sequence[Row], score: Score) -> None:
    """Raise if its metric works on this audio and does not give it, as wideband PESQ at 8 kHz."""
    for row in rows:
        if row.is_done and not row.failure and score.columns[0] not in row.values:
            given = ", ".join(name for name in row.values if not name.endswith("_level_matched"))
            rate = row.protocol.dataset.rate
            raise BenchError(f"there is no {score.name} for audio at {rate} Hz, only {given}")
