import numpy as np
import pytest
from numpy.testing import assert_allclose

from denoisers import kl_activations
from denoisers.base import DenoiserError, Training, unit_sum
from denoisers.dictionary import pick_exemplars, random_shift
from denoisers.dynamics import fit_transitions
from denoisers.exemplar import Exemplar, Plca, learn_transitions


def test_the_fit_recovers_a_known_matrix():
    rng = np.random.default_rng(0)
    a = unit_sum(rng.random((8, 8)) ** 3)
    starts = rng.dirichlet(np.full(8, 0.3), 200)
    # Were pairs taken across utterance ends, a third of them would be unrelated.
    found = fit_transitions([np.transpose([h, a @ h, a @ a @ h]) for h in starts], steps=300)
    assert_allclose(found, a, atol=0.005)


def test_the_fit_recovers_two_lags():
    rng = np.random.default_rng(1)
    a = np.hstack([share * unit_sum(rng.random((5, 5)) ** 3) for share in (0.7, 0.3)])
    pairs = rng.dirichlet(np.full(5, 0.3), (300, 2))
    utterances = [np.transpose([old, new, a @ np.concatenate([new, old])]) for old, new in pairs]
    found = fit_transitions([*utterances, np.ones((5, 1))], 2, 1000)
    # Each lag sums to one, so a constant can pass between them: only predictions are unique.
    unseen = rng.dirichlet(np.full(5, 0.3), (50, 2)).reshape(50, 10).T
    assert_allclose(found @ unseen, a @ unseen, atol=0.005)


def test_frames_are_picked_4_to_j_apart():
    shifts = np.diff(random_shift(20_000, 1000, seed=1))
    assert shifts.max() == 36
    assert np.mean(shifts >= 4) > 0.98
    for available in (100, 101, 350, 5000):
        assert len(set(random_shift(available, 100, 0))) == 100


def test_too_many_exemplars_get_both_numbers():
    audio = [np.random.default_rng(0).standard_normal(512 + 99 * 128, np.float32)]
    with pytest.raises(DenoiserError, match=r"800 exemplars.*only 100 frames"):
        Exemplar().fit(Training(8000, audio, audio))


@pytest.mark.parametrize("prior", ["dynamic", "flat"])
def test_enhancement_is_equations_3_to_5(speech, prior):
    noise = 0.03 * np.random.default_rng(0).standard_normal(2 * len(speech), np.float32)
    noisy, sources = speech + noise[: len(speech)], [[speech], [noise[len(speech) :]]]
    denoiser = Exemplar(n_bases=30, prior=prior)
    sampling, a = denoiser.sampling(8000, 0), np.zeros((60, 60))
    ws, wn = (pick_exemplars(source, "", sampling, 30, "random") for source in sources)
    a[:30, :30], a[30:, 30:] = (
        learn_transitions(source, sampling, w, Plca(denoiser.steps, 0, None), 1, 10)
        for source, w in zip(sources, (ws, wn), strict=True)
    )
    w, beta = np.hstack([ws, wn]), np.repeat([0.4, 0.1], 30)

    def by_the_paper(spectrum):
        estimate = np.full(60, 1 / 60)
        for t, h in enumerate(kl_activations(np.abs(spectrum), w).T):
            estimate = (h + 1e-30) * (a @ estimate if prior == "dynamic" else 1 / 60) ** beta
            estimate /= estimate.sum()
            spectrum[:, t] *= ws @ estimate[:30] / (w @ estimate)
        return spectrum

    found = denoiser.fit(Training(8000, *sources))(noisy)
    assert_allclose(found, sampling.stft.apply(by_the_paper, noisy), atol=1e-5)
