import numpy as np
import pytest
from scipy.stats import ttest_rel

from bench.report import which_setting
from bench.report.analysis import Analysis
from bench.store import Run
from tests.bench.report.made_up import changed, described, made_up

WINDOWS = {f"vadnd window_ms={ms}": gain for ms, gain in {15: 0, 25: 0.5, 35: 0.5, 45: 0.2}.items()}


def first_answer(run):
    return which_setting.of(Analysis(run))[0]


def test_it_names_the_best_its_rivals_and_its_place_in_the_grid():
    run = made_up({"ss": 2} | WINDOWS)
    means = run.rows.groupby("denoiser.window_ms").pesq_raw.mean().sort_values()
    rival, best = means.index[-2:]
    assert first_answer(run) == (
        f"vadnd, Raw PESQ: window_ms={best:g} is best, at {means[best]:.2f}. Cannot be told from "
        f"it: window_ms={rival:g}. Worse: window_ms=45; window_ms=15. It lies inside the grid."
    )


def test_lower_may_be_better_and_an_edge_is_named():
    run = made_up(WINDOWS)
    scores = {"pesq_raw": described("X", higher_is_better=False)}
    text = first_answer(Run(run.rows, run.meta | {"scores": scores}))
    assert "window_ms=15 is best" in text
    assert text.endswith("on the edge of the grid, at the smallest window_ms.")


def test_a_setting_that_fails_on_some_rows_is_never_the_best():
    run = made_up({"ond omega=0.5": -1, "ond omega=1": 0, "ond omega=2": 1})
    text = first_answer(changed(run, "system == 'ond omega=2' and snr_db < 0", pesq_raw=np.nan))
    assert "omega=1 is best" in text
    assert "at the largest omega" in text
    assert "Left out, as some rows failed: omega=2." in text


def test_the_only_setting_that_works_has_no_place_in_the_grid():
    run = made_up({"ond omega=1": 0, "ond omega=2": 1})
    text = first_answer(changed(run, "system == 'ond omega=1' and snr_db < 0", pesq_raw=np.nan))
    assert "omega=2 is best" in text
    assert "grid" not in text


def test_one_utterance_shows_nothing():
    assert "too little data" in first_answer(made_up(WINDOWS, utterances=1))


def test_every_setting_has_the_paired_t_test_against_the_best():
    run = made_up(WINDOWS)
    means = run.rows.pivot_table("pesq_raw", "utterance", "system")
    lines = which_setting.every_setting(Analysis(run)).query("score == 'pesq_raw'")
    assert len(lines) == 3
    for line in lines.itertuples():
        assert line.p == pytest.approx(ttest_rel(means[line.system], means[line.best]).pvalue)


def test_a_run_without_a_sweep_has_no_such_answer():
    assert not which_setting.of(Analysis(made_up({"ss": 0.1, "ond": 0.2})))
