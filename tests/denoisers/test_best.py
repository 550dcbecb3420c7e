import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.signal import correlate

from bench.audio import resample
from bench.corpus.noise import Generated
from bench.errors import CacheError
from bench.systems import System
from denoisers.base import DenoiserError, Training, rms
from denoisers.best import SHIPPED_WEIGHTS, Best, network, read_weights
from denoisers.best.examples import FRAMES, Examples, joined


@pytest.fixture(scope="module")
def pair(manifest):
    clean = np.concatenate([each.audio.read(16000) for each in manifest.split("dev")[:3]])
    noise = Generated("subway").read(16000)[: len(clean)]
    return clean, clean + noise * np.float32(rms(clean) / rms(noise))


def test_the_weights_are_small_and_counted():
    assert SHIPPED_WEIGHTS.stat().st_size < 3e6
    assert Best().parameter_count == sum(w.size for w in read_weights(SHIPPED_WEIGHTS).values())


@pytest.mark.parametrize(("bands", "taps"), [(5, 3), (1, 1)])
def test_the_convolution_is_scipys(bands, taps):
    rng, dilation = np.random.default_rng(0), 4
    grid, kernel = rng.normal(size=(1, 1500, bands, 2)), rng.normal(size=(3, taps, 2, 2))
    dilated = np.zeros((2 * dilation + 1, taps, 2, 2))
    dilated[::dilation] = kernel
    padded = np.pad(grid[0], [(dilation, dilation), (taps // 2, taps // 2), (0, 0)])
    expected = np.dstack([correlate(padded, dilated[..., out], "valid") for out in (0, 1)])
    found = network.NUMPY.convolve(grid, kernel.reshape(-1, 2), np.array([1, 2]), dilation)
    assert_allclose(found[0], expected + np.array([1, 2]), atol=1e-5)


@pytest.mark.parametrize("rate", [8000, 11025, 16000, 44100, 48000])
def test_it_removes_most_of_a_noise_at_any_rate(pair, rate):
    clean, noisy = (resample(each, 16000, rate) for each in pair)
    assert rms(Best().fit(Training(rate))(noisy) - clean) < 0.5 * rms(noisy - clean)


def test_less_strength_leaves_more_of_the_input(pair):
    changes = [rms(Best(strength=s).fit(Training(16000))(pair[1]) - pair[1]) for s in (0.2, 0.6, 1)]
    assert changes == sorted(changes)
    assert changes[0] < 0.8 * changes[2]


def test_named_weights_are_used_and_other_files_refused(pair, tmp_path):
    weights = dict(read_weights(SHIPPED_WEIGHTS))
    passing = {"out": 0 * weights["out"], "out.bias": np.full_like(weights["out.bias"], 20)}
    np.savez(tmp_path / "passing.npz", **weights | passing)
    enhance = Best(weights=tmp_path / "passing.npz").fit(Training(16000))
    assert_allclose(enhance(pair[1]), pair[1], atol=1e-6)

    np.savez(tmp_path / "other.npz", weights=np.ones(3))
    np.savez(tmp_path / "nan.npz", **weights | {"out": np.nan * weights["out"]})
    np.save(tmp_path / "plain.npy", np.ones(3))
    (tmp_path / "cut.npz").write_bytes(SHIPPED_WEIGHTS.read_bytes()[:100_000])
    (tmp_path / "empty.npz").touch()
    for name in "other.npz", "nan.npz", "plain.npy", "cut.npz", "empty.npz", "missing.npz":
        with pytest.raises(DenoiserError, match=name):
            Best(weights=tmp_path / name)


def test_a_copy_of_the_weights_knows_its_speakers_and_a_date_is_none(tmp_path):
    (copy := tmp_path / "copy.npz").write_bytes(SHIPPED_WEIGHTS.read_bytes())
    assert Best(weights=copy).has_heard("noisy/1272-128104-0003_car")
    assert not any(map(Best().has_heard, ["84-121123-0000", "call 26-03-2024", "11272-1-0000"]))
    np.savez(tmp_path / "own.npz", **read_weights(copy))
    assert not Best(weights=tmp_path / "own.npz").has_heard("1272-128104-0003")


def test_weights_that_change_during_a_run_are_not_scored_as_the_old_ones(tmp_path):
    weights, path = dict(read_weights(SHIPPED_WEIGHTS)), tmp_path / "live.npz"
    np.savez(path, **weights)
    planned = System("best", {"_target_": "denoisers.best.Best", "weights": str(path)})
    sent_to_a_worker = pickle.dumps(planned)
    np.savez(path, **weights | {"out": -weights["out"]})
    with pytest.raises(CacheError, match="changed during the run"):
        pickle.loads(sent_to_a_worker).fit(Training(8000))


def test_training_examples_are_seeded_and_cover_loud_noise_and_none(pair):
    speech, noise = joined([pair[0]]), joined([pair[1] - pair[0]])
    (clean, noisy), again = (Examples(speech, noise, seed=1).batch(64) for _ in range(2))
    assert np.array_equal(noisy, again[1])
    assert noisy.shape == (64, FRAMES, network.BINS)
    noise_db = 10 * np.log10(np.mean(np.abs(noisy - clean) ** 2, axis=(1, 2)))
    assert noise_db.min() < -30
    assert 0 < noise_db.max() < 8
