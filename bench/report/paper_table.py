"""One table for a paper: systems by chosen scores, with marks of significance and a mean rank."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bench.report.analysis import Analysis
from bench.report.notes import of_race
from bench.report.tables import Cell, Column, TextTable, score_column
from bench.report.wording import counted, decimals, display_name
from bench.scoring import Score
from bench.stats.level import DEPENDS_ON_LEVEL
from bench.stats.ranks import mean_ranks
from bench.stats.reference import against

_MARKS = {
    "better": "\N{SUPERSCRIPT PLUS SIGN}",
    "worse": "\N{SUPERSCRIPT MINUS}",
    DEPENDS_ON_LEVEL: "‡",
}
_NONE = "\N{EN DASH}"


@dataclass(frozen=True)
class PaperTable:
    """Of a run with one protocol. `names` has the systems to show, each with the name to show."""

    analysis: Analysis
    scores: list[Score]
    names: Mapping[str, str]
    reference: str | None

    @property
    def _reference_name(self) -> str:
        return (
            self.names.get(self.reference, display_name(self.reference)) if self.reference else ""
        )

    def _lacks_mean(self, system: str, score: Score) -> bool:
        pooled = self.analysis.pooled
        return bool(
            pooled["mean"][(pooled["system"] == system) & (pooled["score"] == score.name)]
            .isna()
            .all()
        )

    def _lines(self, score: Score) -> pd.DataFrame:
        pooled = self.analysis.pooled
        return (
            pooled[pooled["score"] == score.name]
            .set_index("system", drop=False)
            .loc[list(self.names)]
        )

    def _verdicts(self, score: Score) -> dict[str, str]:
        if self.reference is None:
            return {}
        [protocol] = self.analysis.protocols
        tested = self.analysis.as_stored(score)
        lines = against(protocol.table, tested, self.reference, protocol.unit, among=self.names)
        return dict(zip(lines["system"], lines["verdict"], strict=True))

    def _others(self) -> pd.DataFrame:
        """The columns after the scores, as far as any system has them."""
        means = pd.DataFrame(
            {s.name: self._lines(s)["mean"].round(decimals(s)) for s in self.scores}
        )
        systems = self.analysis.run.meta.get("systems", {})
        facts = {"RTF": "real_time_factor", "Params": "parameters"}
        others = pd.DataFrame(
            {
                title: [systems.get(n, {}).get(key) for n in self.names]
                for title, key in facts.items()
            },
            index=means.index,
            dtype=float,
        )
        if len(self.scores) > 1 and len(self.names) > 1:
            entries = self.analysis.run.meta["scores"].items()
            alone = [name for name, entry in entries if entry.get("needs_reference") is False]
            others.insert(0, "Rank", mean_ranks(means, self.scores, alone))
        return others.dropna(axis=1, how="all")

    def frame(self) -> pd.DataFrame:
        """The same as numbers in full, with each verdict in a column of its own."""
        columns: dict[str, Any] = {"system": pd.Series(self.names)}
        for score in self.scores:
            columns[score.name] = self._lines(score)["mean"]
            if self.reference:
                columns[f"{score.name}_verdict"] = pd.Series(self._verdicts(score), dtype=str)
        others = {"Rank": "mean_rank", "RTF": "real_time_factor", "Params": "parameters"}
        table = pd.DataFrame(columns, index=list(self.names)).join(
            self._others().rename(columns=others)
        )
        table["against"] = self._reference_name
        table["side_information"] = pd.Series(self.analysis.side_information, dtype=str)
        return table.assign(synthetic=self.analysis.run.synthetic).reset_index(drop=True)

    def text(self) -> TextTable:
        """Its title is a caption, which explains every mark in it."""
        told = {name: self.analysis.side_information.get(name, "") for name in self.names}
        names = [Cell(shown + ("§" if told[name] else "")) for name, shown in self.names.items()]
        columns = [Column("System", names, numeric=False), *map(self._score_column, self.scores)]
        for title, values in self._others().items():
            arrow = "" if title == "Params" else " ↓"
            columns.append(
                Column(f"{title}{arrow}", [Cell(_number(str(title), x)) for x in values])
            )
        return TextTable(self._caption(columns, told), columns)

    def _score_column(self, score: Score) -> Column:
        lines, verdicts = self._lines(score), self._verdicts(score)
        header = f"{score.title} {'↑' if score.higher_is_better else '↓'}"
        plain = score_column(header, list(lines.itertuples()), score)
        cells = []
        for name, cell in zip(self.names, plain.cells, strict=True):
            mark = _MARKS.get(verdicts.get(name, ""), "")
            cells.append(Cell(cell.text + ("" if mark in cell.text else mark), cell.best))
        return Column(header, cells)

    def _caption(self, columns: list[Column], told: dict[str, str]) -> str:
        [protocol] = self.analysis.protocols
        shown = "".join(c.header + "".join(cell.text for cell in c.cells) for c in columns)
        rate = f", scored at {protocol.rate}" if protocol.rate else ""
        sentences = [f"Means over {protocol.data(protocol.scope)}{rate}. Bold: the best mean."]
        sentences += of_race(self.analysis)
        if self.reference:
            name = self._reference_name
            others = counted(len(set(self.names) - {self.reference}), "system")
            sentences.append(
                f"{_MARKS['better']} better and {_MARKS['worse']} worse than {name} (paired over "
                f"{protocol.unit}s, p < 0.05 after Holm's correction for {others})."
            )
            if untested := [s.title for s in self.scores if self._lacks_mean(self.reference, s)]:
                sentences.append(
                    f"{name} has no mean in {', '.join(untested)}: nothing is tested there."
                )
        kinds = ", ".join(dict.fromkeys(k for each in told.values() for k in each.split(", ") if k))
        remarks = {
            "‡": "‡ The difference depends on the output's level.",
            "†": "† Without the mixtures that cannot be scored.",
            "§": f"§ Uses side information ({kinds}).",
            "Rank": "Rank: the mean rank over the scores.",
            "RTF": "RTF: processing time over audio time.",
        }
        return " ".join(sentences + [text for mark, text in remarks.items() if mark in shown])


def _number(title: str, value: float) -> str:
    if np.isnan(value):
        return _NONE
    if title == "Rank":
        return f"{value:.2f}"
    if title == "RTF":
        return np.format_float_positional(float(f"{value:.2g}"), trim="-")
    count = float(f"{value:.3g}")
    return (
        f"{count / 1e6:g}M"
        if count >= 1e6
        else f"{count / 1e3:g}k"
        if count >= 1e3
        else f"{count:g}"
    )
