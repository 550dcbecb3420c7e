from pathlib import Path

import numpy as np
import pytest
import soundfile

from bench.audio import resample
from denoisers.base import rms

FILES = {
    "a.wav": (8000, "PCM_16", 1),
    "sub, [é]/b.WAV": (44100, "PCM_24", 2),
    "c.flac": (48000, "PCM_16", 1),
    "d.ogg": (22050, "VORBIS", 1),
    "e.mp3": (16000, "MPEG_LAYER_III", 1),
    "f.wav": (11025, "FLOAT", 1),
}


def test_a_folder_keeps_its_layout_rates_lengths_and_channels(cli, speech):
    rng = np.random.default_rng(0)
    Path("in/sub, [é]").mkdir(parents=True)
    Path("in/._a.wav").write_text("junk")
    for name, (rate, subtype, channels) in FILES.items():
        clean = resample(speech, 8000, rate)[:, None]
        noisy = clean + 0.02 * rng.standard_normal((len(clean), channels))
        soundfile.write(f"in/{name}", noisy, rate, subtype)
    assert cli("enhance", "in", "out", "denoiser=logmmse", "workers=1")[0] == 0
    for name, (rate, subtype, _) in FILES.items():
        before, after = (
            soundfile.read(f"{side}/{name}", always_2d=True)[0] for side in ("in", "out")
        )
        info, clean = soundfile.info(f"out/{name}"), resample(speech, 8000, rate)
        assert (info.samplerate, info.subtype, after.shape) == (rate, subtype, before.shape)
        assert rms(after[:, -1] - clean) < 0.7 * rms(before[:, -1] - clean)


def test_a_trained_denoiser_keeps_the_band_above_its_own_and_never_clips(cli, manifest):
    words = np.pad(manifest.split("dev")[0].audio.clips[0].read(16000), 4000)
    hiss = np.random.default_rng(0).normal(0, 1.6e-4, len(words))  # 50 dB down
    clean = resample(words + hiss, 16000, 48000)
    high = clean * np.cos(np.pi * np.arange(len(clean)))  # its mirror image, above 16 kHz
    soundfile.write("in.wav", 40 * (clean + high), 48000, "FLOAT")
    status, printed = cli("enhance", "in.wav", "out.flac", "denoiser=vadnd")
    assert status == 0
    assert "lowered by" in printed
    output = soundfile.read("out.flac")[0]
    assert np.abs(output).max() == pytest.approx(0.99, abs=1e-3)
    assert np.corrcoef(output, high)[0, 1] > 0.4


def test_nothing_is_overwritten_unasked_and_the_input_never(cli, speech):
    for name in ("in.wav", "old.wav"):
        soundfile.write(name, speech, 8000)
    Path("link.wav").symlink_to("in.wav")
    before = Path("in.wav").read_bytes()
    for target in ("in.wav", "link.wav", "."):
        assert "overwrite the input" in cli("enhance", "in.wav", target, "--overwrite")[1]
    Path("all/day").mkdir(parents=True)
    for name in ("all/a.wav", "all/day/a.wav"):
        soundfile.write(name, speech, 8000)
    assert "overwrite the input" in cli("enhance", "all", "all/day", "--overwrite")[1]
    assert "--overwrite" in cli("enhance", "in.wav", "old.wav")[1]
    assert "extension" in cli("enhance", "in.wav", "out.txt")[1]
    assert "clean audio" in cli("enhance", "in.wav", "new.wav", "denoiser=oracle_mask")[1]
    assert Path("in.wav").read_bytes() == Path("old.wav").read_bytes() == before
