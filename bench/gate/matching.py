"""Line a run up with its baseline, and say where they are not the same test."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bench.gate.settings import PLACES, changes
from bench.scoring import Score
from bench.settings import DESCRIPTIVE, NO_DISTORTION, SEED
from bench.stats.groups import subtract
from bench.stats.intervals import Codes, Flags, Floats
from bench.stats.pairing import PairedTable, pair
from bench.store import Run
from bench.store.run import DISTORTION, ProtocolRows, distinct

# Not the speaker: `score` takes that from the name of the folder, which may have moved.
PAIRING_COLUMNS = ["utterance", "noise", "snr_db"]
#: Rounding may move a score by this share of its least effect, on average over the rows.
ROUNDING = 0.05
#: Rounding in training can tip close decisions: this share of the words, or one word.
TIPPED_WORDS = 0.02
#: What a recognizer's configuration means where it has no such key, as in early baselines.
_RECOGNIZER_DEFAULTS = {
    "mean_normalisation": True,
    "language": "en",
    "beams": 1,
    "normaliser": "auto",
    "precision": "float32",
}
_HOW_IT_RUNS = ("device", "engine", "batch_size", "timeout_s")


@dataclass(frozen=True, eq=False)
class Side:
    """One protocol of the baseline or of the run, with the scores that its rows hold."""

    protocol: ProtocolRows
    scores: dict[str, Score]

    @property
    def label(self) -> str:
        return self.protocol.label

    @property
    def record(self) -> dict[str, Any]:
        return self.protocol.record

    @property
    def config(self) -> dict[str, Any]:
        return dict(self.record.get("config", {}))

    @property
    def seeds(self) -> list[Any]:
        seed = self.config.get(SEED)
        return seed if isinstance(seed, list) else [seed]

    @property
    def of_files(self) -> bool:
        """Whether `score` made it."""
        return bool(self.record.get("corpus") == "files" and self.record.get("noise") == "")

    def metric(self, score: str) -> dict[str, Any]:
        """The configuration of the metric that gives a score."""
        return next((m for m in self.config.get("metrics", []) if score in m["scores"]), {})

    @cached_property
    def table(self) -> PairedTable:
        return pair(self.protocol.rows, PAIRING_COLUMNS)

    def clusters(self, resample: str) -> Codes:
        # Baselines of `score` from before the column `reference` have that hash under `mixture`.
        if self.of_files and resample == "utterance":
            return distinct(self.table.mixtures, ["mixture"])[0]
        return self.table.clusters(resample)

    def mixture_name(self, place: int, *, with_condition: bool = True) -> str:
        """Such as "sp01 (car, 5 dB)"."""
        mixture = self.table.mixtures.iloc[place]
        snr = f"{mixture['snr_db']:g} dB" if np.isfinite(mixture["snr_db"]) else ""
        distortion = "" if mixture[DISTORTION] == NO_DISTORTION else mixture[DISTORTION]
        parts = [mixture["noise"], snr, distortion] if with_condition else []
        condition = ", ".join(filter(None, parts))
        return f"{mixture['utterance']} ({condition})" if condition else str(mixture["utterance"])


@dataclass(frozen=True, eq=False)
class Match:
    """A protocol of the baseline, and its counterpart in the run."""

    old: Side
    new: Side
    _values: dict[str, tuple[Floats, Floats]] = field(default_factory=dict)

    @cached_property
    def systems(self) -> Codes:
        """For each system of the baseline, its place in the run or -1."""
        old, new = (side.table.systems["system"] for side in (self.old, self.new))
        return np.asarray(pd.Index(new).get_indexer(pd.Index(old)))

    @cached_property
    def mixtures(self) -> Codes:
        """For each mixture of the baseline, its place in the run or -1."""
        old, new = self.old.table.mixtures, self.new.table.mixtures
        columns = [*PAIRING_COLUMNS, DISTORTION]
        if len(self.old.seeds) > 1 or len(self.new.seeds) > 1:
            old = old if SEED in old else old.assign(seed=self.old.seeds[0])
            new = new if SEED in new else new.assign(seed=self.new.seeds[0])
            columns = [*columns, SEED]
        both = pd.concat([new[columns], old[columns]])
        codes = distinct(both, columns)[0][len(new) :]
        return np.where(codes < len(new), codes, -1)

    def aligned(self, grid: Floats) -> Floats:
        """A grid of the run in the baseline's order, with NaN for what the run lacks."""
        padded = np.pad(grid, (0, 1), constant_values=np.nan)
        return np.asarray(padded[np.ix_(self.systems, self.mixtures)])

    def values(self, score: Score) -> tuple[Floats, Floats]:
        """A score's terms in the baseline and in the run, both in the baseline's order."""
        if score.name not in self._values:
            old, new = (side.table.terms(score).values for side in (self.old, self.new))
            self._values[score.name] = old, self.aligned(new)
        return self._values[score.name]

    @cached_property
    def differences(self) -> list[str]:
        """Why the two are not the same test. Later checks would only echo the earlier ones."""
        if self.old.of_files != self.new.of_files:
            return ["One of the two was made by the score command, and the other by a benchmark."]
        settings = changes(_test_settings(self.old, self.new), _test_settings(self.new, self.old))
        if (rate := self.old.record.get("sample_rate")) != self.new.record.get("sample_rate"):
            settings.append(f"To score as the baseline did, add sample_rate={rate}.")
        if audio := self._other_audio():
            causes = settings + changes(_data_settings(self.old), _data_settings(self.new))
            return [*dict.fromkeys(causes), audio]
        return settings or self._other_transcripts() or self._other_measures()

    @cached_property
    def shared_scores(self) -> list[Score]:
        return [score for name, score in self.old.scores.items() if name in self.new.scores]

    def _unequal(self, column: str) -> Flags:
        """For each mixture of the baseline, whether the run has it with other text there."""
        old, new = self.old.table.mixtures, self.new.table.mixtures
        if column not in old or column not in new:
            return np.zeros(len(old), bool)
        before, after = old[column].to_numpy(), new[column].to_numpy()[self.mixtures]
        return np.asarray((self.mixtures >= 0) & (before != after) & (before != "") & (after != ""))

    def _examples(self, chosen: Flags) -> str:
        name = self.old.mixture_name(int(chosen.argmax()))
        return f"{chosen.sum():,} of the baseline's {len(chosen):,} mixtures, such as {name}"

    def _other_audio(self) -> str:
        lacking = self.mixtures < 0
        if lacking.any() and len(self.new.table.mixtures) > np.count_nonzero(~lacking):
            return f"The run has other audio in place of {self._examples(lacking)}."
        other = self._unequal("mixture")
        if other.any() and not self._regenerated(other):
            return f"The audio differs in {self._examples(other)}."
        return ""

    def _regenerated(self, chosen: Flags) -> bool:
        """Generated noise has another hash where a machine rounds otherwise, but equal scores."""
        if any(side.record.get("noise") != "synthetic" for side in (self.old, self.new)):
            return False
        old, new = _distortion_settings(self.old), _distortion_settings(self.new)
        if any(old[key] != new[key] for key in old.keys() & new.keys()):
            return False
        if not np.isfinite(self.old.table.mixtures["snr_db"][chosen]).all():
            return False
        moves = [
            (score, self._input_moves(score)[chosen])
            for score in self.shared_scores
            if not score.counts
        ]
        moves = [(score, move) for score, move in moves if not np.isnan(move).all()]
        return bool(moves) and all(np.nanmean(move) <= _rounding(s) for s, move in moves)

    def _other_transcripts(self) -> list[str]:
        other = self._unequal("transcript")
        return [f"The transcript differs in {self._examples(other)}."] if other.any() else []

    def _input_moves(self, score: Score) -> Floats:
        """How far the noisy input's score moved on each mixture, NaN where it is not in both."""
        noisy = self.old.table.noisy
        if noisy is None:
            return np.full(len(self.mixtures), np.nan)
        old, new = self.values(score)
        return np.abs(subtract(new[noisy], old[noisy]))

    def _other_measures(self) -> list[str]:
        found = []
        for score in self.shared_scores:
            moves = self._input_moves(score)
            both = ~np.isnan(moves)
            moved, weight = moves[both].sum(), self.old.table.terms(score).weights[both].sum()
            if score.counts:
                culprit, allowed = "recognizer", 100 * max(1, TIPPED_WORDS * weight)
            else:
                culprit, allowed = "measure", _rounding(score) * weight
            if moved > allowed:
                found.append(
                    f"{score.name} of the noisy input moved by {moved / weight:.2g} a row on the "
                    f"same audio: the {culprit} or the mixing changed."
                )
        return found


