from functools import cache

import numpy as np
import pystoi
import pytest
import scipy.linalg
import soundfile

import bench
from bench.config.catalogue import CONF, read_yaml
from bench.errors import ScoreError
from bench.metrics import Metric, composite, llr, pesq, segsnr, si_sdr, stoi, wss

NAMES = ["si_sdr", "estoi", "fwsegsnr", "llr", "llr_capped", "wss", "composite"]


@cache
def metric(name):
    return Metric.of(read_yaml(CONF / "metric" / f"{name}.yaml") | {"name": name})


def with_noise(clean, level=0.01):
    return clean + level * np.random.default_rng(0).standard_normal(len(clean), np.float32)


def test_published_scores(cli, data):
    files = (data / f"metrics/{name}.wav" for name in ("sp09", "enhanced_logmmse"))
    cli("score", *files, "metrics=[llr,wss,composite]", "workers=1", "out=run")
    row = bench.load("run").iloc[0]
    assert [row.llr, row.wss] == pytest.approx([0.681368, 49.671978], abs=1e-6)
    assert [row.csig, row.cbak, row.covl] == pytest.approx([3.3050, 2.6160, 2.7133], abs=5e-5)


def test_wideband_composite_rests_on_the_published_wideband_pesq(data):
    clean, noisy = (
        soundfile.read(data / f"metrics/{name}.wav")[0] for name in ("speech", "speech_bab_0dB")
    )
    pair = clean, noisy, 16000
    cbak = 1.634 + 0.478 * 1.083234 - 0.007 * wss.score(*pair) + 0.063 * segsnr.score(*pair)
    assert composite.score(*pair)["cbak"] == pytest.approx(cbak, abs=1e-4)


@pytest.mark.parametrize("pause", [0, 4000], ids=["plain", "digital silence"])
def test_perfect_output_gets_the_best_scores(speech, pause):
    clean = np.pad(speech, (pause, 0))
    found = {}
    for name in NAMES:
        found |= metric(name)(clean, clean.copy(), 8000)
    best = {"si_sdr": 100, "estoi": 1, "fwsegsnr": 35, "llr": 0, "llr_capped": 0, "wss": 0}
    assert found == pytest.approx(best | {"csig": 5, "cbak": 5, "covl": 5})


@pytest.mark.parametrize("name", NAMES)
def test_more_noise_is_worse_in_the_declared_direction(speech, name):
    good, bad = (metric(name)(speech, with_noise(speech, x), 8000) for x in (0.001, 0.03))
    for score in metric(name).scores:
        loss = (good[score.name] - bad[score.name]) * (1 if score.higher_is_better else -1)
        assert loss > score.min_effect


@pytest.mark.parametrize("name", NAMES)
def test_gaps_of_digital_silence_in_the_output_cost_score(speech, name):
    gated = np.where(np.arange(len(speech)) % 4000 < 2000, speech, 0)
    found, perfect = metric(name)(speech, gated, 8000), metric(name)(speech, speech, 8000)
    for score in metric(name).scores:
        assert abs(found[score.name] - perfect[score.name]) > score.min_effect
        assert score.range[0] <= found[score.name] <= (score.range[1] or np.inf)


@pytest.mark.parametrize("name", NAMES)
def test_silence_and_scraps_fail_with_a_reason(speech, name):
    with pytest.raises(ScoreError, match="reference is silent"):
        metric(name)(0 * speech, speech, 8000)
    with pytest.raises(ScoreError, match="output is silent"):
        metric(name)(speech, 0 * speech, 8000)
    for length in (1, 250):
        with pytest.raises(ScoreError, match="under"):
            metric(name)(speech[4000:][:length], speech[4000:][:length], 8000)


def test_si_sdr_of_orthogonal_tones_at_any_gain():
    tone, other = (np.sin(2 * np.pi * hz * np.arange(8000) / 8000) for hz in (200, 300))
    for gain in (1e-4, -1, 50):
        assert si_sdr.score(tone, gain * (tone + 0.1 * other), 8000) == pytest.approx(20)
    assert si_sdr.score(tone, other, 8000) == -100


def test_fwsegsnr_of_two_tones_whose_balance_changed():
    """Unit-sum spectra of 0.5 + 0.5 and 0.55 + 0.45: each band that holds a tone is 10% off."""
    low, high = (np.sin(2 * np.pi * hz * np.arange(8000) / 8000) for hz in (700, 2500))
    found = segsnr.frequency_weighted(low + high, 3 * (1.1 * low + 0.9 * high), 8000)
    assert found == pytest.approx(20, abs=1)


@pytest.mark.parametrize(("rate", "order"), [(8000, 10), (16000, 16)])
def test_llr_of_one_frame_by_linear_algebra(speech, rate, order):
    size = round(0.03 * rate)
    clean = speech[np.abs(speech).argmax() - 100 :][: size + size // 4].astype(float)
    pair = clean, with_noise(clean, 0.3)
    frames = [x[:size] * np.hanning(size + 2)[1:-1] for x in pair]
    lags = [np.correlate(x, x, "full")[size - 1 :][: order + 1] for x in frames]
    best, other = (np.r_[1, -scipy.linalg.solve_toeplitz(r[:-1], r[1:])] for r in lags)
    matrix = scipy.linalg.toeplitz(lags[0])
    ratio = np.log(other @ matrix @ other / (best @ matrix @ best))
    assert llr.score(*pair, rate) == pytest.approx(ratio)
    assert llr.score(*pair, rate, cap=ratio / 2) == ratio / 2


def test_llr_leaves_out_digital_silence_in_the_reference(speech):
    noisy = with_noise(np.pad(speech, (0, 12_000)))
    padded = llr.score(np.pad(speech, (0, 12_000)), noisy, 8000)
    assert padded == pytest.approx(llr.score(speech, noisy[: len(speech)], 8000), abs=0.03)


@pytest.mark.parametrize("extended", [False, True])
@pytest.mark.parametrize("rate", [8000, 10000, 16000, 44100])
def test_stoi_is_that_of_pystoi(speech, rate, extended):
    clean = np.resize(speech, 10 * rate + 7).astype(float)
    noisy = with_noise(clean, 0.03)
    expected = pystoi.stoi(clean, noisy, rate, extended)
    assert stoi.score(clean, noisy, rate, extended) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("rate", [8000, 16000, 22050, 48000])
def test_stoi_resamples_as_pystoi_does_to_the_last_sample(rate):
    for length in (1, 39, 40, 41, 64, 1001):
        audio = np.random.default_rng(length).standard_normal(length, np.float32)
        expected = pystoi.utils.resample_oct(audio, 10000, rate)
        np.testing.assert_allclose(stoi._resampled(audio, rate), expected, rtol=0, atol=1e-13)


def test_pesq_runs_once_for_a_pair_and_again_for_another(speech, monkeypatch):
    calls, itu = [], pesq.pesq
    monkeypatch.setattr(pesq, "pesq", lambda *arguments: calls.append(1) or itu(*arguments))
    for count, level in enumerate((0.0123, 0.0124), 1):
        for name in ("pesq", "composite"):
            metric(name)(speech.copy(), with_noise(speech, level)[:-40], 8000)
        assert len(calls) == count
