"""Verdicts on constructed rows, where the true answer is known."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_1samp

from bench.papers.claims import judge
from bench.papers.experiment import Claim, Experiment
from bench.store import Run

MARGINS = {"pesq_raw": 0.05, "llr": 0.05, "accuracy": 2}


def run_of(gains, *, utterances=12, wobble=0.02, seed=0):
    """`gains` has each system's true gain in raw PESQ: a number, or one for each noise."""
    rng = np.random.default_rng(seed)
    grid = itertools.product(range(utterances), ["car", "babble"], [0.0, 10.0])
    base = pd.DataFrame(grid, columns=["utterance", "noise", "snr_db"]).assign(speaker="s")
    noisy = 2 + rng.normal(0, 0.3, utterances)[base["utterance"]]
    parts, systems = [], {}
    for label, gain in ({"noisy": 0} | gains).items():
        name, *words = label.split()
        settings = {key: int(value) for key, value in (word.split("=") for word in words)}
        systems[label] = {"config": {"name": name, **settings}}
        true = base["noise"].map(gain) if isinstance(gain, dict) else gain
        pesq = noisy + true + rng.normal(0, wobble, utterances)[base["utterance"]]
        # 0.05 in PESQ is 2 points of word accuracy, so each score agrees with its margin.
        counts = {"words": 100, "substitutions": 130 - 40 * pesq, "deletions": 0, "insertions": 0}
        parts.append(base.assign(system=label, denoiser=name, pesq_raw=pesq, llr=-pesq, **counts))
    facts = {"unit": "", "range": [None, None], "min_effect": 0}
    scores = {s: facts | {"label": s, "higher_is_better": s != "llr"} for s in MARGINS}
    return Run(pd.concat(parts), {"swept": [], "scores": scores, "systems": systems})


def findings(run, *claims, score="pesq_raw", centre=None):
    sides = {"first": ({"denoiser": "a"},), "second": ({"denoiser": "b"},)}
    claims = tuple(Claim(statement="", **sides | claim) for claim in claims or [{}])
    margins = {score: MARGINS.get(score, 1)}
    return judge(
        run, Experiment(name="", sweeps=("",), claims=claims, margins=margins, centre=centre)
    )


def blanked(run, where):
    return Run(run.rows.assign(pesq_raw=run.rows["pesq_raw"].mask(run.rows.eval(where))), run.meta)


@pytest.mark.parametrize("score", MARGINS)
@pytest.mark.parametrize(
    ("lead", "better", "much_better", "no_worse", "similar"),
    [(0.2, 1, 1, 1, 0), (0.025, 1, 0, 1, 1), (-0.025, 0, 0, 1, 1), (-0.2, 0, 0, 0, 0)],
)
def test_each_relation_on_each_kind_of_score(score, lead, better, much_better, no_worse, similar):
    truth = {"better": better, "much_better": much_better, "no_worse": no_worse, "similar": similar}
    run = run_of({"a": lead, "b": 0}, wobble=0.002)
    found = findings(run, *({"relation": relation} for relation in truth), score=score)
    assert [f.verdict for f in found] == [["contradicted", "reproduced"][t] for t in truth.values()]


def test_the_numbers_are_those_of_a_t_test_on_utterances():
    run = run_of({"a": 0.02, "b": 0})
    means = run.rows.pivot_table("pesq_raw", "utterance", "system")
    differences = means["a"] - means["b"]
    [better], [similar] = findings(run), findings(run, {"relation": "similar"})
    test = ttest_1samp(differences, 0)
    assert better.p == pytest.approx(test.pvalue)
    assert (better.deciding.low, better.deciding.high) == pytest.approx(test.confidence_interval())
    assert similar.p == pytest.approx(ttest_1samp(differences, 0.05).pvalue)


def test_no_clear_difference_is_not_similarity():
    run = run_of({"a": 0, "b": 0}, wobble=0.3)
    assert {f.verdict for f in findings(run, {}, {"relation": "similar"})} == {"inconclusive"}


