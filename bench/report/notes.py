"""What a reader must know before quoting a run's numbers."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from bench.report.analysis import Analysis
from bench.report.wording import counted, decimals
from bench.scoring import RELATIVE_PESQ
from bench.store import NOISY, Run

# Beyond these medians, level and timing say something about the system and not about the noise.
LEVEL_LIMIT_DB = 6.0
DELAY_LIMIT_MS = 1.0
_MOST_LISTED = 5


def of(analysis: Analysis) -> list[str]:
    run = analysis.run
    return [
        *_data(run),
        *_averaging(analysis),
        *_failures(analysis),
        *_level_and_delay(run),
        *run.meta.get("notes", []),
    ]


def _listed(items: Iterable[str], separator: str = ", ") -> str:
    items = list(items)
    more = [f"and {len(items) - _MOST_LISTED} more"] if len(items) > _MOST_LISTED else []
    return separator.join(items[:_MOST_LISTED] + more)


def _merged(facts: list[tuple[str, list[str]]]) -> list[str]:
    """Each protocol's facts, once, with the protocols' names unless they hold for all."""
    holders: dict[str, list[str]] = {}
    for label, sentences in facts:
        for sentence in sentences:
            holders.setdefault(sentence, []).append(label)
    return [
        sentence if len(labels) == len(facts) else f"{_listed(labels, '; ')}: {sentence}"
        for sentence, labels in holders.items()
    ]


def _data(run: Run) -> list[str]:
    return _merged([(protocol.label, _facts(run, protocol.record)) for protocol in run.protocols])


def _facts(run: Run, record: dict[str, Any]) -> list[str]:
    facts = []
    if record["synthetic"]:
        facts.append("The data is synthetic. Results on real recordings may differ.")
    if (shared := record.get("speakers_shared")) is not None:
        facts.append(f"Training and test share {'' if shared else 'no '}speakers.")
    for name, score in run.scores.items():
        if clean := record.get(f"clean_{name}"):
            value = f"{clean[name]:.{decimals(score)}f}{score.unit}"
            size = f" ({clean[score.counts.total]:,} {score.counts.total})" if score.counts else ""
            facts.append(f"{score.label} on clean speech is {value}{size}.")
    return facts


def _averaging(analysis: Analysis) -> list[str]:
    unit = analysis.run.resample
    facts = []
    for protocol in analysis.protocols:
        utterances = counted(protocol.pooled["utterances"].max(), "utterance")
        sentence = f"Means are over {protocol.scope}, from {utterances}."
        if not protocol.lines("overall").empty and not protocol.lines("clean").empty:
            sentence += " Clean speech is not in them."
        if protocol.pooled["mean_low"].notna().any():
            sentence += f" Intervals resample {unit}s."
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
        systems = _listed(
            (f"{name} ({n:,} of {totals[name]:,})" for name, n in counts.items()), "; "
        )
        notes.append(f"Rows with a failure: {systems}.")
        notes.append(f"Most common reasons: {_reasons(failed['failure'])}.")
    if whole["own_failures"].any():
        notes.append(
            "A system that failed where the noisy input did not gets no mean, since the rows that "
            "remain could flatter it. summary.csv has their mean as scored_mean."
        )
    if whole["left_out"].any():
        notes.append(
            "† Without the mixtures on which the noisy input has no such score. "
            "They are left out for every system."
            if NOISY in summary["system"].unique()
            else "† Over the files that could be scored. If the others were harder, this flatters."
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
    return _listed(common, "; ")


def _level_and_delay(run: Run) -> list[str]:
    checks = [
        ("level_db", LEVEL_LIMIT_DB, "dB", "Output level is far from the clean level"),
        ("delay_ms", DELAY_LIMIT_MS, "ms", "Output was shifted in time, and aligned to be scored"),
    ]
    notes = []
    for column, limit, unit, text in checks:
        if column in run.rows:
            medians = run.rows.groupby("system", sort=False)[column].median()
            if column == "level_db" and NOISY in medians:
                # At a low SNR, noise that was merely left in makes any output loud.
                limit += np.fmax(medians[NOISY], 0) * (medians > 0)
            far = medians[medians.abs() > limit]
            if not far.empty:
                systems = _listed((f"{name} ({x:+.1f} {unit})" for name, x in far.items()), "; ")
                notes.append(f"{text}. Medians: {systems}.")
    return notes
