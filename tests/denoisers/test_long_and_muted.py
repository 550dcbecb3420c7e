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
    enhance = Best(width=16, training_steps=20).fit(Training(8000, speech, [noise]))
    unbroken = enhance(noisy)
    monkeypatch.setattr(stft, "BLOCK_FRAMES", 250)
    assert_allclose(enhance(noisy), unbroken, atol=1e-6)
