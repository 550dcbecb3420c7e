"""Training `best`. These need the train extra."""

from pathlib import Path

import numpy as np
import pytest
import soundfile
from numpy.testing import assert_allclose

from bench.corpus.noise import Generated
from denoisers.base import Training, rms
from denoisers.best import SHIPPED_WEIGHTS, Best, network, read_weights

torch = pytest.importorskip("torch", reason="needs the train extra")


@pytest.fixture
def folders(cli, manifest):
    for folder in "speech", "noise":
        Path(folder).mkdir()
    for index, utterance in enumerate(manifest.split("train")[::20]):
        soundfile.write(f"speech/{index}.flac", utterance.audio.read(16000), 16000)
    soundfile.write("noise/car.wav", Generated("car").read(8000), 8000, "FLOAT")


def test_pytorch_and_numpy_give_the_same_mask():
    from denoisers.best.training import TORCH

    weights = read_weights(SHIPPED_WEIGHTS)
    power = np.random.default_rng(0).lognormal(0, 3, (1, 200, network.BINS)).astype(np.float32)
    features, tensors = network.features(power), {k: torch.tensor(w) for k, w in weights.items()}
    theirs = network.mask(tensors, torch.tensor(features), TORCH)
    assert_allclose(network.mask(weights, features, network.NUMPY), theirs, atol=1e-4)


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr("denoisers.best.training.BATCH_SIZE", 4)


def test_the_command_learns_to_denoise(cli, folders, small_batches, manifest):
    status, printed = cli("train", "speech", "noise", "mine.npz", "steps=60")
    assert (status, "denoiser.weights=mine.npz" in printed) == (0, True), printed
    clean = manifest.split("dev")[0].audio.read(16000)
    noise = Generated("exhibition").read(16000)[: len(clean)]
    noise *= np.float32(rms(clean) / rms(noise))
    output = Best(weights=Path("mine.npz")).fit(Training(16000))(clean + noise)
    assert rms(output - clean) < 0.6 * rms(noise)  # No fixed gain gets under 0.7.


def test_the_seed_decides_the_weights(cli, folders, small_batches):
    for name, seed in ("a", 0), ("b", 0), ("c", 1):
        assert cli("train", "speech", "noise", f"{name}.npz", "steps=2", f"seed={seed}")[0] == 0
    first, same, other = (Path(f"{name}.npz").read_bytes() for name in "abc")
    assert first == same != other


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("speech noise noise/car.wav", "new file"),
        ("speech noise noise/car.wav/a.npz", "not a folder"),
        ("speech noise a.pt", ".npz"),
        ("speech speech a.npz", "share recordings"),
        ("speech nowhere a.npz", "nowhere"),
        ("speech short a.npz", "needs 5"),
        ("speech silent a.npz", "is silent"),
        ("speech noise a.npz steps=0", "steps"),
    ],
)
def test_bad_input_is_refused_before_training(cli, folders, words, cause):
    for name, audio in ("short", np.full(8000, 0.1)), ("silent", np.zeros(80000)):
        Path(name).mkdir()
        soundfile.write(f"{name}/a.wav", audio, 8000)
    status, printed = cli("train", *words.split())
    assert (status, cause in " ".join(printed.split())) == (2, True), printed
