"""What the tables hold. `markup` and `terminal` decide how they look."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bench.report.analysis import Analysis, ProtocolSummary
from bench.report.wording import decimals
from bench.scoring import Score
from bench.store import NOISY
from bench.store.run import value_text

NO_VALUE = "n/a"


@dataclass(frozen=True)
class Cell:
    text: str
    best: bool = False


@dataclass(frozen=True)
class Column:
    header: str
    cells: list[Cell]
    numeric: bool = True


@dataclass(frozen=True)
class TextTable:
    """The first column names the rows. All text is plain, to be escaped by whoever prints it."""

    title: str
    columns: list[Column]

    def as_frame(self) -> pd.DataFrame:
        names, *others = self.columns
        index = pd.Index([cell.text for cell in names.cells], name=names.header)
        return pd.DataFrame({c.header: [cell.text for cell in c.cells] for c in others}, index)

    def split(self, widths: list[int], page: int) -> list[list[Column]]:
        """The fewest parts that fit, of nearly equal length, each led by the column of names."""
        others = range(1, len(self.columns))
        for n in others:
            parts = [[0, *part] for part in np.array_split(others, n)]
            if all(sum(widths[i] for i in part) <= page for part in parts):
                break
        return [[self.columns[i] for i in part] for part in parts]


def for_terminal(analysis: Analysis) -> list[TextTable]:
    """Means and gains over all conditions."""
    tables = []
    for protocol in analysis.protocols:
        tables += _headline(analysis, protocol, in_file=False)
        if not protocol.by_distortion.empty:
            tables += [_gains_by_distortion(protocol, s) for s in analysis.main_scores]
    return tables


def for_files(analysis: Analysis) -> list[TextTable]:
    """Means and gains over all conditions, then each score by SNR, noise and distortion."""
    tables = []
    for protocol in analysis.protocols:
        tables += _headline(analysis, protocol, in_file=True)
        by_snr = pd.concat([protocol.lines("snr"), protocol.lines("clean")]).sort_values(
            "snr_db", kind="stable"
        )
        for name, key, lines in [
            ("SNR", "snr_db", by_snr),
            ("noise", "noise", protocol.lines("noise")),
            ("distortion", "distortion", protocol.by_distortion),
        ]:
            if lines[key].nunique() > 1:
                tables += [
                    _breakdown(analysis, protocol, s, lines, key, name) for s in analysis.scores
                ]
    return tables


def score_column(
    header: str, lines: list[Any], score: Score, statistic: str = "mean", *, intervals: bool = False
) -> Column:
    """A column from named tuples of the summary. No system is best by failing or by its level."""
    digits = decimals(score)
    # Systems that print the same are marked the same.
    merits = [score.sign * round(getattr(line, statistic), digits) for line in lines]
    is_unearned = [line.depends_on_level and score.sign * line.gain > 0 for line in lines]
    merits = [np.nan if unearned else m for m, unearned in zip(merits, is_unearned, strict=True)]
    best = max((merit for merit in merits if not np.isnan(merit)), default=np.nan)
    if len(lines) == 1 or (statistic == "gain" and best <= 0):
        best = np.nan
    texts = [_cell_text(line, statistic, digits, intervals) for line in lines]
    return Column(header, [Cell(t, merit == best) for t, merit in zip(texts, merits, strict=True)])


def _cell_text(line: Any, statistic: str, digits: int, interval: bool) -> str:
    value = getattr(line, statistic)
    if np.isnan(value):
        return f"{line.own_failures} failed" if line.own_failures else NO_VALUE
    text = f"{value:{'+' if statistic == 'gain' else ''}z.{digits}f}"
    low, high = getattr(line, f"{statistic}_low"), getattr(line, f"{statistic}_high")
    if interval and not np.isnan(low):
        if statistic == "gain":
            text += f" ±{high - value:.{digits}f}"
        else:
            text += f" [{low:z.{digits}f}, {high:z.{digits}f}]"
    return text + ("†" if line.left_out else "") + ("‡" if line.depends_on_level else "")


def _title(text: str, protocol: ProtocolSummary) -> str:
    text = f"{protocol.label}: {text}" if protocol.label else text
    text = f"{text}, scored at {protocol.rate}" if protocol.rate else text
    return f"{text} (synthetic data)" if protocol.synthetic else text


def _labels(header: str, texts: list[str]) -> Column:
    return Column(header, [Cell(text) for text in texts], numeric=False)


def _by(lines: pd.DataFrame, key: str) -> dict[Any, list[Any]]:
    groups: dict[Any, list[Any]] = {}
    for line in lines.itertuples():
        groups.setdefault(getattr(line, key), []).append(line)
    return groups


def _systems(analysis: Analysis, lines: list[Any]) -> list[Column]:
    """The systems' names, and their side information if any of them uses some."""
    names = [line.system for line in lines]
    used = [analysis.side_information.get(name, "") for name in names]
    side = [_labels("Side information", used)] if any(used) else []
    return [_labels("System", names), *side]


