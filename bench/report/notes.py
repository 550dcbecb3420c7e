"""What a reader must know before quoting a run's numbers."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from bench.report.analysis import Analysis
from bench.report.tables import TextTable
from bench.report.wording import counted, decimals, listed
from bench.scoring import RELATIVE_PESQ
from bench.settings import SEED
from bench.stats.pairing import with_noise
from bench.store import NOISY, Run

#: Beyond this median, the level says something about the system and not about the noise.
LEVEL_LIMIT_DB = 6.0
#: A filter's own phase accounts for less.
DELAY_LIMIT_MS = 1.0
#: Noise at -10 dB SNR adds this much.
_MOST_FROM_NOISE_DB = 10


def of(analysis: Analysis) -> list[str]:
    run = analysis.run
    return [
        *_data(run),
        *of_race(analysis),
        *_averaging(analysis),
        *_failures(analysis),
        *_level(analysis),
        *_alignment(run),
        *run.meta.get("notes", []),
    ]


def for_terminal(analysis: Analysis) -> list[str]:
    """The notes, and what the cache gave. That is no part of the results, so no file has it."""
    timings, notes = analysis.run.meta.get("timings", {}), of(analysis)
    if "cached_rows" not in timings:
        return notes
    sentence = f"{timings['cached_rows']:,} of {len(analysis.run.rows):,} rows came from the cache."
    if again := timings["rows_with_cached_scores"]:
        sentence += f" For {again:,} more, the audio was as before, and its scores came from there."
    return [*notes, sentence]


def beside(tables: list[TextTable], notes: list[str]) -> list[str]:
    """The notes, less the footnotes whose mark is in none of these tables."""
    shown = "".join(c.text for table in tables for column in table.columns for c in column.cells)
    return [note for note in notes if not note.startswith(("†", "‡")) or note[0] in shown]


def _merged(facts: list[tuple[str, list[str]]]) -> list[str]:
    """Each protocol's facts, once, with the protocols' names unless they hold for all."""
    holders: dict[str, list[str]] = {}
    for label, sentences in facts:
        for sentence in sentences:
            holders.setdefault(sentence, []).append(label)
    return [
        sentence if len(labels) == len(facts) else f"{listed(labels, '; ')}: {sentence}"
        for sentence, labels in holders.items()
    ]


def _data(run: Run) -> list[str]:
    return _merged([(protocol.label, _facts(run, protocol.record)) for protocol in run.protocols])


def _facts(run: Run, record: dict[str, Any]) -> list[str]:
    facts = []
    if record["synthetic"]:
        facts.append("The data is synthetic, in whole or in part. Results on real data may differ.")
    if folds := record.get("config", {}).get("folds"):
        facts.append(f"Speakers are scored in folds, each with its own models (folds={folds}).")
    if (shared := record.get("speakers_shared")) is not None:
        facts.append(f"Training and test share {'' if shared else 'no '}speakers.")
    for name, score in run.scores.items():
        if clean := record.get(f"clean_{name}"):
            value = f"{clean[name]:.{decimals(score)}f}{score.unit}"
            size = f" ({clean[score.counts.total]:,} {score.counts.total})" if score.counts else ""
            facts.append(f"{score.label} on clean speech is {value}{size}.")
    return facts


def of_race(analysis: Analysis) -> list[str]:
    if not (score := analysis.raced):
        return []
    return [f"Only the settings that stayed in a race by {score.label} are shown."]


def _averaging(analysis: Analysis) -> list[str]:
    facts = []
    for protocol in analysis.protocols:
        unit, speakers = protocol.unit, with_noise(protocol.source.rows)["speaker"].unique()
        utterances = counted(protocol.pooled["utterances"].max(), "utterance")
        sentence = f"Means are over {protocol.scope}, from {utterances}."
        if not protocol.lines("overall").empty and not protocol.lines("clean").empty:
            sentence += " Clean speech is not in them."
        if protocol.pooled["mean_low"].notna().any():
            over_utterances = "utterances, and hold for these speakers only"
            over_speakers = f"the {len(speakers)} speakers: {listed(speakers)}"
            resampled = over_speakers if unit == "speaker" else over_utterances
            sentence += f" Intervals resample {resampled}."
            seeds = protocol.source.rows.get(SEED)
            if seeds is not None and seeds.nunique() > 1:
                sentence += f" They also cover what differs between the {seeds.nunique()} seeds."
        elif protocol.pooled["mean"].notna().any():
            sentence += f" An interval needs at least two {unit}s."
        facts.append((protocol.label, [sentence]))
    notes = _merged(facts)
    if RELATIVE_PESQ in analysis.scores:
        notes.append("Relative PESQ is the gain in mean raw PESQ over the noisy input's mean.")
    return notes


def _failures(analysis: Analysis) -> list[str]:
    rows, summary = analysis.run.rows, analysis.summary
    whole = summary[summary["condition"].isin(["overall", "clean"])]
    notes = []
    failed = rows[rows["failure"] != ""]
    if not failed.empty:
        totals, counts = dict(rows["system"].value_counts()), failed["system"].value_counts()
        systems = listed(
            (f"{name} ({n:,} of {totals[name]:,})" for name, n in counts.items()), "; "
        )
        notes.append(f"Rows with a failure: {systems}.")
        notes.append(f"Most common reasons: {_reasons(failed['failure'])}.")
    if whole["own_failures"].any():
        notes.append(
            "A system that failed on audio that can be scored gets no mean, since the rows that "
            "remain could flatter it. summary.csv has their mean as scored_mean."
        )
    if whole["left_out"].any():
        notes.append(
            "† Without the mixtures on which the noisy input has no such score. "
            "They are left out for every system."
            if NOISY in summary["system"].unique()
            else "† Without the files whose clean reference has no such score itself."
        )
    return notes


def kind_of(reason: str) -> str:
    """Reasons that differ in a number alone, such as a duration, are one reason."""
    return re.sub(r"\d[\d.]*", "0", reason)


def _reasons(failures: Iterable[str]) -> str:
    counts: Counter[str] = Counter()
    examples: dict[str, str] = {}
    for failure, n in Counter(failures).items():
        for reason in re.split(r"; (?=\w+: )", failure):
            kind = kind_of(reason)
            counts[kind] += n
            examples.setdefault(kind, reason)
    common = (f"{examples[kind]} ({counted(n, 'row')})" for kind, n in counts.most_common())
    return listed(common, "; ")


def _level(analysis: Analysis) -> list[str]:
    rows, notes = analysis.run.rows, []
    if "level_db" in rows:
        medians = rows.groupby("system", sort=False)["level_db"].median()
        # At a low SNR, noise that was merely left in makes any output loud.
        from_noise = np.clip(np.nan_to_num(medians.get(NOISY, 0)), 0, _MOST_FROM_NOISE_DB)
        far = medians[medians.abs() > LEVEL_LIMIT_DB + from_noise * (medians > 0)]
        if not far.empty:
            systems = listed((f"{name} ({x:+.1f} dB)" for name, x in far.items()), "; ")
            notes.append(f"The level is far from the clean level. Medians: {systems}.")
    if analysis.summary["depends_on_level"].any():
        pooled = analysis.pooled[analysis.pooled["depends_on_level"]]
        named = [f"{line.score} of {line.system}" for line in pooled.itertuples()]
        notes.append(
            "‡ The difference from the noisy input depends on the level: it does not hold once "
            "both are brought to the reference's" + (f". See {listed(named)}." if named else ".")
        )
    return notes


def _alignment(run: Run) -> list[str]:
    rows = run.rows
    if "delay_ms" not in rows:
        return []
    totals, notes = rows["system"].value_counts(), []

    def per_system(chosen: pd.Series[bool], detail: Callable[[pd.DataFrame], str]) -> str:
        groups = rows[chosen].groupby("system", sort=False)
        texts = (
            f"{k} ({detail(g)}{len(g):,} of {counted(totals[str(k)], 'row')})" for k, g in groups
        )
        return listed(texts, "; ")

    delayed = rows["delay_ms"].abs() > DELAY_LIMIT_MS
    if systems := per_system(delayed, lambda own: f"median {own['delay_ms'].median():+.1f} ms, "):
        notes.append(f"A delay was taken out before scoring: {systems}.")
    if "polarity" not in rows:
        return notes
    if systems := per_system(rows["polarity"] < 0, lambda own: ""):
        notes.append(f"Inverted polarity was restored before scoring: {systems}.")
    unmatched = rows["delay_ms"].isna() & rows["polarity"].notna()
    if systems := per_system(unmatched, lambda own: f"such as {own['utterance'].iloc[0]}, "):
        notes.append(
            f"Audio that bears no likeness to its reference is scored as it is: {systems}."
        )
    return notes
