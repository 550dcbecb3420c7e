"""Which few mixtures and systems of a run are worth listening to."""

from collections import defaultdict
from dataclasses import dataclass
from math import inf
from statistics import fmean

from bench.pipeline.rows import Row
from bench.scoring import Score
from bench.systems import INPUT

MOST_SYSTEMS = 8

#: Each mixture's rows, by the mixture's name and the system's label.
Groups = dict[str, dict[str, Row]]
#: Each system's score on each mixture that it has one for, with more as better.
Merits = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Choice:
    """One mixture's rows, of the noisy input and of all the systems shown or of one `system`."""

    why: str
    rows: list[Row]
    system: str | None = None


def choose(rows: list[Row]) -> list[Choice]:
    """The typical, the worst and the least improved mixture, then each system's two extremes.

    The score that decides is the first of those shown by default that any row has.
    """
    groups = _by_mixture([row for row in rows if row.mixture.snr_db != inf] or rows)
    scores = [score for scorer in rows[0].protocol.scorers for score in scorer.scores]
    if scores and scores[0].name == "pesq_raw":
        scores.sort(key=lambda score: score.name != "pesq_wb")
    for score in scores:
        merits = _merits(groups, score)
        of_input = merits.pop(INPUT.label, {})
        if merits:
            systems = _best_systems(rows, merits)
            reasons = _reasons(groups, [merits[system] for system in systems], of_input, score)
            shown = [INPUT.label, *systems]
            choices = [Choice(why, [groups[m][s] for s in shown]) for m, why in reasons.items()]
            for system in systems:
                for name, why in _extremes(merits[system], of_input, score).items():
                    choices.append(
                        Choice(why, [groups[name][s] for s in (INPUT.label, system)], system)
                    )
            return choices
    return []


def _by_mixture(rows: list[Row]) -> Groups:
    groups: Groups = defaultdict(dict)
    for row in rows:
        groups[row.mixture.name][row.system.label] = row
    return groups


def _merits(groups: Groups, score: Score) -> Merits:
    merits: Merits = defaultdict(dict)
    for mixture, group in groups.items():
        for system, row in group.items():
            if (value := score.pooled([row.values])) is not None:
                merits[system][mixture] = score.sign * value
    return merits


def _best_systems(rows: list[Row], merits: Merits) -> list[str]:
    """Each denoiser's best setting, then the next best while there is room, in the run's order."""
    denoisers = {row.system.label: row.system.config["name"] for row in rows}
    del denoisers[INPUT.label]

    def rank(system: str) -> tuple[int, float]:
        """A system that failed on some rows never outranks one that did not."""
        return len(merits[system]), fmean(merits[system].values() or [0])

    ranked = sorted(denoisers, key=rank, reverse=True)
    leaders = {denoisers[system]: system for system in reversed(ranked)}.values()
    kept = sorted(ranked, key=lambda system: system not in leaders)[:MOST_SYSTEMS]
    return [system for system in denoisers if system in kept]


def _reasons(
    groups: Groups, merits: list[dict[str, float]], of_input: dict[str, float], score: Score
) -> dict[str, str]:
    """The chosen mixtures, each with the reason."""
    found = {name: [own[name] for own in merits if name in own] for name in groups}
    means = {name: fmean(values) for name, values in found.items() if values}
    ranked = sorted(means, key=lambda name: means[name])
    reasons = {ranked[len(ranked) // 2]: f"Typical: the median {score.label}"}
    reasons[ranked[0]] = f"Worst: the poorest {score.label}"
    if gains := {name: mean - of_input[name] for name, mean in means.items() if name in of_input}:
        least = min(gains, key=lambda name: gains[name])
        reasons.setdefault(least, f"Least helped: the poorest gain in {score.label}")
    return reasons


def _extremes(merits: dict[str, float], of_input: dict[str, float], score: Score) -> dict[str, str]:
    """The mixtures of a system's poorest and best gain, each with the reason."""
    gains = {name: merit - of_input[name] for name, merit in merits.items() if name in of_input}
    if not gains:
        return {}
    poorest, best = (pick(gains, key=lambda name: gains[name]) for pick in (min, max))
    reasons = {poorest: "Most harmed" if gains[poorest] < 0 else "Least helped"}
    reasons.setdefault(best, "Most helped" if gains[best] > 0 else "Least harmed")
    return {name: f"{why} in {score.label}" for name, why in reasons.items()}
