import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats as reference

from bench import stats
from bench.errors import BenchError
from bench.store import Run
from tests.bench.report.made_up import ERROR_RATE, NOISY_PESQ, changed, described, made_up


def line(run, system, score="pesq_raw", where="condition == 'overall'"):
    lines = stats.summarize(run).query(where)
    [found] = lines[(lines["system"] == system) & (lines["score"] == score)].itertuples()
    return found


def of(run, system):
    return run.rows[run.rows["system"] == system]


@pytest.fixture
def run():
    return made_up({"a": 0.2, "b": 0.5})


@pytest.mark.parametrize("unit", ["utterance", "speaker"])
def test_a_balanced_run_gives_the_t_test_on_cluster_means(run, unit):
    run = Run(run.rows, run.meta | {"resample": unit})
    a, noisy = (of(run, name).groupby(unit)["pesq_raw"].mean() for name in ("a", "noisy"))
    paired, got = reference.ttest_rel(a, noisy), line(run, "a")
    assert_allclose([got.mean, got.gain], [a.mean(), (a - noisy).mean()])
    assert_allclose([got.gain_low, got.gain_high], paired.confidence_interval())
    assert_allclose(
        [got.mean_low, got.mean_high], reference.ttest_1samp(a, 0).confidence_interval()
    )
    assert (got.utterances, got.rows, got.failures) == (12, 48, 0)
    assert_allclose(stats.compare_systems(run)["p"][0], paired.pvalue)


def test_each_condition_averages_its_own_rows(run):
    summary = stats.summarize(run).query("score == 'pesq_raw'")
    kinds = {"noise": ["noise"], "snr": ["snr_db"], "noise_snr": ["noise", "snr_db"]}
    for condition, keys in kinds.items():
        got = summary[summary["condition"] == condition].set_index(["system", *keys])["mean"]
        assert_allclose(got.sort_index(), run.rows.groupby(["system", *keys])["pesq_raw"].mean())


def test_the_order_of_rows_does_not_matter(run):
    shuffled = Run(run.rows.sample(frac=1, random_state=0), run.meta)
    assert_allclose(line(shuffled, "a").gain_low, line(run, "a").gain_low)


