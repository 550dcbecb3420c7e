"""A run with its statistics, which are computed once however many reports are made of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bench.report.wording import has_value
from bench.scoring import Score
from bench.stats.comparisons import compare_within
from bench.stats.pairing import pair
from bench.stats.summary import scores_of, summarize_protocol
from bench.store import NOISY, Run
from bench.store.run import ProtocolRows, value_text


@dataclass(frozen=True)
class ProtocolSummary:
    """One protocol's lines of the summary, and the rows that they were made from."""

    source: ProtocolRows
    summary: pd.DataFrame
    #: What its intervals take as one sample: "utterance" or "speaker".
    unit: str

    @property
    def label(self) -> str:
        return self.source.label

    @property
    def synthetic(self) -> bool:
        return bool(self.source.record["synthetic"])

    @property
    def rate(self) -> str:
        """Such as "16 kHz". It is empty for rows that someone has added to a run."""
        hertz = self.source.record.get("sample_rate")
        return f"{hertz / 1000:g} kHz" if hertz else ""

    @property
    def interval(self) -> str:
        """The intervals' name in a heading. Over utterances, they say nothing of other speakers."""
        return "95% interval" + ("" if self.unit == "speaker" else " for these speakers only")

    def lines(self, condition: str) -> pd.DataFrame:
        return self.summary[self.summary["condition"] == condition]

    @cached_property
    def pooled(self) -> pd.DataFrame:
        """The headline lines: all noises and SNRs, or clean speech if there is nothing else."""
        overall = self.lines("overall")
        return self.lines("clean") if overall.empty else overall

    @cached_property
    def scope(self) -> str:
        """What the headline lines average over."""
        if self.lines("overall").empty:
            return "clean speech"
        snrs = ", ".join(map(value_text, np.unique(self.lines("snr")["snr_db"])))
        return " at ".join(filter(None, [self.noises, snrs and f"{snrs} dB SNR"])) or "all files"

    @cached_property
    def noises(self) -> str:
        names = self.lines("noise")["noise"].unique()
        if len(names) > 1:
            return f"{len(names)} noises"
        return f"{names[0]} noise" if len(names) and names[0] != NOISY else ""


@dataclass(frozen=True)
class Analysis:
    run: Run

    @cached_property
    def scores(self) -> list[Score]:
        return scores_of(self.run)

    @cached_property
    def word_score(self) -> Score | None:
        """The score that speaks for the recognizer: WER, or else the first that counts errors."""
        counted = [score for score in self.scores if score.counts]
        return min(counted, key=lambda score: score.name != "wer", default=None)

    @cached_property
    def protocols(self) -> list[ProtocolSummary]:
        run = self.run
        return [
            ProtocolSummary(each, summarize_protocol(run, each), pair(each.rows).unit(run.resample))
            for each in run.protocols
        ]

    @cached_property
    def summary(self) -> pd.DataFrame:
        """What summary.csv holds."""
        parts = [each.summary.assign(synthetic=each.synthetic) for each in self.protocols]
        return pd.concat(parts, ignore_index=True)

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """What comparisons.csv holds."""
        parts = [
            compare_within(self.run, each.source).assign(synthetic=each.synthetic)
            for each in self.protocols
        ]
        return pd.concat(parts, ignore_index=True)

    @cached_property
    def pooled(self) -> pd.DataFrame:
        """The headline lines of all protocols."""
        return pd.concat([protocol.pooled for protocol in self.protocols])

    @cached_property
    def varied_keys(self) -> list[str]:
        """The swept keys that take more than one value."""
        columns = {key: self.pooled[key] for key in self.run.swept}
        return [key for key, column in columns.items() if column[has_value(column)].nunique() > 1]

    @cached_property
    def side_information(self) -> dict[str, str]:
        """What each system is told beyond the noisy audio."""
        systems = self.run.rows.drop_duplicates("system").set_index("system")
        return dict(systems["side_information"]) if "side_information" in systems else {}
