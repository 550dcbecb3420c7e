"""Verdicts on claims, from a run's rows. docs/papers.md gives the rules."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bench.papers.experiment import Claim, Experiment, Filter, listed
from bench.papers.selection import Settings, combinations, select, settings_of
from bench.report.wording import counted, decimals
from bench.scoring import Score
from bench.stats import holm, paired_difference
from bench.stats.intervals import ALPHA, Floats
from bench.stats.pairing import MIXTURE_KEYS, with_optional
from bench.store import NOISY, Run
from bench.store.run import settings_text, value_text

VERDICTS = ("reproduced", "mixed", "contradicted", "inconclusive", "untested")
#: With fewer, even all of them agreeing happens by luck more than 5% of the time, so a verdict
#: would rest on the t-test's assumption of normal scores alone.
FEWEST_UTTERANCES = 6
#: Where first minus second must lie, in margins, with more as better.
_BOUNDS = {
    "better": (0, np.inf),
    "much_better": (1, np.inf),
    "no_worse": (-1, np.inf),
    "similar": (-1, 1),
}


@dataclass(frozen=True)
class Contrast:
    """First minus second in one condition, and the evidence for and against the claim there.

    `slack` is how far the difference lies inside its bounds, in margins. With `failures`, the
    difference is NaN and both p-values are 1.
    """

    first: str
    second: str
    condition: str
    score: str
    difference: float
    low: float
    high: float
    slack: float
    p_for: float
    p_against: float
    utterances: int
    failures: int
    depends_on_level: bool
    outliers: int


@dataclass(frozen=True)
class Finding:
    """`deciding` is the comparison closest to breaking the claim, and `p` is adjusted."""

    claim: Claim
    verdict: str
    p: float
    comparisons: list[Contrast]
    deciding: Contrast | None
    evidence: str


def judge(run: Run, experiment: Experiment) -> list[Finding]:
    """A claim holds only if all its comparisons do, and fails if any does, by Holm's rule.

    The first is an intersection-union test, which needs no correction. Holm's rule then runs
    again over the experiment's claims. One that fails, while other comparisons clearly hold, is
    mixed.
    """
    tested = [_compare(run, experiment, claim) for claim in experiment.claims]
    p_for, p_against, p_partly = np.full((3, len(tested)), np.nan)
    for i, (comparisons, missing) in enumerate(tested):
        if comparisons:
            p_for[i] = 1 if missing else max(c.p_for for c in comparisons)
            p_against[i] = holm(np.array([c.p_against for c in comparisons])).min()
            p_partly[i] = min(c.p_for for c in comparisons)
    p = holm(np.minimum(p_for, p_against))
    cases = [np.isnan(p), p >= ALPHA, p_for < p_against, p_partly < ALPHA]
    verdicts = np.select(cases, ["untested", "inconclusive", "reproduced", "mixed"], "contradicted")

    scores, findings = run.scores, []
    for i, (comparisons, missing) in enumerate(tested):
        measured = [c for c in comparisons if not c.failures]
        deciding = min(measured, key=lambda c: c.slack, default=None)
        evidence = _evidence(comparisons, missing, deciding, scores)
        if min(p_for[i], p_against[i]) < ALPHA <= p[i]:
            evidence += f" After Holm's correction, p is {p[i]:.2f}."
        claim = experiment.claims[i]
        findings.append(Finding(claim, str(verdicts[i]), p[i], comparisons, deciding, evidence))
    return findings


def _compare(run: Run, experiment: Experiment, claim: Claim) -> tuple[list[Contrast], list[str]]:
    """The claim's comparisons, and what the run lacks for the rest of them."""
    pairs, missing = _pairs(settings_of(run), claim, experiment.centre or {})
    each, over, rows = claim.each or {}, claim.over or {}, run.rows
    if "snr_db" not in each | over:
        rows = rows[rows["snr_db"] != np.inf]
    rows = _within(rows, each | over)
    for condition in combinations(each):
        # A mean over some of the conditions that a claim names would be another claim.
        parts = [condition | part for part in combinations(over)]
        if absent := [part for part in parts if _within(rows, part).empty]:
            missing += [settings_text(part) or "noisy speech" for part in absent]
            rows = rows.drop(_within(rows, condition).index)

    scores = run.scores
    comparisons = []
    for name, margin in (experiment.margins or {}).items():
        if name not in scores:
            missing.append(f"the score {name}")
        if name not in scores or rows.empty:
            continue
        usable = _scorable(rows, scores[name], [*MIXTURE_KEYS, *run.protocol_keys])
        keys = ["system", *run.protocol_keys, *each]
        if len(usable.drop_duplicates(keys)) < len(rows.drop_duplicates(keys)):
            missing.append(f"{name} for the noisy input in some conditions")
        for pair in pairs if len(usable) else []:
            comparisons += _tests(run, usable, pair, claim, scores[name], margin)
    return comparisons, list(dict.fromkeys(missing))


def _pairs(
    settings: Settings, claim: Claim, centre: Filter
) -> tuple[list[tuple[str, str]], list[str]]:
    missing = []

    def systems(side: tuple[Filter, ...], like: Filter) -> list[str]:
        found = []
        for wanted in (each | like for choices in side for each in combinations(choices)):
            found += (chosen := select(settings, wanted, centre))
            if not chosen:
                missing.append(settings_text(centre | wanted))
        return found

    pairs = [
        (first, second)
        for first in systems(claim.first, {})
        for second in systems(claim.second, {key: settings[first].get(key) for key in claim.alike})
        if first != second
    ]
    return list(dict.fromkeys(pairs)), missing


