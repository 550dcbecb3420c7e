import numpy as np
import pytest
from numpy.testing import assert_array_equal

from denoisers import reuse, sparse_nmf
from denoisers.base import Training
from denoisers.sparse_nmf import Vadnd


@pytest.fixture
def spend(monkeypatch):
    """Lets seconds pass on a clock that otherwise stands still, and has a list of them."""

    def passing(seconds):
        passing.all.append(seconds)

    passing.all = []
    monkeypatch.setattr(reuse, "perf_counter", lambda: sum(passing.all))
    return passing


def test_shared_work_is_done_once_and_charged_to_every_call(spend):
    @reuse.reused(latest=1)
    def inner(seconds):
        spend(seconds)

    @reuse.reused(latest=2)
    def outer(seconds):
        inner(100)
        spend(seconds)
        return seconds

    assert [reuse.timed(outer, n) for n in (1, 2, 1)] == [(1, 101), (2, 102), (1, 101)]
    assert spend.all == [100, 1, 2]


def test_nothing_is_reused_under_any_other_clock(spend):
    work = reuse.reused(latest=1)(spend)
    reuse.timed(work, 3)
    work(3)
    assert spend.all == [3, 3]


def test_each_setting_of_a_vadnd_sweep_is_charged_for_learning_the_noise(
    spend, speech, monkeypatch
):
    def learning(*arguments, learn=sparse_nmf.learn_dictionary):
        spend(7)
        return learn(*arguments)

    noisy = speech + np.random.default_rng(0).normal(0, 0.01, len(speech)).astype(np.float32)
    training = Training(8000, [speech])
    sweep = [Vadnd(n_bases=5, starts=1, alpha_h=alpha).fit(training) for alpha in (0, 1)]
    alone = [enhance(noisy) for enhance in sweep]
    monkeypatch.setattr(sparse_nmf, "learn_dictionary", learning)
    outputs, seconds = zip(*(reuse.timed(enhance, noisy) for enhance in sweep), strict=True)
    assert seconds == (7, 7) and spend.all == [7]
    assert_array_equal(outputs, alone)
