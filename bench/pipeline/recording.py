"""From finished rows to a run: the table of scores.csv, and the provenance of run.json."""

import subprocess
from collections import defaultdict
from dataclasses import asdict
from datetime import UTC, datetime
from statistics import median
from typing import Any

import pandas as pd

from bench.audio import is_narrower
from bench.cache.sources import version
from bench.corpus.dataset import READY_MADE, Dataset
from bench.fingerprint import fingerprint
from bench.pipeline.plan import Benchmark, Plan
from bench.pipeline.protocol import Protocol
from bench.pipeline.rows import Row
from bench.scoring import Score, Scorer
from bench.settings import MIGRATED, SEED
from bench.store import Run
from bench.store.run import DISTORTION
from bench.systems import INPUT

LIBRARIES = ("denoise-bench", "numpy", "scipy", "librosa", "numba", "av", "pesq", "pystoi")
#: Characters of a hash that name a recording in the rows.
HASH_LENGTH = 12

_MOST_NAMED = 6


def record_run(plan: Plan, resample: str, seconds: float, notes: list[str]) -> Run:
    """`notes` are what running the systems has shown."""
    rows = [row for benchmark in plan.benchmarks for row in benchmark.rows]
    lines = [_line(row, each.protocol) for each in plan.benchmarks for row in each.rows]
    scorers = [scorer for benchmark in plan.benchmarks for scorer in benchmark.protocol.scorers]
    scores = _scores_given(scorers, found={column for line in lines for column in line})
    shared = any(_shares_references(each.protocol.dataset) for each in plan.benchmarks)
    pooled = [SEED] if any(len(each.protocol.seeds) > 1 for each in plan.benchmarks) else []
    columns = _columns([*plan.swept, *pooled], scores, with_reference=shared)
    if any(line["unscorable"] for line in lines):
        columns.insert(-1, "unscorable")
    notes = [note for benchmark in plan.benchmarks for note in _notes(benchmark)] + notes
    meta = {
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "commit": _commit(),
        "versions": {library: version(library) for library in LIBRARIES},
        "timings": {"wall_s": round(seconds, 2), **_cache_counts(rows)},
        "swept": plan.swept,
        "scores": {score.name: _score_entry(score, scorer) for score, scorer in scores.items()},
        "systems": _system_entries(rows),
        "protocols": [_protocol_entry(benchmark) for benchmark in plan.benchmarks],
        "notes": list(dict.fromkeys(notes)),
        "resample": resample,
    }
    if plan.race:
        meta["race"] = plan.race
    return Run(pd.DataFrame(lines, columns=columns).astype({"snr_db": float}), meta)


def _line(row: Row, protocol: Protocol) -> dict[str, Any]:
    system, mixture, output = row.system, row.mixture, row.outcome.output
    return {
        "system": system.label,
        "denoiser": system.config["name"],
        **system.swept,
        **protocol.swept,
        SEED: row.protocol.dataset.seed,
        "side_information": ", ".join(system.denoiser.side_information),
        "utterance": mixture.utterance.name,
        "speaker": mixture.utterance.speaker,
        "noise": mixture.noise,
        "snr_db": mixture.snr_db,
        DISTORTION: mixture.distortion,
        "mixture": mixture.digest[:HASH_LENGTH],
        "reference": protocol.dataset.originals[mixture.utterance.audio.digest][:HASH_LENGTH],
        **row.values,
        "level_db": output.level_db if output else None,
        "delay_ms": output.delay_ms if output else None,
        "polarity": output.polarity if output else None,
        "output": output.audio_key if output else None,
        "unscorable": " ".join(_unscorable(row)),
        "failure": row.failure,
    }


def _unscorable(row: Row) -> list[str]:
    """The scores that no output could get, which only `score` has no noisy input to show."""
    failed = [each for each in row.protocol.scorers if each.name in row.outcome.unscorable]
    is_needed = not row.protocol.dataset.has_input
    return [score.name for scorer in failed for score in scorer.scores if is_needed]


def _cache_counts(rows: list[Row]) -> dict[str, int]:
    """The rows that came whole from the cache, and those of which only the scores did."""
    reused = [row.outcome for row in rows if row.outcome.values and not row.outcome.was_scored]
    denoised = sum(outcome.was_denoised for outcome in reused)
    return {"cached_rows": len(reused) - denoised, "rows_with_cached_scores": denoised}


def _scores_given(scorers: list[Scorer], found: set[str]) -> dict[Score, Scorer]:
    """A score that its scorer never gives here, as wideband PESQ at 8 kHz, is no failure."""
    scores: dict[Score, Scorer] = {}
    for scorer in scorers:
        given = [score for score in scorer.scores if score.columns[0] in found]
        scores |= dict.fromkeys(given or scorer.scores, scorer)
    return scores


def _shares_references(dataset: Dataset) -> bool:
    """Whether one clean recording goes under several names. Its rows are still one sample."""
    return len(set(dataset.originals.values())) < len(dataset.utterances)


