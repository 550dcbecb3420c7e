"""Finding utterances and single mixtures that a change has ruined.

A test of the mean cannot: when k of n utterances drop alike, t is the same however deep the drop.
So each drop is held against limits, in multiples of the score's least effect. They lie beyond what
retraining a denoiser does, and rise with the luck that the run's other utterances show.
"""

from collections.abc import Iterable, Iterator, Mapping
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
#: Words are few, so for them the limit starts higher, and so many more errors are needed.
LEAST_IN_WORDS, LEAST_ERRORS = 40, 4
#: PESQ, and what is made from it, gives a wild value now and then. So can a few words. Such a score
#: is believed only in the median of so many mixtures, or if another of the two kinds agrees.
STEADY_FROM = 3
#: Output that no longer resembles its input needs only this drop.
LEAST_IF_UNLIKE = 5
_MOST_NAMED = 8
_CHARACTERS_IN_A_WORD = 5


@dataclass(frozen=True)
class _Drops:
    """One score's median drop in least effects, in each mixture's utterance or in itself alone."""

    score: Score
    depth: Floats
    is_deep: Flags
    is_beyond_luck: Flags

    @property
    def is_erratic(self) -> bool:
        return bool(self.score.counts) or self.score.has_wild_values


def ruined(match: Match, sizes: Mapping[str, float]) -> Iterator[Alarm]:
    """An alarm for each system with ruined utterances, or else with some that may be."""
    utterances = match.old.clusters("utterance")
    is_steady = np.bincount(utterances)[utterances] >= STEADY_FROM
    for index, system in enumerate(match.old.table.names):
        if system == NOISY:
            continue
        by_utterance = _drops(match, index, utterances, sizes, MOST_IN_UTTERANCE)
        by_mixture = _drops(match, index, np.arange(len(utterances)), sizes, MOST_IN_MIXTURE)
        if not by_mixture:
            continue
        is_ruined = _any(each.is_deep for each in by_utterance) & is_steady
        is_ruined |= _ruined_mixtures(by_mixture, _newly_unlike(match, index))
        is_doubtful = _any(each.is_deep for each in by_mixture)
        is_doubtful |= _any((e.depth > LEAST / 2) & (not e.score.counts) for e in by_utterance)
        if is_ruined.any():
            text = f"ruins {_names(match, is_ruined, utterances)}"
            yield Alarm(match.old.label, system, _deepest(by_mixture, is_ruined), text)
        elif is_doubtful.any():
            score = _deepest(by_mixture, is_doubtful)
            text = f"falls far in {score} on {_names(match, is_doubtful, utterances)}"
            yield Alarm(match.old.label, system, score, text, fails=False)


def _ruined_mixtures(drops: list[_Drops], is_newly_unlike: Flags) -> Flags:
    steady = [each for each in drops if not each.is_erratic]
    words = [each for each in drops if each.score.counts]
    quality = [each for each in drops if each.is_erratic and not each.score.counts]
    found = is_newly_unlike & _any(each.depth > LEAST_IF_UNLIKE for each in drops)
    if steady:
        found |= _any(each.is_deep for each in steady)
    if words and quality:
        found |= _any(each.is_deep for each in words) & _any(each.is_deep for each in quality)
    elif not steady:  # There is nothing to confirm it with.
        found |= _any(each.is_deep & each.is_beyond_luck for each in drops)
    return found


def _any(flags: Iterable[Flags]) -> Flags:
    return np.asarray(np.any(list(flags), axis=0))


def _drops(
    match: Match, system: int, units: Codes, sizes: Mapping[str, float], most: float
) -> list[_Drops]:
    found = []
    for score in match.shared_scores:
        if not (size := max(score.min_effect, sizes[score.name])):
            continue
        size = max(size, 1) if score.counts else size  # The limits for words are in whole points.
        before, after = match.values(score)
        drop = score.sign * subtract(before[system], after[system])
        per_row = pd.Series(drop / match.old.table.terms(score).weights)
        depth = np.asarray(per_row.groupby(units).median() / size, float)
        luck = _luck(depth)
        if score.counts:
            # Word errors move in steps, and so a median of them often stays at 0 by luck.
            luck = max(luck, _luck(np.asarray(per_row.abs().groupby(units).mean() / size, float)))
            more_errors = np.bincount(units, np.nan_to_num(drop)) / 100
            more_errors /= _CHARACTERS_IN_A_WORD if score.counts.total == "characters" else 1
            is_deep = (depth >= max(luck, LEAST_IN_WORDS)) & (more_errors >= LEAST_ERRORS)
        else:
            is_deep = depth >= np.clip(luck, LEAST, most)
        found.append(_Drops(score, depth[units], is_deep[units], depth[units] >= luck))
    return found


def _luck(depth: Floats) -> float:
    """How deep a drop chance could explain. Chance moves most utterances, and lifts some.

    A few of them may all have moved little by luck, so the fewer there are, the more is added.
    """
    known = depth[np.isfinite(depth)]
    typical = np.median(np.abs(known)) if len(known) >= 6 else 0
    return float(max(6 * typical, -2 * known.min(initial=0)) * (1 + 6 / max(len(known), 1)))


def _newly_unlike(match: Match, system: int) -> Flags:
    """Where the output bears no likeness to its input or reference, and the baseline's did."""
    old, new = match.old.table, match.new.table
    if "polarity" not in new.rows:
        return np.zeros(len(old.mixtures), bool)
    # Every output has a polarity, and all but those that resemble nothing have a delay.
    polarity, delay_ms = (match.aligned(new.grid(c))[system] for c in ("polarity", "delay_ms"))
    was_unlike = np.isnan(old.grid("delay_ms")[system]) if "delay_ms" in old.rows else False
    return np.asarray(np.isnan(delay_ms) & ~np.isnan(polarity) & np.logical_not(was_unlike))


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
