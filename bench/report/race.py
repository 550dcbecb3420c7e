"""What a race found: each denoiser's winner, and the settings that were dropped on the way."""

from typing import Any

import pandas as pd

from bench.errors import BenchError
from bench.report.analysis import Analysis
from bench.report.best_setting import lead, place_in_grid, verdicts_on
from bench.report.wording import counted, decimals, listed, shared_words
from bench.scoring import Score
from bench.stats.best_setting import best_setting, edges_of
from bench.store.run import settings_text

FILE = "dropped.csv"
_COLUMNS = ["protocol", "score", "system", "after_mixtures", "of_mixtures", "leader"]
_COLUMNS += ["difference", "low", "high", "depends_on_level", "failure"]

#: An entry under race.heats in run.json: the settings of one denoiser in one protocol.
Heat = dict[str, Any]


def dropped(analysis: Analysis) -> pd.DataFrame:
    """What dropped.csv holds: the last to be dropped first, and then by their distance."""
    race = analysis.run.meta.get("race", {"heats": []})
    lines = [
        {"protocol": settings_text(heat["protocol"]), "score": race["score"]}
        | {"of_mixtures": heat["mixtures"], **entry}
        for heat in race["heats"]
        for entry in _closest_first(heat)
    ]
    return pd.DataFrame(lines, columns=_COLUMNS)


def refuse_dropped(analysis: Analysis, system: str) -> None:
    """Raise if the user has asked for a system that is missing because the race dropped it."""
    if system in set(dropped(analysis)["system"]):
        raise BenchError(f"the race dropped {system} before it was scored in full: see {FILE}")


def paragraphs(analysis: Analysis) -> list[str]:
    """Only the raced score has a best setting: in any other, a dropped one may be better."""
    race = analysis.run.meta["race"]
    score = analysis.run.scores[race["score"]]
    found = [text for heat in race["heats"] for text in _of_heat(analysis, heat, score)]
    if analysis.raced:
        found.append(
            f"{FILE} lists the dropped settings. One that trailed a leader is unlikely to beat it "
            f"by {score.min_effect:g} or more in {score.title}. It may be better in other scores."
        )
    return found


def _closest_first(heat: Heat) -> list[dict[str, Any]]:
    def distance(entry: dict[str, Any]) -> tuple[bool, int, float]:
        return bool(entry["failure"]), -entry["after_mixtures"], abs(entry["difference"] or 0)

    return sorted(heat["dropped"], key=distance)


def _of_heat(analysis: Analysis, heat: Heat, score: Score) -> list[str]:
    label, name = settings_text(heat["protocol"]), shared_words(heat["settings"])
    start = lead(name or heat["denoiser"], score, label)
    summary = f"The race dropped {len(heat['dropped'])} of {len(heat['settings'])} settings."
    by_round: dict[int, list[str]] = {}
    for entry in _closest_first(heat):
        why = entry["failure"] or f"{entry['difference']:+.{decimals(score) + 1}f}"
        why += ", which depends on the level" if entry["depends_on_level"] else ""
        setting = entry["system"].removeprefix(f"{name} ")
        by_round.setdefault(entry["after_mixtures"], []).append(f"{setting} ({why})")
    return [f"{start} {_winner(analysis, heat, score, name)} {summary}"] + [
        f"Dropped after {count:,} of {counted(heat['mixtures'], 'mixture')}, with the difference "
        f"from the leader then: {listed(settings, '; ')}."
        for count, settings in by_round.items()
    ]


def _winner(analysis: Analysis, heat: Heat, score: Score, name: str) -> str:
    [protocol] = [each for each in analysis.protocols if each.source.is_of(heat["protocol"])]
    lines = protocol.pooled[protocol.pooled["score"] == score.name]
    lines = lines[lines["system"].isin(heat["settings"])]
    if not (best := best_setting(protocol.table, lines, score, [], protocol.unit)):
        return "no setting that stayed in the race has this score on every row."
    grid = pd.DataFrame.from_dict(heat["settings"], orient="index")
    failed = [entry["system"] for entry in heat["dropped"] if entry["failure"]]
    grid = grid.drop([*failed, *lines["system"][lines["mean"].isna()]])
    edges = edges_of(heat["settings"][best.system], grid)
    return verdicts_on(best, score, name) + place_in_grid(edges)
