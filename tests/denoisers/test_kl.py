import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import kl_div
from scipy.stats import entropy

from denoisers import kl_activations
from denoisers.base import DenoiserError, unit_sum
from denoisers.stft import Stft


def plain_updates(v, w, steps, penalty=0):
    h = np.ones((w.shape[1], v.shape[1]), v.dtype)
    for _ in range(steps):
        h *= w.T @ (v / (w @ h)) / (w.sum(axis=0) + penalty)[:, None]
    return h


def problem(bins, atoms, peakiness=4):
    rng = np.random.default_rng([bins, atoms])
    w = rng.random((bins, atoms)) ** peakiness * rng.uniform(0.1, 10, atoms)
    return w @ rng.random((atoms, 20)) ** 6 * rng.lognormal(0, 0.3, (bins, 20)), w


@pytest.mark.parametrize("shape", [(20, 1), (20, 3, 1), (40, 12), (300, 20, 1), (513, 100, 30)])
def test_it_finds_the_optimum_of_any_problem(shape):
    v, w = problem(*shape)
    best = kl_div(v, w @ plain_updates(v, w, 2000)).sum()
    assert kl_div(v, w @ kl_activations(v, w)).sum() < 1.05 * best
    assert kl_div(v, w @ kl_activations(v, w, steps=60)).sum() < 1.002 * best


def test_the_default_is_like_100_plain_updates_on_speech(manifest):
    stft = Stft(1024, 256)
    spectra = [np.abs(stft.analyse(u.audio.read(16000))) for u in manifest.split("train")[::20]]
    w, v = unit_sum(np.hstack(spectra[1:])[:, ::3]), spectra[0][:, ::2]
    plain, ours = plain_updates(v, w, 100), kl_activations(v, w)
    assert kl_div(v, w @ ours).sum() < 1.01 * kl_div(v, w @ plain).sum()
    # A sparser H of the same divergence enhances worse.
    assert entropy(ours).mean() > entropy(plain).mean() - 0.2


@pytest.mark.parametrize("order", ["C", "F"])
def test_a_frames_result_is_the_same_in_any_block_and_memory_order(order, monkeypatch):
    monkeypatch.setattr("denoisers.kl._BLOCK", 1)
    v, w = problem(40, 12)
    many = np.tile(v, 35).copy(order)[:, :-3]
    expected = np.tile(w @ kl_activations(v, w), 35)[:, :-3]
    assert_allclose(w @ kl_activations(many, w), expected, rtol=1e-3)


def test_the_penalty_is_an_l1_term():
    v, w = problem(40, 12)
    penalty = np.repeat([0, 5.0], 6)
    expected = plain_updates(v, w, 3000, penalty)
    assert_allclose(kl_activations(v, w, steps=100, penalty=penalty), expected, atol=0.01)


def test_sparse_plca_meets_the_entropic_priors_optimality_condition():
    v, w = map(unit_sum, problem(40, 12))
    h = unit_sum(kl_activations(v, w, steps=200, sparsity=0.05))
    gradient = w.T @ (v / (w @ h)) + 0.05 * np.log(h)
    spread = np.sum(h * (gradient - np.sum(h * gradient, axis=0)) ** 2, axis=0)
    assert np.sqrt(spread).max() < 0.005
    assert np.sum(h**2) > 1.1 * np.sum(unit_sum(kl_activations(v, w, steps=200)) ** 2)


def test_empty_frames_atoms_and_bins():
    v, w = problem(300, 8)
    v[:, 0], w[:, 0], w[5] = 0, 0, 0
    h = kl_activations(v, w)
    assert not h[:, 0].any() and not h[0].any()
    assert_allclose((w @ h).sum(axis=0), v.sum(axis=0) - v[5], rtol=1e-4)
    assert kl_activations(v[:, :0], w).shape == (8, 0)


@pytest.mark.parametrize("name", ["V", "W", "penalty", "sparsity"])
@pytest.mark.parametrize("factor", [-1, np.nan, np.inf, 1j, 1e37])
def test_bad_values_are_refused(name, factor):
    arguments = {"V": np.ones((4, 3)), "W": np.ones((4, 2)), "penalty": np.ones(2), "sparsity": 0.1}
    with pytest.raises(DenoiserError, match=name):
        kl_activations(**arguments | {name: arguments[name] * factor})


@pytest.mark.parametrize("v", [np.ones((3, 4)), np.full((4, 3), 1e-50)])
def test_a_wrong_shape_or_a_vanishing_scale_is_refused(v):
    with pytest.raises(DenoiserError):
        kl_activations(v, np.ones((4, 2)))
