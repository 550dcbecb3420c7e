"""A run with its statistics, which are computed once however many reports are made of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from bench.errors import unknown
from bench.report.wording import counted, has_value, shared_words
from bench.scoring import RELATIVE_PESQ, Score
from bench.settings import LABEL, NO_DISTORTION
from bench.stats.best_setting import BestSetting, best_setting
from bench.stats.comparisons import compare_within
from bench.stats.pairing import PairedTable, pair
from bench.stats.summary import scores_of, summarize_protocol
from bench.store import NOISY, Run
from bench.store.run import DISTORTION, ProtocolRows, value_text

_TARGET, _ALL_FILES = "denoiser.target", "all files"


@dataclass(frozen=True)
class ProtocolSummary:
    """One protocol's lines of the summary, and the rows that they were made from."""

    source: ProtocolRows
    summary: pd.DataFrame
    #: What its intervals take as one sample: "utterance" or "speaker".
    unit: str
    scores: Mapping[str, Score]
    table: PairedTable

    @property
    def label(self) -> str:
        return self.source.label

    @property
    def synthetic(self) -> bool:
        return bool(self.source.record["synthetic"])

    @property
    def rate(self) -> str:
        """Such as "48 kHz (STOI at 16 kHz)". It is empty for rows that someone added to a run."""
        if not (hertz := self.source.record.get("sample_rate")):
            return ""
        rates = self.source.record.get("score_rates", {})
        narrower = {name: rates[name] for name in self.scores if rates.get(name, hertz) < hertz}
        if not narrower:
            return f"{hertz / 1000:g} kHz"
        labels = ", ".join(self.scores[name].label for name in narrower)
        return f"{hertz / 1000:g} kHz ({labels} at {min(narrower.values()) / 1000:g} kHz)"

    @property
    def interval(self) -> str:
        """The intervals' name in a heading. Over utterances, they say nothing of other speakers."""
        return "95% interval" + ("" if self.unit == "speaker" else " for these speakers only")

    def data(self, scope: str) -> str:
        """For a caption, such as "12 utterances in 4 noises"."""
        count = counted(self.pooled["utterances"].max(), "utterance")
        where = f" in {scope}" if scope not in ("", _ALL_FILES) else ""
        return count + (" of synthetic data" if self.synthetic else "") + where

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
        names = list(self.table.mixtures[DISTORTION].unique())
        if len(names) > 1:
            return f"{self._noises_and_snrs}, under {len(names)} distortions"
        return self._noises_and_snrs + ("" if names == [NO_DISTORTION] else f", under {names[0]}")

    @cached_property
    def by_distortion(self) -> pd.DataFrame:
        """The headline lines of each distortion. There are none unless it has several."""
        return self.lines("clean_distortion" if self.lines("overall").empty else "distortion")

    @property
    def _noises_and_snrs(self) -> str:
        if self.lines("overall").empty:
            return "clean speech"
        snrs = ", ".join(map(value_text, np.unique(self.lines("snr")["snr_db"])))
        others = " and at unknown SNRs" if self.table.mixtures["snr_db"].hasnans else ""
        levels = snrs and f"{snrs} dB SNR{others}"
        return " at ".join(filter(None, [self.noises, levels])) or _ALL_FILES

    @cached_property
    def noises(self) -> str:
        names = self.lines("noise")["noise"].unique()
        if len(names) > 1:
            return f"{len(names)} noises"
        return f"{names[0]} noise" if len(names) and names[0] != NOISY else ""


@dataclass(frozen=True)
class Sweep:
    """One denoiser's settings in one protocol. `lines` are their headline lines of the summary."""

    protocol: ProtocolSummary
    denoiser: str
    keys: list[str]
    lines: pd.DataFrame
    _best: dict[str, BestSetting | None] = field(default_factory=dict)

    def best(self, score: Score) -> BestSetting | None:
        if score.name not in self._best:
            means, protocol = self.lines[self.lines["score"] == score.name], self.protocol
            self._best[score.name] = best_setting(
                protocol.table, means, score, self.keys, protocol.unit
            )
        return self._best[score.name]

    def differences(self, score: Score) -> pd.DataFrame:
        """Its lines, with each setting's paired difference from the best in place of its gain."""
        lines = self.lines[self.lines["score"] == score.name].set_index("system", drop=False)
        columns = {"difference": "gain", "low": "gain_low", "high": "gain_high"}
        lines[list(columns.values())] = np.nan
        if best := self.best(score):
            lines.update(best.others.set_index("system")[list(columns)].rename(columns=columns))
            lines.loc[best.system, list(columns.values())] = 0.0
        return lines.reset_index(drop=True)