def test_one_condition_against_makes_a_claim_mixed_although_the_mean_agrees():
    run = run_of({"a": {"car": 0.5, "babble": -0.1}, "b": 0})
    pooled, each = findings(run, {}, {"each": {"noise": ["car", "babble"]}})
    assert (pooled.verdict, each.verdict) == ("reproduced", "mixed")
    assert each.deciding.condition == "babble, 0 to 10 dB"
    assert "in 2 noises, 0 to 10 dB" in pooled.evidence
    assert each.deciding.difference == pytest.approx(-0.1, abs=0.03)


def test_the_weakest_comparison_is_the_closest_to_breaking_however_sure():
    run = run_of({"a": {"car": 0.5, "babble": -0.03}, "b": 0}, wobble=0.001)
    [found] = findings(run, {"relation": "no_worse", "each": {"noise": ["car", "babble"]}})
    assert found.verdict == "reproduced"
    assert "Weakest: a minus b in babble" in found.evidence


def test_one_wild_score_does_not_decide_a_verdict():
    run = run_of({"a": 0.05, "b": 0})
    wild = run.rows.eval("system == 'a' and utterance == '3' and noise == 'car' and snr_db == 0")
    [found] = findings(Run(run.rows.assign(pesq_raw=run.rows.pesq_raw - 1.5 * wild), run.meta))
    assert (found.verdict, found.deciding.outliers) == ("reproduced", 1)


def test_holm_runs_over_comparisons_and_then_over_claims():
    run = run_of({"a": -0.02, "b": 0})
    each = {"each": {"noise": ["car", "babble"], "snr_db": [0, 10]}}
    [alone], [four], twice = findings(run), findings(run, each), findings(run, each, each)
    # The luck is per utterance, so all four conditions have the pooled p.
    assert (four.p, twice[0].p) == pytest.approx((4 * alone.p, 8 * alone.p))


@pytest.mark.parametrize("who", ["system == 'a'", "system == 'b'", "system != 'noisy'"])
def test_a_failure_never_lets_a_claim_through(who):
    [found] = findings(blanked(run_of({"a": 1, "b": 0}), f"{who} and utterance == '3'"))
    assert found.verdict == "inconclusive"
    assert "failed" in found.evidence


def test_a_mixture_that_nobody_can_score_is_left_out():
    [found] = findings(blanked(run_of({"a": 1, "b": 0}), "utterance == '3'"))
    assert (found.verdict, found.deciding.utterances) == ("reproduced", 11)


def test_a_condition_that_nobody_can_score_is_not_taken_to_hold():
    run = blanked(run_of({"a": 1, "b": 0}), "noise == 'car'")
    assert findings(run, {"each": {"noise": ["car", "babble"]}})[0].verdict == "inconclusive"


@pytest.mark.parametrize(
    ("claim", "verdict", "lacks"),
    [
        ({"second": ({"denoiser": "c"},)}, "untested", "denoiser=c"),
        ({"second": ({"denoiser": "b", "typo": 1},)}, "untested", "typo=1"),
        ({"second": ({"denoiser": ["b", "c"]},)}, "inconclusive", "denoiser=c"),
        ({"each": {"snr_db": [0, 5]}}, "inconclusive", "snr_db=5"),
        ({"over": {"snr_db": [0, 5]}}, "untested", "snr_db=5"),
    ],
)
def test_what_the_run_lacks_is_named(claim, verdict, lacks):
    [found] = findings(run_of({"a": 1, "b": 0}), claim)
    assert found.verdict == verdict
    assert lacks in found.evidence


def test_a_missing_score_or_too_few_utterances_give_no_verdict():
    assert findings(run_of({"a": 1, "b": 0}), score="stoi")[0].verdict == "untested"
    assert findings(run_of({"a": 1, "b": 0}, utterances=5))[0].verdict == "inconclusive"


def test_centre_and_alike_choose_the_pairs():
    run = run_of({"a n=1 k=0": 1, "a n=2 k=0": 3, "a n=1 k=9": -9, "b n=1": 0, "b n=2": 2})
    all_pairs, alike = findings(run, {}, {"alike": ("n",)}, centre={"k": 0})
    assert (len(all_pairs.comparisons), all_pairs.verdict) == (4, "mixed")
    assert (len(alike.comparisons), alike.verdict) == (2, "reproduced")