def _headline(analysis: Analysis, protocol: ProtocolSummary, *, in_file: bool) -> list[TextTable]:
    stored = [score for score in analysis.scores if score.is_stored]
    tables = [means_table(analysis, protocol, stored, intervals=in_file)]
    systems = set(protocol.summary["system"])
    if NOISY in systems and len(systems) > 1:
        # In the terminal, the side information stands just above. A file's tables travel alone.
        # The input has no artifacts, so a gain in SAR would only show where that score is capped.
        scores = [score for score in analysis.scores if score.name != "sar"] or analysis.scores
        tables.append(gains_table(analysis, protocol, scores, side_information=in_file))
    return tables


def means_table(
    analysis: Analysis, protocol: ProtocolSummary, scores: list[Score], *, intervals: bool = True
) -> TextTable:
    lines = _by(protocol.pooled, "score")
    means = [score_column(s.title, lines[s.name], s, intervals=intervals) for s in scores]
    title = f"Means{f' [{protocol.interval}]' if intervals else ''} over {protocol.scope}"
    return TextTable(_title(title, protocol), _systems(analysis, lines[scores[0].name]) + means)


def gains_table(
    analysis: Analysis,
    protocol: ProtocolSummary,
    scores: list[Score],
    *,
    side_information: bool = True,
) -> TextTable:
    lines = _by(protocol.pooled[protocol.pooled["system"] != NOISY], "score")
    names = _systems(analysis, lines[scores[0].name])
    columns = names if side_information else names[:1]
    for score in scores:
        header = score.gain_title + ("" if score.higher_is_better else ", lower is better")
        columns.append(score_column(header, lines[score.name], score, "gain", intervals=True))
    return TextTable(_title(f"Gains over the noisy input ± {protocol.interval}", protocol), columns)


def _gains_by_distortion(protocol: ProtocolSummary, score: Score) -> TextTable:
    """A row for each distortion: the input's mean, and each system's gain over that."""
    lines = protocol.by_distortion[protocol.by_distortion["score"] == score.name]
    columns = []
    for system, own in _by(lines, "system").items():
        statistic = "mean" if system == NOISY else "gain"
        texts = [_cell_text(line, statistic, decimals(score), system != NOISY) for line in own]
        columns.append(Column(system, [Cell(text) for text in texts]))
    title = f"{score.title} by distortion: the input's mean, and gains ± {protocol.interval}"
    names = _labels("Distortion", list(lines["distortion"].unique()))
    return TextTable(_title(title, protocol), [names, *columns])


def _breakdown(
    analysis: Analysis,
    protocol: ProtocolSummary,
    score: Score,
    lines: pd.DataFrame,
    key: str,
    name: str,
) -> TextTable:
    groups = _by(lines[lines["score"] == score.name], key)
    if key == "snr_db":
        groups = {"Clean" if k == np.inf else f"{value_text(k)} dB": v for k, v in groups.items()}
    columns = [score_column(header, group, score) for header, group in groups.items()]
    title = _title(f"{score.title} by {name}, over {protocol.scope}", protocol)
    return TextTable(title, _systems(analysis, next(iter(groups.values()))) + columns)
