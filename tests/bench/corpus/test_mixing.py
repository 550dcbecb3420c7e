from pathlib import Path

import numpy as np
import pytest
import soundfile

from bench.corpus.fsdd import Fsdd
from bench.corpus.mixing import active_level_db, mix
from bench.corpus.noise import Folder, Synthetic


def p56_by_the_sample(x, rate):
    """Method B as the recommendation words it, with its counters."""
    decay, hangover = np.exp(-1 / (0.03 * rate)), round(0.2 * rate)
    thresholds = 2.0 ** np.arange(-15, 0)
    active, waited, p, q = np.zeros(15), np.full(15, hangover), 0, 0
    for sample in np.abs(x):
        p = decay * p + (1 - decay) * sample
        q = decay * q + (1 - decay) * p
        active += (q >= thresholds) | (waited < hangover)
        waited = np.where(q >= thresholds, 0, waited + 1)
    level = 10 * np.log10(np.sum(x**2) / active[active > 0])
    excess = level - 20 * np.log10(thresholds[active > 0])
    j = np.argmax(excess <= 15.9)
    return level[j] + (level[j - 1] - level[j]) * (15.9 - excess[j]) / (excess[j - 1] - excess[j])


def test_active_level_is_p56(speech):
    assert active_level_db(speech, 8000) == pytest.approx(p56_by_the_sample(speech, 8000), abs=1e-3)


def test_pauses_do_not_lower_the_active_level():
    tone = 0.1 * np.sin(np.arange(160_000, dtype=np.float32))
    expected = 10 * np.log10(0.1**2 / 2)
    assert active_level_db(np.pad(tone, 160_000), 8000) == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize("snr_db", [-5, 20])
def test_a_mixture_has_its_snr(manifest, snr_db):
    utterance, noise = manifest.split("test")[0], Synthetic().stretches("test")["car"]
    clean = utterance.audio.read(16000)
    added = mix(utterance, "car", noise, snr_db, 0).audio.read(16000) - clean
    found = active_level_db(clean, 16000) - 10 * np.log10(np.mean(added**2))
    assert found == pytest.approx(snr_db, abs=0.01)


def test_splits_share_no_sample_of_noise(tmp_path):
    soundfile.write(tmp_path / "Ramp.WAV", np.arange(1, 30_001, dtype=np.int16), 8000)
    noises = Folder(root=tmp_path)
    parts = [noises.stretches(split)["ramp"].read(8000) for split in ("train", "dev", "test")]
    assert np.array_equal(np.concatenate(parts) * 32768, np.arange(1, 30_001))
    assert len(parts[2]) == 7500


def test_embedded_test_voices_are_unseen_and_the_corpus_is_small(manifest):
    voices = [{u.speaker for u in manifest.split(split)} for split in ("train", "dev", "test")]
    assert len(set.union(*voices)) == sum(map(len, voices)) >= 12
    folder = Path(manifest.utterances[0].audio.clips[0].path).parent
    assert sum(path.stat().st_size for path in folder.iterdir()) < 15e6


def test_each_noise_has_its_own_embedded_strings_and_all_voices_are_heard(dataset):
    mixtures = dataset("embedded", limit=12, snrs_db=[0]).mixtures
    assert len({m.utterance.name for m in mixtures}) == len(mixtures) == 48
    assert len({m.utterance.speaker for m in mixtures}) == 24
    alone = dataset("embedded", limit=12, snrs_db=[0], test_noises=["car"]).mixtures
    assert alone == [m for m in mixtures if m.noise == "car"]


def test_pauses_vary_in_level_and_in_colour(manifest):
    pauses = np.array([u.audio.read(16000)[:3000] for u in manifest.split("train")[:60]])
    level_db = 20 * np.log10(pauses.std(axis=1) / 0.05)
    assert -53 < level_db.min() < -47 and -33 < level_db.max() < -27
    power = np.abs(np.fft.rfft(pauses * np.hanning(3000))) ** 2
    slope_db = 10 * np.log10(power[:, 600:1200].mean(axis=1) / power[:, 75:150].mean(axis=1)) / 3
    assert -7 < slope_db.min() < -5 and -1 < slope_db.max() < 1


def test_fsdd_strings_use_the_official_split(data):
    manifest = Fsdd(data / "fsdd").load()
    for split, takes in {"test": range(5), "dev": range(5, 10), "train": range(10, 50)}.items():
        names = [clip.path.stem for u in manifest.split(split) for clip in u.audio.clips]
        assert len(set(names)) == 60 * len(takes)
        assert len(names) == len(set(names)) * (2 if split == "train" else 1)
        assert {int(name.split("_")[2]) for name in names} == set(takes)
