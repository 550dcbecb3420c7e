import os
import resource
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import soundfile

from bench.audio import Clip, audio_files, resample
from bench.audio.reading import read
from bench.audio.writing import Encoding, write
from bench.errors import BenchError
from bench.pipeline.enhancement import FileJob
from bench.pipeline.fitting import Model
from bench.systems import Plain, System
from denoisers.base import Training, rms
from denoisers.statistical import LogMmse
from denoisers.subtraction import SpectralSubtraction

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


@pytest.mark.parametrize("denoiser", [LogMmse(), SpectralSubtraction(shift_ms=14)])
def test_a_long_file_equals_the_unbroken_computation(cli, pairs, denoiser):
    speech = np.resize(np.concatenate([clean for clean, _ in pairs]), 175 * 8000)
    swell = 0.02 + 0.01 * np.sin(np.arange(len(speech)) / 50_000)
    noisy = (speech + swell * np.random.default_rng(0).normal(size=len(speech))).astype("f")
    soundfile.write("in.wav", noisy, 8000, "FLOAT")
    name = "logmmse" if isinstance(denoiser, LogMmse) else "ss"
    words = f"denoiser={name}", f"denoiser.shift_ms={denoiser.shift_ms}"
    status, printed = cli("enhance", "in.wav", "out/a.wav", *words)
    assert (status, "Sections of in.wav: 2" in printed) == (0, True)
    unbroken = denoiser.fit(Training(8000))(noisy)
    assert np.abs(soundfile.read("out/a.wav")[0] - unbroken).max() < 1e-4
    assert os.listdir("out") == ["a.wav"]  # noqa: PTH208


def test_memory_does_not_grow_with_length(tmp_path):
    system = System("plain", {"name": "plain", "_target_": "test"})
    vars(system).update(denoiser=Plain(lambda x, rate: x), may_shift=False, digest="plain")
    peaks = []
    for minutes in 6, 30:
        soundfile.write(tmp_path / "in.wav", np.ones(minutes * 60 * 1000, np.int16), 1000)
        model, encoding = Model(system, Training(1000), 1000), Encoding("WAV", "PCM_16", 1000, 1)
        tracemalloc.start()
        FileJob(tmp_path / "in.wav", tmp_path / "out.wav", encoding, model).run()
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert (tmp_path / "out.wav").read_bytes() == (tmp_path / "in.wav").read_bytes()
    assert peaks[1] < 1.3 * peaks[0]


def test_what_phones_and_telephones_record_keeps_its_length(cli, speech, ffmpeg):
    Path("in").mkdir()
    soundfile.write("a.wav", resample(speech, 8000, 44100), 44100)
    outputs = ["in/a.m4a", "in/b.webm", "in/c.caf", "in/d.wma", "-c:a", "libmp3lame", "in/e.wav"]
    ffmpeg("-i", "a.wav", *outputs, "-ar", 8000, "-c:a", "libgsm_ms", "in/f.wav")
    assert cli("enhance", "in", "out", "denoiser=wiener")[0] == 0
    for before, after in zip(audio_files(Path("in")), audio_files(Path("out")), strict=True):
        assert Clip(after).duration_s == pytest.approx(Clip(before).duration_s, abs=0.025)
    assert Path("out/d.wma.wav").exists()
    assert "has 48000 Hz" in cli("enhance", "a.wav", "snr=5.opus", "denoiser=wiener")[1]
    assert Clip(Path("snr=5.opus")).duration_s == pytest.approx(len(speech) / 8000, abs=0.001)


def test_an_encoding_that_cannot_be_written_is_refused_before_the_work(cli, speech):
    soundfile.write("in.wav", speech, 96000)
    status, printed = cli("enhance", "in.wav", "out.mp3")
    assert (status, "out.mp3 cannot be written" in printed, "to do" in printed) == (2, True, False)


@pytest.mark.parametrize(("subtype", "bits"), [("PCM_U8", 8), ("PCM_16", 16), ("PCM_24", 24)])
def test_samples_are_rounded(tmp_path, subtype, bits):
    steps = np.array([[0.4], [0.6], [-0.4], [-0.6], [2 ** (bits - 1)]], np.float32)
    write(tmp_path / "a.wav", Encoding("WAV", subtype, 8000, 1), [steps / 2 ** (bits - 1)])
    stored = soundfile.read(tmp_path / "a.wav")[0] * 2 ** (bits - 1)
    assert list(stored) == [0, 1, 0, -1, 2 ** (bits - 1) - 1]


@pytest.mark.parametrize("kind", [("WAV", "PCM_16"), ("OGG", "VORBIS"), ("mp4", "aac")])
def test_a_write_that_fails_is_the_outputs_fault_and_leaves_nothing(tmp_path, speech, kind):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    encoding = Encoding(*kind, 8000, 1, by_ffmpeg=kind[0].islower())
    resource.setrlimit(resource.RLIMIT_FSIZE, (4000, before[1]))
    try:
        with pytest.raises(BenchError, match=r"cannot write .*out.x: File too large"):
            write(tmp_path / "out.x", encoding, [speech[:, None]] * 3)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert not list(tmp_path.iterdir())


def test_an_output_folder_inside_the_input_is_not_denoised_again(cli, speech, wav):
    wav("all/a", speech)
    for target in "all/out", "all/out", "all/other":
        status, printed = cli("enhance", "all", target, "denoiser=wiener", "--overwrite")
        assert (status, "Wrote 1 of 1" in printed) == (0, True)
    assert "as the output of an earlier run" in printed


@pytest.mark.parametrize("channels", [3, 5, 6, 7, 8])
def test_vorbis_keeps_each_channel_in_its_place(tmp_path, speech, channels):
    levels = np.linspace(0.5, 3, channels, dtype=np.float32)
    write(tmp_path / "a.ogg", Encoding("OGG", "VORBIS", 8000, channels), [speech[:, None] * levels])
    assert read(tmp_path / "a.ogg")[0].std(axis=0) / speech.std() == pytest.approx(levels, rel=0.08)


def test_it_starts_without_the_slow_libraries(cli, wav, speech):
    wav("noisy", speech)
    script = (
        "import sys; from bench.cli import main;"
        "assert main(['enhance', 'noisy.wav', 'o.wav']) == 0;"
        "assert not {'pandas', 'scipy.fft', 'librosa', 'numba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