def _columns(swept: list[str], scores: dict[Score, Scorer], *, with_reference: bool) -> list[str]:
    columns = ["system", "denoiser", *swept, "side_information"]
    columns += ["utterance", "speaker", "noise", "snr_db", DISTORTION, "mixture"]
    if with_reference:
        columns.append("reference")
    counts_last = sorted(scores, key=lambda score: score.counts is not None)
    columns += [column for score in counts_last for column in score.columns]
    columns += [score.name for score in scores if score.counts and score.counts.is_error_rate]
    columns += [column for scorer in scores.values() for column in scorer.extra_columns]
    columns += [s.level_matched_column for s, scorer in scores.items() if not scorer.ignores_level]
    return list(dict.fromkeys([*columns, "level_db", "delay_ms", "polarity", "output", "failure"]))


def _score_entry(score: Score, scorer: Scorer) -> dict[str, Any]:
    facts = {key: value for key, value in asdict(score).items() if value is not None}
    del facts["name"]
    return facts | {"metric": scorer.name, "needs_reference": scorer.needs_reference}


def _system_entries(rows: list[Row]) -> dict[str, Any]:
    firsts, factors = dict[str, Row](), defaultdict(list)
    for row in rows:
        system = row.system
        firsts.setdefault(system.label, row)
        if row.outcome.output and system is not INPUT and not system.reads_files:
            factors[system.label].append(row.outcome.output.real_time_factor)
    medians = {label: median(each) for label, each in factors.items()}
    return {
        label: {
            "config": row.system.config,
            "real_time_factor": medians.get(label),
            "parameters": row.system.parameter_count,
        }
        for label, row in firsts.items()
    }


def _protocol_entry(benchmark: Benchmark) -> dict[str, Any]:
    protocol, dataset = benchmark.protocol, benchmark.protocol.dataset
    entry = asdict(dataset.origin) | {
        "sample_rate": dataset.rate,
        "score_rates": {
            score.name: scorer.rate(dataset.rate)
            for scorer in protocol.scorers
            for score in scorer.scores
        },
        "speakers_shared": _shares_speakers(benchmark),
        "fingerprint": fingerprint(sorted(m.digest for m in dataset.mixtures), dataset.rate),
        "settings": protocol.swept,
        "config": protocol.config,
    }
    on_clean_speech = [row.values for row in benchmark.clean_speech_rows]
    for scorer in protocol.scorers:
        entry |= scorer.provenance()
        for score in scorer.scores:
            if (value := score.pooled(on_clean_speech)) is not None:
                entry[f"clean_{score.name}"] = {score.name: value} | _size(score, on_clean_speech)
    return entry


def _shares_speakers(benchmark: Benchmark) -> bool | None:
    """None if nothing is trained, or if a model has learned elsewhere from who knows whom."""
    recognizers = [scorer for scorer in benchmark.protocol.scorers if scorer.trains]
    on_corpus = [scorer.learns_here for scorer in recognizers]
    parts = benchmark.protocol.parts
    answers = {part.dataset.training_data.shares_speakers(any(on_corpus)) for part in parts}
    shared = True if True in answers else None if None in answers else False
    from_elsewhere = any(system.is_foreign or system.may_shift for system in benchmark.systems)
    return None if not shared and (from_elsewhere or not all(on_corpus)) else shared


def _size(score: Score, rows: list[dict[str, Any]]) -> dict[str, int]:
    """Such as {"words": 342}, for a score that is pooled from counts."""
    if not score.counts:
        return {}
    total = score.counts.total
    return {total: sum(row.get(total, 0) for row in rows)}


def _notes(benchmark: Benchmark) -> list[str]:
    protocol, dataset = benchmark.protocol, benchmark.protocol.dataset
    notes = [*protocol.left_out]
    notes += [each.config[MIGRATED] for each in benchmark.systems if MIGRATED in each.config]
    for part in protocol.parts:
        notes += part.dataset.training_data.notes(ready_made=dataset.origin.noise == READY_MADE)
    for scorer in protocol.scorers:
        notes += scorer.notes([row.outcome.values.get(scorer.name, {}) for row in benchmark.rows])
    return notes + _narrower_systems(benchmark)


def _narrower_systems(benchmark: Benchmark) -> list[str]:
    """A note for the systems that hear less than the run's band, for each rate that they hear."""
    rate, labels = benchmark.protocol.dataset.rate, defaultdict(list)
    for system in benchmark.systems:
        if is_narrower(own_rate := system.rate(rate), than=rate):
            labels[own_rate].append(system.label)
    return [
        f"Heard at {own_rate / 1000:g} kHz, in a run at {rate / 1000:g} kHz: "
        f"{'; '.join(names[:_MOST_NAMED])}{' and more' if len(names) > _MOST_NAMED else ''}."
        for own_rate, names in labels.items()
    ]


def _commit() -> str | None:
    """The commit of the project that the run was made in, if that is under git."""
    try:
        describe = ["git", "describe", "--always", "--dirty"]
        return subprocess.run(describe, capture_output=True, text=True).stdout.strip() or None
    except FileNotFoundError:
        return None