def _within(rows: pd.DataFrame, conditions: Filter) -> pd.DataFrame:
    for key, values in conditions.items():
        rows = rows[rows[key].isin(listed(values))]
    return rows


def _scorable(rows: pd.DataFrame, score: Score, keys: list[str]) -> pd.DataFrame:
    """Without the mixtures on which even the noisy input has no score."""
    mixture = rows.groupby(with_optional(keys, rows), dropna=False).ngroup()
    blank = rows[score.columns[0]].isna() & (rows["system"] == NOISY)
    return rows[~mixture.isin(mixture[blank])]


def _tests(
    run: Run, rows: pd.DataFrame, pair: tuple[str, str], claim: Claim, score: Score, margin: float
) -> list[Contrast]:
    first, second = (rows[rows["system"] == system] for system in pair)
    by, resample = [*run.protocol_keys, *(claim.each or {})], run.resample

    def beyond(bound: float) -> pd.DataFrame:
        """The paired test of the difference against `bound` in place of zero."""
        less = score.sign * bound
        return paired_difference(
            first, second, score, by=by, resample=resample, less=less, tamed=True
        )

    plain, (lower, upper) = beyond(0), _BOUNDS[claim.relation]
    gain = score.sign * plain["difference"].to_numpy() / margin
    # Mixtures that only the noisy input has a score for are failures of both sides.
    failures = plain[["failures_first", "failures_second", "left_out"]].sum(axis=1).to_numpy()
    p_for: Floats = np.zeros(len(plain))
    p_against: Floats = np.ones(len(plain))
    for bound, inside in (lower, gain > lower), (upper, gain < upper):
        if np.isfinite(bound):
            p = (beyond(bound * margin) if bound else plain)["p"].fillna(1).to_numpy()
            p = np.where((failures > 0) | (plain["utterances"] < FEWEST_UTTERANCES), 1, p)
            if claim.relation.endswith("better"):
                p = np.where(plain["depends_on_level"], 1, p)
            p_for = np.maximum(p_for, np.where(inside, p, 1))
            p_against = np.minimum(p_against, np.where(inside, 1, p))
    plain = plain.assign(slack=np.minimum(gain - lower, upper - gain))
    plain.loc[failures > 0, ["difference", "low", "high", "slack"]] = np.nan
    return [
        Contrast(
            *pair,
            _condition(_within(first, {key: line[key] for key in by}), by),
            score.name,
            line["difference"],
            line["low"],
            line["high"],
            line["slack"],
            float(p_for[i]),
            float(p_against[i]),
            line["utterances"],
            int(failures[i]),
            bool(line["depends_on_level"]),
            int(line["outliers"]),
        )
        for i, line in enumerate(plain.to_dict("records"))
    ]


def _condition(rows: pd.DataFrame, by: list[str]) -> str:
    """Such as "car, 5 dB" or "4 noises, -5 to 10 dB"."""
    noises, snrs = rows["noise"].unique(), np.unique(rows["snr_db"].dropna())
    noise = f"{len(noises)} noises" if len(noises) > 1 else "".join(noises)
    ends = dict.fromkeys(map(value_text, [*snrs[:1], *snrs[-1:]]))
    snr = f"{' to '.join(ends)} dB" if ends else ""
    others = {key: rows[key].iloc[0] for key in by if key not in ("noise", "snr_db") and len(rows)}
    return ", ".join(filter(None, [settings_text(others), noise, snr]))


def _evidence(
    comparisons: list[Contrast],
    missing: list[str],
    deciding: Contrast | None,
    scores: dict[str, Score],
) -> str:
    sentences = []
    if len(comparisons) > 1:
        hold = sum(c.p_for < ALPHA for c in comparisons)
        fail = sum(c.p_against < ALPHA for c in comparisons)
        sentences.append(f"Of {len(comparisons)} comparisons, {hold} for and {fail} against.")
    if c := deciding:
        score = scores[c.score]
        digits = decimals(score) + (abs(c.difference) < 0.1)
        interval = "" if np.isnan(c.low) else f" [{c.low:+z.{digits}f}, {c.high:+z.{digits}f}]"
        lead = "Weakest: " if len(comparisons) > 1 else ""
        sentences.append(
            f"{lead}{_difference(c.first, c.second)}"
            f"{f' in {c.condition}' if c.condition else ''}, "
            f"{score.gain_title} {c.difference:+z.{digits}f}{interval}."
        )
    if failed := sum(c.failures > 0 for c in comparisons):
        sentences.append(f"A system failed on some rows in {counted(failed, 'comparison')}.")
    if by_level := sum(c.depends_on_level for c in comparisons):
        sentences.append(f"The level accounts for {counted(by_level, 'difference')}.")
    if clipped := sum(c.outliers > 0 for c in comparisons):
        sentences.append(f"Outliers were clipped in {counted(clipped, 'comparison')}.")
    if any(c.utterances < FEWEST_UTTERANCES for c in comparisons):
        sentences.append(f"A verdict needs {FEWEST_UTTERANCES} utterances.")
    if missing:
        more = f"; and {len(missing) - 2} more" if len(missing) > 2 else ""
        sentences.append(f"The run lacks {'; '.join(missing[:2])}{more}.")
    return " ".join(sentences) or "Both sides name the same system."


def _difference(first: str, second: str) -> str:
    """Two systems, without the settings that they share."""
    shared = {word for word in first.split() if "=" in word} & set(second.split())
    short = (" ".join(w for w in label.split() if w not in shared) for label in (first, second))
    return " minus ".join(short)
