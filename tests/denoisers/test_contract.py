"""What the harness relies on, for every denoiser of the library."""

from dataclasses import MISSING, fields, replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from bench.config.arguments import Arguments
from bench.config.catalogue import read_yaml
from bench.config.sweep import jobs
from bench.corpus.alignment import Shift, find_shift
from bench.corpus.noise import Generated
from bench.settings import build, locate
from denoisers.base import Training, rms
from denoisers.stft import Causal

OUTSIDE = {"function", "command", "folder", "rnnoise", "oracle_mask", "none"}
NAMES = sorted(set(Arguments().catalogue.choices("denoiser")) - OUTSIDE)
SMALL = {"n_bases": 20, "training_frames": 400, "starts": 2, "training_steps": 20}


def configured(name):
    return jobs(Arguments(overrides=[f"denoiser={name}"]))[0].config["denoiser"]


@pytest.fixture(scope="module", params=[8000, 16000])
def audio(request, manifest):
    rate = request.param
    noise = Generated("car").read(rate)
    speech = [u.audio.read(rate) for u in manifest.split("train")[::40]]
    clean = manifest.split("dev")[0].audio.read(rate)
    noisy = clean + noise[-len(clean) :] * np.float32(rms(clean) / rms(noise))
    return Training(rate, speech, [noise[: 8 * rate]]), clean, noisy


@pytest.mark.parametrize("name", NAMES)
def test_contract(name, audio):
    training, clean, noisy = audio
    denoiser = build(configured(name), "denoiser")
    denoiser = replace(denoiser, **{k: v for k, v in SMALL.items() if hasattr(denoiser, k)})
    enhance, before = denoiser.fit(training), noisy.copy()
    output = enhance(noisy)

    assert (output.shape, output.dtype) == (noisy.shape, np.float32)
    assert np.array_equal(noisy, before)
    assert rms(output - clean) < 0.9 * rms(noisy - clean)
    assert find_shift([clean], output, training.sample_rate) == Shift()
    assert np.array_equal(denoiser.fit(training)(noisy), output)
    for gain in (1e-3, 100):
        assert_allclose(enhance(np.float32(gain) * noisy) / gain, output, atol=0.02 * rms(output))

    assert np.abs(enhance(np.zeros(4000, np.float32))).max() < 1e-9
    awkward = [noisy[:1], noisy[:50], np.clip(50 * noisy, -1, 1), np.pad(noisy[:6000], 4000)]
    for clip in awkward:
        result = enhance(clip)
        assert result.shape == clip.shape
        assert np.abs(result).max() < 4 * np.abs(clip).max()

    rng, count = np.random.default_rng(0), training.sample_rate // 2 + 13
    a_law, dither = np.full(count, 8), rng.integers(-1, 2, count)
    mutes = [a_law, dither, rng.choice([-8, 8], count), np.zeros(count)]
    for mute, place in zip(mutes, [0, 0, len(noisy) // 2, len(noisy)], strict=True):
        muted = enhance(np.insert(noisy, place, mute / 32768))
        error = np.delete(muted, slice(place, place + count)) - clean
        assert 20 * np.log10(rms(error) / rms(output - clean)) < 1

    if isinstance(enhance, Causal):
        half, window = len(noisy) // 2, enhance.stft.window
        changed = enhance(np.concatenate([noisy[:half], 5 * noisy[half:][::-1]]))
        assert np.array_equal(changed[: half - window], output[: half - window])
        stream = enhance.stream()
        blocks = [stream.push(block) for block in np.array_split(noisy, 37)]
        assert_allclose(np.concatenate([*blocks, stream.finish()]), output, atol=1e-4)
    else:
        assert name not in ("static_exemplar", "dynamic_exemplar", "hybrid_mel")


@pytest.mark.parametrize("name", NAMES)
def test_the_files_hold_every_parameter_with_the_librarys_default(name):
    config, own = configured(name), read_yaml(Arguments().catalogue.choices("denoiser")[name])
    variant = set(own) if "_target_" not in own else set()
    for field in fields(locate(config["_target_"], name)):
        assert field.default is not MISSING
        assert config[field.name] == field.default or field.name in variant
