"""Several seeds in one table."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import bench
from bench import gate, stats, store
from tests.bench.report.made_up import made_up


@pytest.mark.parametrize(("seed_sd", "without_seeds"), [(0, 1), (0.2, 0.9), (1, 0.5)])
def test_intervals_cover_what_another_seed_does(seed_sd, without_seeds):
    """2000 repeats of 20 speakers under 3 seeds."""
    rng = np.random.default_rng(0)
    values = rng.normal(0, 0.5, (2000, 20, 1)) + rng.normal(0, seed_sd, (2000, 1, 3))
    values = (values + rng.normal(0, 0.3, (2000, 20, 3))).reshape(2000, 60)
    both = np.column_stack(np.divmod(np.arange(60), 3))

    def coverage(clusters):
        found = stats.estimate(values, np.ones(60), clusters, np.zeros(60, int), 1)
        return ((found.low <= 0) & (found.high >= 0)).mean()

    print(seed_sd, coverage(both), coverage(both[:, 0]))
    assert 0.925 < coverage(both) < 0.98
    assert coverage(both[:, 0]) < without_seeds


def test_seeds_pool_into_one_table_of_the_rows_that_each_gives_alone(quick):
    words = ["denoiser=wiener", "limit=3", "snrs_db=[5]", "noise.types=[car]", "metrics=[segsnr]"]
    printed = quick(*words, "seed=1,2,3", "out=pooled")[1]
    assert (printed.count("Means over"), "the 3 seeds" in printed) == (1, True)
    quick(*words, "seed=2", "out=alone")
    pooled, alone = store.open_run("pooled"), store.open_run("alone")
    of_one = pooled.rows.query("seed == 2").drop(columns="seed").reset_index(drop=True)
    assert_frame_equal(of_one, bench.load("alone"))
    summary = stats.summarize(pooled).query("condition == 'overall'")
    assert_allclose(summary["mean"], pooled.rows.groupby("system").segsnr.mean())
    assert list(summary.utterances) == [3, 3]
    pairs = [(pooled, pooled), (alone, pooled), (pooled, alone)]
    assert [gate.compare(*runs).status for runs in pairs] == [0, 0, 1]


def test_the_same_words_under_more_seeds_are_no_more_evidence():
    run = made_up({})
    rows = run.rows.assign(substitutions=0)
    thrice = pd.concat([rows.assign(seed=seed) for seed in range(3)])
    once, pooled = (stats.summarize(store.Run(each, run.meta)) for each in (rows, thrice))
    assert_allclose(pooled.mean_low, once.mean_low)
