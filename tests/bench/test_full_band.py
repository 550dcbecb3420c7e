"""Audio above 16 kHz: what each score sees of it, and what each denoiser hears."""

import numpy as np
import pytest
from scipy.signal import butter, sosfiltfilt

import bench
from bench.audio import resample
from bench.metrics import lsd

pytestmark = pytest.mark.slow

RATE = 48000
ONLY_48K = """
def model(noisy, sample_rate):
    assert sample_rate == 48000
    return noisy
"""


@pytest.fixture(scope="module")
def full(manifest):
    """Speech at 48 kHz, and a hiss above 12 kHz that is as loud as it."""
    speech = manifest.split("dev")[0].audio.read(RATE)
    white = np.random.default_rng(0).normal(size=len(speech))
    hiss = sosfiltfilt(butter(12, 12000, "high", fs=RATE, output="sos"), white) * np.hanning(
        len(white)
    )
    return speech, (hiss * np.linalg.norm(speech) / np.linalg.norm(hiss)).astype(np.float32)


def test_hiss_above_12_khz_is_scored_and_the_table_says_by_what(wav, full):
    speech, hiss = full
    wav("clean", speech, RATE)
    wav("hissing", speech + hiss, RATE)
    results = bench.score("clean.wav", "hissing.wav", "metrics=[si_sdr,lsd,stoi]", "workers=1")
    [row] = results.rows.itertuples()
    assert row.si_sdr == pytest.approx(0, abs=0.01)
    assert row.lsd > 20
    assert row.stoi > 0.999
    assert "scored at 48 kHz (STOI at 16 kHz)" in " ".join(repr(results).split())


def test_a_narrow_score_is_that_of_the_resampled_files(wav, full):
    speech, _ = full
    noisy = speech + np.random.default_rng(1).normal(0, 0.02, len(speech)).astype(np.float32)
    for rate in RATE, 16000:
        wav(f"clean{rate}", resample(speech, RATE, rate), rate)
        wav(f"noisy{rate}", resample(noisy, RATE, rate), rate)
    high, low = (
        bench.score(
            f"clean{rate}.wav", f"noisy{rate}.wav", "metrics=[pesq,stoi,llr]", "workers=1"
        ).rows
        for rate in (RATE, 16000)
    )
    columns = ["pesq_wb", "pesq_raw", "stoi", "llr"]
    assert high[columns].equals(low[columns])


@pytest.mark.parametrize("rate", [8000, 44100])
def test_the_log_spectral_distance_of_a_gain_is_that_gain(rate):
    noise = np.random.default_rng(0).normal(size=rate).astype(np.float32)
    assert lsd.score(noise, noise, rate) == 0
    assert lsd.score(noise, 2 * noise, rate) == pytest.approx(20 * np.log10(2), abs=1e-3)


def test_a_48_khz_model_runs_on_16_khz_speech(quick, plug_in):
    plug_in(ONLY_48K)
    words = "denoiser=function denoiser.target=own.model denoiser.sample_rate=48000 out=run"
    words += " limit=1 noise.types=[car] snrs_db=5 metrics=[segsnr] workers=1"
    assert quick(*words.split())[0] == 0
    noisy, model = bench.load("run").segsnr
    assert model == pytest.approx(noisy, abs=0.01)


def test_a_model_that_declares_16_khz_gets_no_credit_for_the_band_above(full):
    speech, hiss = full
    heard = []

    def narrow(noisy, sample_rate):
        heard.append(sample_rate)
        return np.pad(noisy, (5, 0))[:-5]

    clean = speech + hiss / 10
    arrays = {"noisy": [clean + 1e-4], "clean": [clean], "sample_rate": RATE}
    overrides = ["denoiser.sample_rate=16000", "workers=1"]
    rows = bench.evaluate(
        {"narrow": narrow}, **arrays, metrics=["si_sdr"], overrides=overrides
    ).rows
    assert set(heard) == {16000}
    assert rows.si_sdr[1] == pytest.approx(20, abs=1)
    assert rows.delay_ms[1] == 5 / 16


def test_our_own_denoiser_is_scored_on_what_enhance_writes(wav, full):
    speech, _ = full
    noisy = speech + np.random.default_rng(1).normal(0, 0.02, len(speech)).astype(np.float32)
    wav("clean", speech, RATE)
    wav("noisy", noisy, RATE)
    bench.enhance("noisy.wav", "out.wav", "denoiser=logmmse", "workers=1")
    [written] = bench.score("clean.wav", "out.wav", "metrics=[si_sdr]", "workers=1").rows.si_sdr
    arrays = {"noisy": [noisy], "clean": [speech], "sample_rate": RATE, "metrics": ["si_sdr"]}
    before, after = bench.evaluate({"a": "logmmse"}, **arrays).rows.si_sdr
    assert after == pytest.approx(written, abs=1e-4)
    assert after > before + 5


def test_one_stray_file_cannot_move_the_rate_of_the_others(wav, full):
    for name, rate in ("a", 16000), ("stray", RATE):
        wav(f"clean/{name}", resample(full[0], RATE, rate), rate)
        wav(f"out/{name}", resample(sum(full), RATE, rate), rate)
    with pytest.raises(bench.errors.BenchError, match="1 at 48000 Hz, such as stray"):
        bench.score("clean", "out", "metrics=[lsd]")


def test_a_band_that_the_reference_lacks_is_named_as_unscored(wav, full):
    wav("clean", resample(full[0], RATE, 16000), 16000)
    wav("hissing", sum(full), RATE)
    results = bench.score("clean.wav", "hissing.wav", "metrics=[si_sdr]", "workers=1")
    assert "No score saw the band above 8 kHz" in repr(results)


def test_a_declared_rate_may_be_a_whole_float_and_is_named_in_the_notes(full):
    def narrow(noisy, sample_rate):
        assert sample_rate == 16000
        return noisy

    arrays = {"noisy": [sum(full)], "clean": [full[0]], "sample_rate": RATE, "metrics": ["lsd"]}
    narrow.sample_rate = 16e3
    assert "Heard at 16 kHz, in a run at 48 kHz: a." in repr(
        bench.evaluate({"a": narrow}, **arrays)
    )
    narrow.sample_rate = "16k"
    with pytest.raises(bench.errors.BenchError, match="whole Hz"):
        bench.evaluate({"a": narrow}, **arrays)
