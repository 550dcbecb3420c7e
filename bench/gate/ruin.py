"""Finding utterances and single mixtures that a change has ruined.

A test of the mean cannot: when k of n utterances drop alike, t is the same however deep the drop.
So each drop is held against limits, in multiples of the score's least effect. They lie beyond what
retraining a denoiser does, and rise with the luck that the run's other utterances show.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bench.gate.alarms import Alarm
from bench.gate.matching import Match
from bench.scoring import Score
from bench.stats.groups import subtract
from bench.stats.intervals import Codes, Flags, Floats
from bench.store import NOISY

#: No smaller drop is ruin: 0.6 of PESQ, 0.15 of STOI, 6 dB of SegSNR. Half of it raises a doubt.
LEAST = 30
#: A larger drop is ruin whatever the luck, in an utterance and in a single mixture.
MOST_IN_UTTERANCE, MOST_IN_MIXTURE = 45, 60
#: Words are few, so for them the limit starts here, and so many more errors are needed.
LEAST_POINTS, LEAST_ERRORS = 40, 4
#: With so many mixtures, an utterance's median drop is safe from PESQ's occasional wild values.
STEADY_FROM = 3
#: Output that no longer resembles its input needs only this drop.
LEAST_IF_UNLIKE = 5
_MOST_NAMED = 8


@dataclass(frozen=True)
class _Drops:
    """One score's median drop in each utterance or mixture, in least effects."""

    score: Score
    metric: str
    depth: Floats
    is_deep: Flags


def ruined(match: Match, sizes: Mapping[str, float]) -> Iterator[Alarm]:
    """An alarm for each system with ruined utterances, or with some that may be."""
    utterances = match.old.clusters("utterance")
    is_steady = np.bincount(utterances) >= STEADY_FROM
    each_alone = np.arange(len(utterances))
    for index, system in enumerate(match.old.table.names):
        whole = _drops(match, index, utterances, sizes, MOST_IN_UTTERANCE)
        single = _drops(match, index, each_alone, sizes, MOST_IN_MIXTURE)
        if system == NOISY or not whole:
            continue
        in_whole = np.any([each.is_deep for each in whole], axis=0) & is_steady
        deepest = np.fmax.reduce([each.depth for each in single])
        in_single = _confirmed(single) | (_newly_unlike(match, index) & (deepest > LEAST_IF_UNLIKE))
        if (chosen := in_whole[utterances] | in_single).any():
            names = _names(match, chosen, utterances)
            yield Alarm(match.old.label, system, _deepest(single, chosen), f"ruins {names}")
            continue
        far = [(each.depth > LEAST / 2) & (each.score.counts is None) for each in whole]
        doubtful = np.any(far, axis=0)
        if (chosen := doubtful[utterances] | np.any([e.is_deep for e in single], axis=0)).any():
            score = _deepest(single, chosen)
            text = f"falls far in {score} on {_names(match, chosen, utterances)}"
            yield Alarm(match.old.label, system, score, text, fails=False)


def _drops(
    match: Match, system: int, units: Codes, sizes: Mapping[str, float], most: float
) -> list[_Drops]:
    found = []
    for score in match.shared_scores:
        if not (size := max(score.min_effect, sizes[score.name])):
            continue
        before, after = match.values(score)
        drop = score.sign * subtract(before[system], after[system])
        per_row = pd.Series(drop / match.old.table.terms(score).weights)
        depth = np.asarray(per_row.groupby(units).median() / size, float)
        if score.counts:
            more_errors = np.bincount(units, np.nan_to_num(drop)) / 100
            is_deep = (depth >= max(_luck(depth), LEAST_POINTS)) & (more_errors >= LEAST_ERRORS)
        else:
            is_deep = depth >= np.clip(_luck(depth), LEAST, most)
        metric = match.old.metric(score.name).get("name", score.name)
        found.append(_Drops(score, metric, depth, is_deep))
    return found


def _luck(depth: Floats) -> float:
    """How deep a drop chance could explain. Chance moves most utterances, and lifts some."""
    known = depth[np.isfinite(depth)]
    typical = np.median(np.abs(known)) if len(known) >= 6 else 0
    return float(max(6 * typical, -2 * known.min(initial=0)))


def _confirmed(drops: list[_Drops]) -> Flags:
    """Where two metrics agree on a deep drop, or the run's only one finds it beyond all luck."""
    metrics = {each.metric for each in drops}
    if len(metrics) == 1:
        beyond_luck = [each.is_deep & (each.depth >= _luck(each.depth)) for each in drops]
        return np.asarray(np.any(beyond_luck, axis=0))
    votes = [np.any([each.is_deep for each in drops if each.metric == m], axis=0) for m in metrics]
    return np.asarray(np.sum(votes, axis=0) >= 2)


def _newly_unlike(match: Match, system: int) -> Flags:
    """Where the output bears no likeness to its input or reference, and the baseline's did."""
    old, new = match.old.table, match.new.table
    if "polarity" not in new.rows:
        return np.zeros(len(old.mixtures), bool)
    has_output, delay_ms = (match.aligned(new.grid(c))[system] for c in ("polarity", "delay_ms"))
    was_unlike = np.isnan(old.grid("delay_ms")[system]) if "delay_ms" in old.rows else False
    return np.asarray(np.isnan(delay_ms) & ~np.isnan(has_output) & np.logical_not(was_unlike))


def _deepest(drops: list[_Drops], chosen: Flags) -> str:
    return max(drops, key=lambda each: np.nansum(each.depth[chosen])).score.name


def _names(match: Match, chosen: Flags, utterances: Codes) -> str:
    """Each utterance by its name, or by its first chosen mixture if the others are spared."""
    places = np.flatnonzero(chosen)
    codes, firsts = np.unique(utterances[places], return_index=True)
    is_whole = np.bincount(utterances, ~chosen)[codes] == 0
    names = [
        match.old.mixture_name(place, with_condition=not whole)
        for place, whole in zip(places[firsts][:_MOST_NAMED], is_whole, strict=False)
    ]
    more = f" and {len(codes) - len(names):,} more" if len(codes) > len(names) else ""
    return ", ".join(names) + more
