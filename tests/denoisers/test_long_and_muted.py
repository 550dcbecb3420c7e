import numpy as np
import pytest
from numpy.testing import assert_allclose

from bench.corpus.noise import Generated
from denoisers import stft
from denoisers.base import Training, rms
from denoisers.best import Best
from denoisers.muting import muted_samples
from denoisers.sections import faded, sections


def test_noisy_speech_has_no_mute_at_any_snr(manifest):
    for index, kind in enumerate(["car", "babble", "subway", "exhibition"] * 3):
        clean = manifest.split("dev")[index].audio.read(8000)
        noise = Generated(kind).read(8000)[index * 8000 :][: len(clean)]
        for snr_db in -5, 10, 20:
            gain = np.float32(rms(clean) / rms(noise) * 10 ** (-snr_db / 20))
            assert not muted_samples(clean + gain * noise, 8000).any()


@pytest.mark.parametrize("seconds", [0.3, 150, 151, 199.5, 200.5, 1000.7])
def test_sections_join_up_to_the_whole(seconds):
    whole = np.random.default_rng(0).normal(size=(round(seconds * 100), 2))
    outputs = (
        whole[each.heard][each.kept_of_heard].copy() for each in sections(len(whole), 100, 7)
    )
    assert_allclose(np.concatenate(list(faded(outputs, 100))), whole)


def test_the_size_of_a_block_leaves_no_mark_in_best(manifest, monkeypatch):
    speech = [each.audio.read(8000) for each in manifest.split("dev")[:8]]
    noise = Generated("babble").read(8000)
    noisy = np.concatenate(speech) + np.resize(noise / rms(noise) * 0.02, sum(map(len, speech)))
    enhance = Best().fit(Training(8000))
    unbroken = enhance(noisy)
    monkeypatch.setattr(stft, "BLOCK_FRAMES", 250)
    assert_allclose(enhance(noisy), unbroken, atol=1e-6)


def test_a_mute_that_fades_and_short_dropouts_are_found():
    rng = np.random.default_rng(0)
    gain = np.r_[np.zeros(4000), np.linspace(0, 1, 1600), np.ones(16000)]
    dither, noise = rng.integers(-1, 2, len(gain)) / 32768, rng.normal(0, 0.01, len(gain))
    is_muted = muted_samples((gain * noise + dither).astype("f"), 8000)
    assert is_muted[gain < 0.4].all()
    assert not is_muted[5800:].any()
    is_lost = np.arange(len(gain)) % 1500 < 160
    is_muted = muted_samples(np.where(is_lost, dither, noise).astype("f"), 8000)
    lost_share, muted_share = (x.reshape(-1, 80).mean(axis=1) for x in (is_lost, is_muted))
    assert muted_share[lost_share == 1].all()
    assert muted_share[lost_share == 0].mean() < 0.05  # The quietest twentieth may be a ramp.
