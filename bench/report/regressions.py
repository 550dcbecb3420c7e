"""The gate's comparison in words and tables, for the terminal and for a pull request."""

from typing import Any

import numpy as np
import pandas as pd
from rich.console import Console

from bench.gate import FAILING, Comparison
from bench.report import markup, terminal
from bench.report.tables import Cell, Column, TextTable
from bench.report.wording import counted, decimals
from bench.settings import NO_DISTORTION
from bench.stats.level import DEPENDS_ON_LEVEL
from bench.store.run import value_text

#: Lines in a table. GitHub refuses a comment of over 65,536 characters.
MOST_IN_TERMINAL, MOST_IN_MARKDOWN = 24, 80
_ORDER = [*FAILING, "better", DEPENDS_ON_LEVEL, "new", "unchanged"]


def headline(result: Comparison) -> str:
    if result.differences:
        return "Not comparable."
    failed = result.verdicts[result.verdicts["verdict"].isin(FAILING)]
    alike = failed.groupby(["protocol", "system", "verdict"], sort=False)
    found = [_failure(lines, result.verdicts) for _, lines in alike]
    found += [f"{name} is too slow" for name in result.speeds.query("too_slow == True")["system"]]
    found += [str(alarm) for alarm in result.alarms if alarm.fails]
    if found:
        return f"Regression: {'; '.join(_first(found, 5))}."
    if doubts := [str(alarm) for alarm in result.alarms]:
        return f"Inconclusive: {'; '.join(_first(doubts, 3))}. This test cannot prove a regression."
    return "No regression."


def _failure(lines: pd.DataFrame, verdicts: pd.DataFrame) -> str:
    """One system's failing verdict, with the distortions that have it unless all do."""
    first = next(lines.itertuples())
    joint = "" if first.verdict == "missing" else "in "
    text = f"{_name(first)} is {first.verdict} {joint}{', '.join(lines['score'].unique())}"
    failing, judged = (set(each["distortion"]) - {""} for each in (lines, verdicts))
    return (
        f"{text} (distortion {', '.join(sorted(failing))})"
        if failing and failing < judged
        else text
    )


def show(result: Comparison, console: Console) -> None:
    terminal.show(*_content(result, MOST_IN_TERMINAL), console)


def markdown(result: Comparison) -> str:
    body = markup.markdown(*_content(result, MOST_IN_MARKDOWN)).partition("\n")[2]
    return f"# Regression gate\n\n**{markup.markdown_text(headline(result))}**\n{body}"


def _first(texts: list[str], most: int) -> list[str]:
    return texts if len(texts) <= most else [*texts[:most], f"and {len(texts) - most:,} more"]


def _content(result: Comparison, most: int) -> tuple[list[TextTable], list[str]]:
    if result.differences:
        return [], _first(result.differences, most) + _first(result.notes, most)
    doubtful_first = result.verdicts.sort_values("unproven", ascending=False, kind="stable")
    verdicts = doubtful_first.sort_values(
        "verdict", key=lambda column: column.map(_ORDER.index), kind="stable"
    )
    pooled = verdicts[verdicts["pooled"]]
    # A single condition is news only where the pooled line does not already say the same.
    told = verdicts.groupby(["protocol", "system", "score", "verdict"])["pooled"].transform("any")
    told &= verdicts["distortion"].eq("") | verdicts["noise"].ne("") | verdicts["snr_db"].notna()
    single = verdicts[~told & verdicts["verdict"].isin([*FAILING, "better"])]
    tables = [
        _table(title, lines, result, most)
        for title, lines in [("All conditions", pooled), ("Single conditions", single)]
        if len(lines)
    ]
    if len(result.speeds):
        tables.append(_speed_table(result.speeds, most))
    alarms = [f"{alarm}." for alarm in result.alarms if alarm.fails]
    remarks = (_first(texts, most) for texts in (alarms, _remarks(pooled), result.notes))
    return tables, [text for texts in remarks for text in texts]


def _name(line: Any) -> str:
    return f"{line.system} ({line.protocol})" if line.protocol else str(line.system)


def _condition(line: Any) -> str:
    snr = "" if np.isnan(line.snr_db) else f"{value_text(line.snr_db)} dB"
    snr = "clean" if line.snr_db == np.inf else snr
    distortion = "no distortion" if line.distortion == NO_DISTORTION else line.distortion
    return ", ".join(filter(None, [line.noise, snr, distortion]))


def _number(value: float, digits: int, sign: str = "") -> str:
    return "" if np.isnan(value) else f"{value:{sign}z.{digits}f}"


def _change(line: Any, digits: int) -> str:
    if lacking := line.newly_failing or line.missing:
        return f"{lacking:,} of {counted(line.rows, 'row')}"
    half = _number(line.high - line.difference, digits)
    return _number(line.difference, digits, "+") + (f" ±{half}" if half else "")


def _cut(title: str, total: int, most: int) -> str:
    return f"{title}, first {most} of {total:,} lines" if total > most else title


def _table(title: str, lines: pd.DataFrame, result: Comparison, most: int) -> TextTable:
    shown: list[Any] = list(lines[:most].itertuples())
    labels = {"System": [_name(x) for x in shown], "Score": [x.score for x in shown]}
    if not lines["pooled"].all():
        labels["Condition"] = [_condition(x) for x in shown]
    digits = [(x, decimals(result.scores[x.score])) for x in shown]
    numbers = {
        "Baseline": [_number(x.baseline, n) for x, n in digits],
        "Run": [_number(x.run, n) for x, n in digits],
        "Change": [_change(x, n) for x, n in digits],
    }
    columns = [Column(h, list(map(Cell, t)), h in numbers) for h, t in (labels | numbers).items()]
    verdicts = [Cell(x.verdict + ("†" if x.unproven else ""), x.verdict in FAILING) for x in shown]
    return TextTable(_cut(title, len(lines), most), [*columns, Column("Verdict", verdicts, False)])


def _speed_table(speeds: pd.DataFrame, most: int) -> TextTable:
    shown: list[Any] = list(speeds.sort_values("ratio", ascending=False)[:most].itertuples())
    ratios = [
        Cell(f"{x.ratio:.2f}" + (" too slow" if x.too_slow else ""), x.too_slow) for x in shown
    ]
    columns = [
        Column("System", [Cell(x.system) for x in shown], numeric=False),
        Column("Baseline", [Cell(f"{x.baseline:.3g}") for x in shown]),
        Column("Run", [Cell(f"{x.run:.3g}") for x in shown]),
        Column("Ratio", ratios),
    ]
    return TextTable(_cut("Real-time factor", len(speeds), most), columns)


def _remarks(pooled: pd.DataFrame) -> list[str]:
    remarks = ["Change is the run minus the baseline, ± its 95% interval before correction."]
    if pooled["unproven"].any():
        remarks.append("† Worse by enough to matter, but not proved. More utterances could tell.")
    line: Any
    for line in pooled.itertuples():
        if line.recovered and line.rows:
            rows = counted(line.recovered, "row")
            remarks.append(f"{_name(line)}: {line.score} no longer fails on {rows}, left out here.")
        if still := line.failing - line.newly_failing:
            rows = counted(still, "row")
            remarks.append(f"{_name(line)}: {line.score} fails on {rows}, with no baseline.")
    return remarks
