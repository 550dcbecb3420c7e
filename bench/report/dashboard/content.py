"""What the page knows of one run, as plain data."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from bench.report import answer, notes, which_setting
from bench.report.analysis import Analysis, ProtocolSummary
from bench.report.dashboard import paired
from bench.report.looks import Look, palette_of, thinned
from bench.report.wording import decimals, has_value, key_title, settings_names, told_apart
from bench.store import NOISY
from bench.store.run import distinct, value_text
from recognizer.scoring import align

#: What a line of the summary becomes. summary.js reads it in this order.
_VALUES = ["mean", "mean_low", "mean_high", "gain", "gain_low", "gain_high"]
_COUNTS = ["utterances", "own_failures", "left_out", "depends_on_level"]
MOST_WORDS, MOST_FAILURES, _MOST_EXAMPLES = 30, 200, 3
MOST_LABEL_CHARACTERS = 12
_CONDITION = ["noise", "snr_db", "distortion"]

Data = dict[str, Any]


def looks_of(runs: list[Analysis]) -> dict[str, Look]:
    """One look for each system of any run. The newest run chooses first, as in its figures."""
    systems = (each.pooled[["system", "denoiser"]] for each in reversed(runs))
    return palette_of(pd.concat(systems), "system")


def of(analysis: Analysis, looks: Mapping[str, Look]) -> Data:
    run = analysis.run
    return {
        **{key: run.meta.get(key) or "" for key in ("created", "commit", "command")},
        "synthetic": run.synthetic,
        "answer": answer.of(analysis).paragraphs,
        "settings": which_setting.of(analysis),
        "notes": notes.of(analysis),
        "scores": [
            {
                "name": score.name,
                "title": score.title,
                "gain_title": score.gain_title,
                "sign": score.sign,
                "digits": decimals(score),
                "stored": score.is_stored,
                "main": score in analysis.main_scores,
                "tested": analysis.as_stored(score).name,
                "min_effect": analysis.as_stored(score).min_effect,
            }
            for score in analysis.scores
        ],
        "protocols": [_protocol(analysis, protocol, looks) for protocol in analysis.protocols],
        **_sweeps(analysis, looks),
    }


def condition_of(line: Mapping[Any, Any]) -> list[str]:
    """A line's noise, SNR and distortion as the page's filters spell them: empty where pooled."""
    values = (line.get(key) for key in _CONDITION)
    return [value_text(value) if pd.notna(value) else "" for value in values]


def _protocol(analysis: Analysis, protocol: ProtocolSummary, looks: Mapping[str, Look]) -> Data:
    rows = protocol.source.rows
    names = protocol.table.names
    sweeps = {name: sweep.denoiser for sweep in analysis.sweeps for name in sweep.lines["system"]}
    shown = thinned(
        {n: looks[n] for n in names}, protocol.pooled, "system", analysis.main_scores[0]
    )
    speeds = analysis.run.meta.get("systems", {})
    conditions = protocol.summary[_CONDITION].drop_duplicates()
    return {
        "label": protocol.label,
        "scope": protocol.scope,
        "rate": protocol.rate,
        "interval": protocol.interval,
        "systems": [
            {
                "name": name,
                "sweep": sweeps.get(name),
                "side": analysis.side_information.get(name, ""),
                "speed": speeds.get(name, {}).get("real_time_factor"),
                **asdict(look),
            }
            for name, look in shown.items()
        ],
        "conditions": [condition_of(line) for line in conditions.to_dict("records")],
        "lines": {
            score.name: _cube(
                protocol.summary[protocol.summary["score"] == score.name],
                decimals(score),
                len(names),
            )
            for score in analysis.scores
        },
        "table": paired.of(protocol, analysis.scores),
        "confusions": confusions(rows),
        "failures": _failures(rows[rows["failure"] != ""]),
    }


def _cube(lines: pd.DataFrame, digits: int, systems: int) -> Any:
    """One score's lines as nested lists: systems x conditions x fields, with None for no value."""
    values = lines[_VALUES].to_numpy(float)
    missing = ~np.isfinite(values)
    values = np.where(missing, 0, values)
    # Two more digits for the charts, which must not tip the rounding away from that of the tables.
    printed = np.char.mod(f"%.{digits}f", values).astype(float)
    reach = 0.49 * 10.0**-digits
    short = values.clip(printed - reach, printed + reach).round(digits + 2).astype(object)
    short[missing] = None
    fields = np.hstack([short, lines[_COUNTS].to_numpy(int).astype(object)])
    return fields.reshape(systems, -1, fields.shape[1]).tolist()


