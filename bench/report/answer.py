"""The plain answer of a run with word errors: should a denoiser stand before this recognizer?"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bench.report.analysis import Analysis, ProtocolSummary
from bench.report.tables import NO_VALUE, Cell, Column, TextTable
from bench.report.wording import listed
from bench.scoring import Score
from bench.stats.level import DEPENDS_ON_LEVEL
from bench.stats.reference import against
from bench.store import NOISY
from bench.store.run import settings_text, value_text

QUESTION = "Does denoising help the recognizer?"
#: The settings that tell recognizers of one kind apart, and that stand for them in a heading.
_NAMING_KEYS = ("model", "target", "command")
_MARKS = {"better": " helps", "worse": " hurts", DEPENDS_ON_LEVEL: "‡"}


@dataclass(frozen=True)
class Answer:
    """A paragraph for each recognizer and, if there are several, a table of them side by side."""

    paragraphs: list[str]
    tables: list[TextTable]


def of(analysis: Analysis) -> Answer:
    """It is empty unless the run has word errors of the noisy input and of some system."""
    score, systems = analysis.word_score, set(analysis.run.rows["system"])
    if score is None or NOISY not in systems or len(systems) < 2:
        return Answer([], [])
    protocols = analysis.protocols
    names = [_name(protocol) for protocol in protocols]
    if len(set(names)) < len(names):
        names = [protocol.label for protocol in protocols]
    paragraphs, headlines = [], {}
    for name, protocol in zip(names, protocols, strict=True):
        lines = against(protocol.table, score, NOISY, protocol.unit, by_snr=True)
        paragraphs.append(f"For {name}: {' '.join(_Wording(score, protocol, lines).sentences())}")
        headlines[name] = lines[lines["is_headline"]]
    if len(protocols) < 2:
        return Answer(paragraphs, [])
    title = f"{score.title} by recognizer, and its change from the noisy input ± 95% interval"
    synthetic = " (synthetic data)" if analysis.run.synthetic else ""
    return Answer(paragraphs, [_side_by_side(title + synthetic, headlines)])


def _name(protocol: ProtocolSummary) -> str:
    """Such as "openai/whisper-base", with any other swept settings of the protocol."""
    config = protocol.source.record.get("config", {}).get("recognizer", {})
    key = next((key for key in _NAMING_KEYS if key in config), None)
    name = config[key] if key else f"the recognizer {config.get('name', '')}".strip()
    named = ("recognizer", f"recognizer.{key}")
    others = settings_text({k: v for k, v in protocol.source.settings.items() if k not in named})
    return f"{name} ({others})" if others else str(name)


@dataclass(frozen=True)
class _Wording:
    """`lines` are those of `against`, for one recognizer."""

    score: Score
    protocol: ProtocolSummary
    lines: pd.DataFrame

    def sentences(self) -> list[str]:
        rows, protocol = self.protocol.source.rows, self.protocol
        if self.lines["before"].isna().all():
            return ["There is no answer, as no recording could be scored without denoising."]
        if "recognized" in rows and not rows["recognized"].any():
            return ["There is no answer, as the recognizer gave no words for any recording."]
        headlines = self.lines[self.lines["is_headline"]]
        ranked = headlines.sort_values("difference", ascending=self.score.sign < 0, kind="stable")
        sentences = []
        if ranked["difference"].notna().any():
            sentences += [*self._helping(ranked), *self._hurting(ranked), *self._hurting_at_snrs()]
        if by_level := _systems(ranked, DEPENDS_ON_LEVEL):
            sentences.append(f"The change with {listed(by_level)} depends on the output's level.")
        if failed := _systems(ranked, "incomparable"):
            sentences.append(f"There is no answer for {listed(failed)}: some rows failed.")
        size = protocol.pooled[protocol.pooled["score"] == self.score.name].iloc[0]
        if size["left_out"]:
            sentences.append(
                f"This leaves out {size['left_out']:,} of {size['rows']:,} recordings, which "
                "could not be scored without denoising."
            )
        if protocol.unit != "speaker" and ranked["low"].notna().any():
            sentences.append("It holds for these speakers only.")
        return sentences + (["The data is synthetic."] if protocol.synthetic else [])

    def _helping(self, ranked: pd.DataFrame) -> list[str]:
        if helping := _lines(ranked, "better"):
            best, others = helping[0], [line.system for line in helping[1:]]
            first = f"{best.system} helps{' most' if others else ''}: {self._change(best)}."
            return [first, *([f"Also shown to help: {listed(others)}."] if others else [])]
        sentences = ["No system is shown to help."]
        if undecided := _lines(ranked, "inconclusive", "negligible"):
            line, count = undecided[0], int(ranked["p"].notna().sum())
            lead = f"The closest is {line.system}:" if count > 1 else f"With {line.system},"
            sentence = f"{lead} {self._change(line)}"
            if line.verdict == "negligible":
                sentence += ", which is too little to matter"
            elif line.low * line.high > 0 and line.low < line.high:
                sentence += f", which could be chance among {count} systems"
            sentences.append(f"{sentence}.")
        return sentences

    def _hurting(self, ranked: pd.DataFrame) -> list[str]:
        if not (hurting := _lines(ranked[::-1], "worse")):
            return []
        worst, others = hurting[0], [line.system for line in hurting[1:]]
        first = f"{worst.system} hurts{' most' if others else ''}: {self._change(worst)}."
        return [first, *([f"Also shown to hurt: {listed(others)}."] if others else [])]

    def _hurting_at_snrs(self) -> list[str]:
        by_snr = self.lines[~self.lines["is_headline"]]
        if by_snr["snr_db"].nunique() < 2 and np.inf not in set(by_snr["snr_db"]):
            return []
        hurting = by_snr[by_snr["verdict"] == "worse"].groupby("system", sort=False)["snr_db"]
        places = [f"{system} hurts {_at(sorted(snrs))}" for system, snrs in hurting]
        if places:
            return [f"By SNR: {listed(places, '; ')}."]
        harmful = _lines(
            self.lines.sort_values("difference", ascending=self.score.sign > 0), "worse"
        )
        if not harmful:
            return ["No system is shown to hurt at any SNR."]
        own = by_snr[by_snr["system"] == harmful[0].system]
        worst = own.iloc[(self.score.sign * own["difference"]).argmin()]
        return [
            f"That harm is largest {_at([worst['snr_db']])} ({worst['difference']:+.1f} points), "
            "though no single SNR has the data to prove it."
        ]

    def _change(self, line: Any) -> str:
        score = self.score
        label = score.label if score.label.isupper() else score.label.lower()
        text = f"{label} goes from {line.before:.1f}% to {line.after:.1f}%"
        if np.isnan(line.low):
            return f"{text}, on too little data for an interval"
        if line.high - line.low < 1e-9:
            return f"{text}, alike for every {self.protocol.unit}"
        low, high = np.clip(
            [line.low, line.high], score.lowest - line.before, score.highest - line.before
        )
        return (
            f"{text}, by {line.difference:+z.1f} points (95% interval {low:+z.1f} to {high:+z.1f})"
        )


def _lines(lines: pd.DataFrame, *verdicts: str) -> list[Any]:
    return list(lines[lines["verdict"].isin(verdicts)].itertuples())


def _systems(lines: pd.DataFrame, verdict: str) -> list[str]:
    return [line.system for line in _lines(lines, verdict)]


def _at(snrs_db: list[float]) -> str:
    """Such as "at 10, 20 dB and on clean speech"."""
    finite = ", ".join(value_text(snr) for snr in snrs_db if snr != np.inf)
    places = [f"at {finite} dB" if finite else "", "on clean speech" if np.inf in snrs_db else ""]
    return " and ".join(filter(None, places))


def _side_by_side(title: str, headlines: dict[str, pd.DataFrame]) -> TextTable:
    systems = list(dict.fromkeys(name for lines in headlines.values() for name in lines["system"]))
    columns = [Column("System", [Cell(name) for name in (NOISY, *systems)], numeric=False)]
    for name, lines in headlines.items():
        cells = {line.system: _cell(line) for line in lines.itertuples()}
        before = Cell(NO_VALUE if np.isnan(x := lines["before"].iloc[0]) else f"{x:.1f}")
        columns.append(Column(name, [before, *(cells.get(s, Cell(NO_VALUE)) for s in systems)]))
    return TextTable(title, columns)


def _cell(line: Any) -> Cell:
    if np.isnan(line.after):
        return Cell("failed")
    interval = "" if np.isnan(line.low) else f" ±{line.high - line.difference:.1f}"
    return Cell(
        f"{line.after:.1f} ({line.difference:+z.1f}{interval}{_MARKS.get(line.verdict, '')})"
    )