def test_intervals_cover_95_percent_with_12_correlated_utterances():
    """2000 repeats, each a noise of its own with its own 12 utterances."""
    rows = made_up({"a": 0.2}, utterances=24_000, noises=["car"], snrs=(-5, -2, 2, 5)).rows
    rows["noise"] = (rows["utterance"].astype(int) // 12).astype(str)
    summary = stats.summarize(Run(rows, made_up({}).meta))
    summary = summary.query("condition == 'noise' and system == 'a'")
    for score, statistic, truth in [
        ("pesq_raw", "mean", NOISY_PESQ + 0.2),
        ("pesq_raw", "gain", 0.2),
        ("pesq_relative", "mean", 100 * 0.2 / NOISY_PESQ),
        ("accuracy", "mean", 100 * (1 - ERROR_RATE)),
        ("accuracy", "gain", 0),
    ]:
        lines = summary[summary["score"] == score]
        covered = (lines[f"{statistic}_low"] <= truth) & (truth <= lines[f"{statistic}_high"])
        print(score, statistic, covered.mean())
        assert len(covered) == 2000
        assert 0.935 < covered.mean() < 0.965  # three standard errors

    # The control: on these rows, an interval that takes them for independent is far too narrow.
    by_row = rows[rows["system"] == "a"].groupby("noise")["pesq_raw"]
    assert ((by_row.mean() - NOISY_PESQ - 0.2).abs() < 2.01 * by_row.sem()).mean() < 0.85


@pytest.mark.slow
def test_equal_systems_are_called_different_in_at_most_5_percent_of_runs():
    """300 repeats of ten comparisons, each repeat a protocol of its own."""
    run = made_up(dict.fromkeys("abcd", 0), utterances=3600, noises=["car"])
    rows = run.rows.assign(seed=run.rows["utterance"].astype(int) // 12)
    meta = run.meta | {"swept": ["seed"], "scores": {"pesq_raw": described("PESQ", min_effect=0)}}
    pairs = stats.compare_systems(Run(rows, meta))
    alarms = pairs["verdict"].isin(["better", "worse"]).groupby(pairs["seed"]).any().mean()
    uncorrected = (pairs["p"] < 0.05).groupby(pairs["seed"]).any().mean()
    print(alarms, uncorrected)
    assert alarms < 0.075 < 0.2 < uncorrected  # 5% and two standard errors


def test_holm_on_a_worked_example():
    adjusted = stats.holm(np.array([0.01, 0.04, np.nan, 0.03, 0.005]))
    assert_allclose(adjusted, [0.03, 0.06, np.nan, 0.06, 0.02])


def test_word_errors_are_pooled_from_counts():
    run = made_up({}, utterances=2, noises=["car"], snrs=[0])
    rows = run.rows.assign(words=[1, 9], substitutions=[1, 0], deletions=[0, 1], insertions=[2, 0])
    assert line(Run(rows, run.meta), "noisy", "accuracy").mean == 60


def test_no_word_errors_is_not_certainty(run):
    got = line(changed(run, "system == 'a'", substitutions=0), "a", "accuracy")
    words = int(of(run, "a")["words"].sum())
    wilson = reference.binomtest(words, words).proportion_ci(method="wilson")
    assert_allclose([got.mean_low, got.mean_high], 100 * np.array(wilson))


def test_two_utterances_that_agree_exactly_prove_nothing():
    result = stats.estimate(np.ones(2), np.ones(2), np.arange(2), np.zeros(2, int), 1)
    assert result.p == 0.5


def test_one_utterance_has_a_mean_and_no_interval():
    got = line(made_up({"a": 0.2}, utterances=1), "a")
    assert np.isfinite(got.gain)
    assert np.isnan([got.mean_low, got.gain_high]).all()


def test_relative_pesq_is_a_ratio_of_means_and_survives_a_row_at_zero(run):
    run = changed(run, "system == 'noisy' and utterance == '000'", pesq_raw=0.0)
    a, noisy = (of(run, name)["pesq_raw"].mean() for name in ("a", "noisy"))
    assert_allclose(line(run, "a", "pesq_relative").mean, 100 * (a - noisy) / noisy)


@pytest.mark.parametrize("mean", [-0.3, 0.01])
def test_relative_pesq_needs_a_noisy_mean_clearly_above_zero(run, mean):
    shift = mean - of(run, "noisy")["pesq_raw"].mean()
    run = Run(run.rows.assign(pesq_raw=run.rows["pesq_raw"] + shift), run.meta)
    assert np.isnan(line(run, "a", "pesq_relative").mean)


def test_clean_rows_stay_out_of_pooled_means(run):
    clean = run.rows.query("noise == 'car' and snr_db == 5")
    clean = clean.assign(noise="clean", snr_db=np.inf, pesq_raw=4.5)
    both = Run(pd.concat([run.rows, clean]), run.meta)
    assert line(both, "a").mean == line(run, "a").mean
    assert line(both, "a", where="condition == 'clean'").mean == 4.5
    pd.testing.assert_frame_equal(stats.compare_systems(both), stats.compare_systems(run))


@pytest.mark.parametrize("rows_are_gone", [False, True])
def test_failing_on_the_hard_rows_earns_nothing(run, rows_are_gone):
    hard = "system == 'a' and snr_db == -5"
    run = changed(run, hard, pesq_raw=np.nan, substitutions=np.nan)
    if rows_are_gone:
        run = Run(run.rows.query(f"not ({hard})"), run.meta)
    for score in "pesq_raw", "pesq_relative", "accuracy":
        got = line(run, "a", score)
        assert np.isnan([got.mean, got.mean_high, got.gain, got.gain_high]).all()
        assert (got.failures, got.own_failures, got.left_out) == (24, 24, 0)
    assert_allclose(line(run, "a").scored_mean, of(run, "a")["pesq_raw"].mean())
    assert np.isfinite(line(run, "a", where="condition == 'snr' and snr_db == 5").mean)
    assert_allclose(line(run, "b").mean, of(run, "b")["pesq_raw"].mean())
    verdicts = stats.compare_systems(run).query("score == 'pesq_raw'")["verdict"]
    assert list(verdicts) == ["incomparable", "better", "incomparable"]


def test_a_row_that_the_noisy_input_fails_is_left_out_for_all(run):
    run = changed(run, "utterance == '003' and system != 'b'", pesq_raw=np.nan)
    for system, failures in ("a", 4), ("b", 0):
        got = line(run, system)
        assert_allclose(got.mean, of(run, system).query("utterance != '003'")["pesq_raw"].mean())
        assert (got.failures, got.own_failures, got.left_out) == (failures, 0, 4)
        assert got.utterances == 11


def test_rows_pair_only_within_a_protocol(run):
    harder = run.rows.assign(seed=1, pesq_raw=run.rows["pesq_raw"] - 1)
    both = Run(pd.concat([run.rows.assign(seed=0), harder]), run.meta | {"swept": ["seed"]})
    got = line(both, "a", where="condition == 'overall' and seed == 1")
    assert_allclose([got.mean + 1, got.gain], [line(run, "a").mean, line(run, "a").gain])


@pytest.mark.parametrize(
    ("options", "verdict"),
    [({}, "better"), ({"higher_is_better": False}, "worse"), ({"min_effect": 1}, "negligible")],
)
def test_a_verdict_follows_the_direction_and_least_effect_of_its_score(run, options, verdict):
    run = Run(run.rows, run.meta | {"scores": {"pesq_raw": described("X", **options)}})
    assert set(stats.compare_systems(run)["verdict"]) == {verdict}


def test_paired_difference_by_condition(run):
    a, b = of(run, "a"), of(run, "b")
    got = stats.paired_difference(b, a[::-1], "pesq_raw", by=["noise", "snr_db"])
    assert len(got) == 4
    for row in got.itertuples():
        pair = [x[(x["noise"] == row.noise) & (x["snr_db"] == row.snr_db)] for x in (b, a)]
        test = reference.ttest_rel(*(x["pesq_raw"].to_numpy() for x in pair))
        assert_allclose([row.low, row.high, row.p], [*test.confidence_interval(), test.pvalue])


def test_paired_difference_counts_what_one_side_lacks(run):
    a = of(run, "a")
    for first, lacking in (a[3:], 3), (a[:0], 48):
        [got] = stats.paired_difference(first, a, "accuracy").itertuples()
        assert np.isnan(got.difference)
        assert (got.failures_first, got.failures_second) == (lacking, 0)
    [same] = stats.paired_difference(a, a, "accuracy").itertuples()
    assert (same.difference, same.p) == (0, 1)


def test_what_cannot_be_paired_or_resampled_is_refused(run):
    with pytest.raises(BenchError, match="noisy has two rows"):
        stats.summarize(Run(pd.concat([run.rows, run.rows[:1]]), run.meta))
    with pytest.raises(BenchError, match="Choose utterance or speaker"):
        stats.summarize(Run(run.rows, run.meta | {"resample": "row"}))