def _sweeps(analysis: Analysis, system_looks: Mapping[str, Look]) -> Data:
    """Curves and heat maps. Each point names its protocol and system, for any filter to fill."""
    keys, first = analysis.varied_keys, analysis.main_scores[0]
    places = {protocol.label: i for i, protocol in enumerate(analysis.protocols)}

    def joined(parts: Iterable[tuple[ProtocolSummary, pd.DataFrame]]) -> pd.DataFrame:
        lines = pd.concat(own.assign(protocol=places[protocol.label]) for protocol, own in parts)
        return lines[lines["score"] == first.name].reset_index(drop=True)

    lines = analysis.with_labels(joined((each, each.pooled) for each in analysis.protocols))

    def points(part: pd.DataFrame, along: list[str]) -> list[Data]:
        return [
            {
                "protocol": line["protocol"],
                "system": line["system"],
                "at": [value_text(line[key]) for key in along],
            }
            for line in part.to_dict("records")
        ]

    sweeps = []
    for key in analysis.whole_keys:
        settings = [(sweep.protocol, sweep.lines) for sweep in analysis.sweeps if key in sweep.keys]
        own = joined(settings) if settings else lines
        curves = own.assign(curve=settings_names(own, [k for k in keys if k != key]))
        looks = thinned(palette_of(curves, "curve"), curves, "curve", first)
        series = []
        for name, part in curves.groupby("curve", sort=False):
            look, systems = asdict(looks[str(name)]), part["system"].unique()
            if len(systems) == 1 and not analysis.run.protocol_keys:
                look["colour"] = system_looks[systems[0]].colour
            flat = not has_value(part[key]).any()
            if flat:
                look["marker"] = ""
            series.append({"name": name, **look, "flat": flat, "points": points(part, [key])})
        sweeps.append(
            {"axis": _axis(key, own[key]) | {"fromBest": bool(settings)}, "series": series}
        )
    maps = []
    if len(keys) == len(analysis.whole_keys) == 2:
        both = lines[has_value(lines[keys[0]]) & has_value(lines[keys[1]])]
        maps = [
            {"name": name, "axes": [_axis(k, part[k]) for k in keys], "points": points(part, keys)}
            for name, part in both[both["denoiser"] != NOISY].groupby("denoiser", sort=False)
        ]
    return {"sweeps": sweeps, "heat_maps": maps}


def _axis(key: str, column: pd.Series[Any]) -> Data:
    values = column[has_value(column)].unique()
    numeric = bool(column.dtype.kind in "iuf" and np.isfinite(values).all())
    labels = [value_text(value) for value in (sorted(values) if numeric else values)]
    short = told_apart(labels, MOST_LABEL_CHARACTERS)
    return {"title": key_title(key), "labels": labels, "short": short, "numeric": numeric}


def confusions(rows: pd.DataFrame) -> Data | None:
    """Each system's matrix of words said x words heard, for a small vocabulary such as digits.

    The last row is insertions. The last two columns are words outside the vocabulary and deletions.
    """
    if "recognized" not in rows:  # A baseline keeps the transcripts alone.
        return None
    noisy = rows["snr_db"] != np.inf
    rows = rows[(rows["transcript"] != "") & (noisy | (not noisy.any()))]
    words = _in_order({word for text in rows["transcript"].unique() for word in text.split()})
    if not 0 < len(words) <= MOST_WORDS:
        return None
    system, systems = pd.factorize(rows["system"])
    pair, pairs = distinct(rows[["transcript", "recognized"]], ["transcript", "recognized"])
    n = len(words)
    said_at = {word: i for i, word in enumerate([*words, None])}
    heard_at = said_at | {None: n + 1}
    # Many rows say and hear the same, so each pair of texts is aligned once.
    cells = [
        [said_at[a] * (n + 2) + heard_at.get(b, n) for a, b in align(said.split(), heard.split())]
        for said, heard in pairs.itertuples(index=False)
    ]
    matrices = {}
    for i, name in enumerate(systems):
        tally = Counter(cell for code in pair[system == i].tolist() for cell in cells[code])
        matrices[name] = [[tally[r * (n + 2) + c] for c in range(n + 2)] for r in range(n + 1)]
    return {"words": words, "matrices": matrices}


def _in_order(words: set[str]) -> list[str]:
    digits = "oh zero one two three four five six seven eight nine".split()  # noqa: SIM905
    return sorted(words, key=lambda w: ([*digits, w.lower()].index(w.lower()), w))


def _failures(failed: pd.DataFrame) -> Data:
    kinds = failed["failure"].map({t: notes.kind_of(t) for t in failed["failure"].unique()})
    groups = failed.groupby([failed["system"], kinds], sort=False).indices.values()
    listed = []
    for members in sorted(groups, key=len, reverse=True)[:MOST_FAILURES]:
        some = failed.iloc[members[:_MOST_EXAMPLES]].to_dict("records")
        where = [[row["utterance"], *condition_of(row)] for row in some]
        system, reason = some[0]["system"], some[0]["failure"]
        listed.append({"system": system, "reason": reason, "rows": len(members), "where": where})
    return {"listed": listed, "unlisted_rows": len(failed) - sum(each["rows"] for each in listed)}


def with_alignments(example: Data) -> Data:
    """A listening example in which each clip's `words` pairs what was said with what was heard."""
    for clip in example["clips"]:
        if "transcript" in clip:
            clip["words"] = align(clip["transcript"].split(), clip["recognized"].split())
    return example