@dataclass(frozen=True)
class Analysis:
    run: Run

    @cached_property
    def scores(self) -> list[Score]:
        return scores_of(self.run)

    def scores_named(self, names: Sequence[str], *, one_pesq: bool = False) -> list[Score]:
        """A metric's name stands for all its scores or, with `one_pesq`, for its main ones."""
        by_name = {score.name: score for score in self.scores}
        metrics = {name: entry.get("metric") for name, entry in self.run.meta["scores"].items()}
        chosen = []
        for name in names:
            own = [name] if name in by_name else [s for s, m in metrics.items() if m == name]
            if not own:
                raise unknown("score", str(name), by_name)
            scores = [by_name[each] for each in own]
            main = [score for score in scores if score in self.main_scores]
            chosen += main if one_pesq and main else scores
        return list(dict.fromkeys(chosen))

    @cached_property
    def raced(self) -> Score | None:
        """The score by which a race dropped settings, if one did."""
        race = self.run.meta.get("race", {"heats": []})
        has_dropped = any(heat["dropped"] for heat in race["heats"])
        return self.run.scores[race["score"]] if has_dropped else None

    @cached_property
    def main_scores(self) -> list[Score]:
        """The scores shown by default, a raced one first.

        Of the forms of PESQ there is one: the raced, or else the wideband, or else the raw.
        """
        everywhere = self.pooled.groupby("score")["utterances"].min()
        pesq = "pesq_wb" if everywhere.get("pesq_wb", 0) else "pesq_raw"
        forms = {"pesq_raw", "pesq_lqo", "pesq_wb", RELATIVE_PESQ.name}
        others = forms - {self.raced.name if self.raced and self.raced.name in forms else pesq}
        shown = [score for score in self.scores if score.name not in others] or self.scores
        return sorted(shown, key=lambda score: score != self.raced)

    @cached_property
    def sweeps(self) -> list[Sweep]:
        """One for each protocol, and each denoiser that has several settings in it.

        Each of several functions is a denoiser of its own, if anything else is swept too.
        """
        keys = [key for key in self.whole_keys if key not in self.run.protocol_keys]
        by = ["denoiser", _TARGET] if _TARGET in keys and len(keys) > 1 else ["denoiser"]
        return [
            self._sweep(protocol, own_keys, lines)
            for protocol in self.protocols
            for _, lines in protocol.pooled.groupby(by, sort=False, dropna=False)
            if (own_keys := [k for k in keys if lines[k][has_value(lines[k])].nunique() > 1])
        ]

    def _sweep(self, protocol: ProtocolSummary, keys: list[str], lines: pd.DataFrame) -> Sweep:
        """Its lines are named by what their systems' names share, and hold no other's keys."""
        name = shared_words(lines["system"].unique()) or lines["denoiser"].iloc[0]
        others = set(self.varied_keys) - {*keys, *self.run.protocol_keys}
        lines = self.with_labels(lines).assign(denoiser=name, **dict.fromkeys(others, np.nan))
        return Sweep(protocol, name, keys, lines)

    def with_labels(self, lines: pd.DataFrame) -> pd.DataFrame:
        """Lines in which the labels of checkpoints or functions stand for their paths."""
        entries = self.run.meta.get("systems", {}).items()
        labels = lines["system"].map({n: x.get("config", {}).get(LABEL) for n, x in entries})
        for key in self.varied_keys:
            pairs = set(zip(lines[key][labels.notna()], labels.dropna(), strict=True))
            is_text = all(isinstance(value, str) for value, _ in pairs)
            if is_text and 1 < len(pairs) == len(dict(pairs)) == labels.nunique():
                lines = lines.assign(**{key: lines[key].replace(dict(pairs))})
        return lines

    def as_stored(self, score: Score) -> Score:
        """The score that the rows hold for it: raw PESQ for relative PESQ."""
        return score if score.is_stored else self.run.scores["pesq_raw"]

    @cached_property
    def word_score(self) -> Score | None:
        """The score that speaks for the recognizer: WER, or else the first that counts errors."""
        counted = [score for score in self.scores if score.counts]
        return min(counted, key=lambda score: score.name != "wer", default=None)

    @cached_property
    def protocols(self) -> list[ProtocolSummary]:
        run = self.run
        summaries = []
        for each in run.protocols:
            table, summary = pair(each.rows), summarize_protocol(run, each)
            summaries.append(
                ProtocolSummary(each, summary, table.unit(run.resample), run.scores, table)
            )
        return summaries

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
    def whole_keys(self) -> list[str]:
        """The varied keys, without the denoisers' if a race has dropped any setting.

        What is left of a grid shows neither the course of a score, nor the best setting in any
        score but the raced one.
        """
        return [key for key in self.varied_keys if not self.raced or key in self.run.protocol_keys]

    @cached_property
    def side_information(self) -> dict[str, str]:
        """What each system is told beyond the noisy audio."""
        systems = self.run.rows.drop_duplicates("system").set_index("system")
        return dict(systems["side_information"]) if "side_information" in systems else {}