def _rounding(score: Score) -> float:
    return max(ROUNDING * score.min_effect, 1e-4)


def sides_of(run: Run) -> list[Side]:
    return [Side(protocol, run.scores) for protocol in run.protocols]


def match(baseline: Run, run: Run) -> tuple[list[Match], list[Side], list[Side]]:
    """The matched protocols, those that the baseline alone has, and those of the run alone."""
    olds, news = sides_of(baseline), sides_of(run)
    # Equal swept values come first. A key may also be swept on one side only, or be a path.
    preferences: list[Callable[[Match], bool]] = [
        lambda pairing: pairing.old.protocol.same_settings(pairing.new.protocol),
        lambda pairing: not pairing.differences,
        lambda pairing: True,
    ]
    found = []
    for fits in preferences:
        for old in list(olds):
            if pairing := next(filter(fits, (Match(old, new) for new in news)), None):
                found.append(pairing)
                olds.remove(old)
                news.remove(pairing.new)
    return found, olds, news


def _test_settings(side: Side, other: Side) -> dict[str, Any]:
    """What makes another test even of the same audio. Only shared scores count."""
    config, shared = side.config, side.scores.keys() & other.scores.keys()
    settings = {"sample_rate": side.record.get("sample_rate")}
    if not side.of_files:
        settings["folds"] = config.get("folds")
        if not set(side.seeds) <= set(other.seeds) and not set(other.seeds) <= set(side.seeds):
            settings[SEED] = config.get(SEED)
    if any(side.scores[name].counts for name in shared):
        ours, theirs = (each.config.get("recognizer", {}) for each in (side, other))
        ours = {k: v for k, v in (_RECOGNIZER_DEFAULTS | ours).items() if k not in _HOW_IT_RUNS}
        same = ours.get("name") == theirs.get("name")
        settings["recognizer"] = ours if same else ours.get("name")
    for name in sorted(shared):
        settings[f"{name}.higher_is_better"] = side.scores[name].higher_is_better
        if (metric := side.metric(name)) and other.metric(name):
            settings[name] = {"function": metric.get("_target_"), **metric.get("options", {})}
    return settings


def _distortion_settings(side: Side) -> dict[str, Any]:
    return {
        f"distortion.{name}.{key}": value
        for name, config in side.config.get("distortion", {}).items()
        for key, value in config.items()
        if key not in PLACES + DESCRIPTIVE
    }


def _data_settings(side: Side) -> dict[str, Any]:
    """What may explain other audio. The same audio under other names is the same test."""
    settings = {key: side.record.get(key) for key in ("corpus", "noise", "split")}
    for group in "corpus", "noise":
        config = side.config.get(group, {})
        settings |= {f"{group}.{k}": v for k, v in config.items() if k not in PLACES + DESCRIPTIVE}
    settings["distortions"] = side.config.get("distortions", [NO_DISTORTION])
    settings |= _distortion_settings(side)
    return settings | {key: side.config.get(key) for key in ("snrs_db", "limit")}
