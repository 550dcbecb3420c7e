import numpy as np
import pytest
from scipy.signal import lfilter

import bench
from bench.audio import resample
from bench.errors import ScoreError
from bench.metrics import dnsmos, sar

RATE = 8000


@pytest.fixture(scope="module")
def parts():
    """Speech, noise and artifacts of equal energy. No delay makes any of them overlap another."""
    audio = np.zeros((3, 12000))
    for row, start in enumerate([0, 4000, 8000]):
        part = np.random.default_rng(row).normal(size=3000)
        audio[row, start : start + 3000] = part / np.linalg.norm(part)
    return audio


@pytest.mark.parametrize(("a", "b", "c"), [(1, 0.1, 0.01), (0.3, 1, 0.5), (50, 2, 7)])
def test_orthogonal_parts_give_the_ratios_of_their_energies(parts, a, b, c):
    speech, noise, artifacts = parts
    found = sar.score(
        speech, a * speech + b * noise + c * artifacts, RATE, noisy=speech + 2 * noise
    )
    assert found["residual_snr"] == pytest.approx(10 * np.log10(a**2 / b**2), abs=1e-4)
    assert found["sar"] == pytest.approx(10 * np.log10((a**2 + b**2) / c**2), abs=1e-4)


def test_a_short_filter_makes_no_artifacts(speech):
    clean = np.pad(speech, (0, 10)).astype(float)
    noisy = clean + np.pad(np.random.default_rng(0).normal(0, 0.02, len(speech)), (0, 10))
    assert sar.score(clean, lfilter([0.5, 0.3, -0.1], 1, noisy), RATE, noisy=noisy)["sar"] > 90
    assert sar.score(clean, clean, RATE, noisy=clean) == {"sar": 100, "residual_snr": 100}
    with pytest.raises(ScoreError, match=r"under 0\.32 s"):
        sar.score(clean[:2000], clean[:2000], RATE, noisy=noisy)


def test_mixing_back_scales_the_artifacts_and_nothing_else_adds_any(parts):
    """The input lies in the span of speech and noise (Iwamoto et al., 2022)."""
    speech, noise, artifacts = parts
    rows = bench.evaluate(
        {"mine": lambda noisy, rate: speech + 0.2 * artifacts},
        noisy=[speech + noise],
        clean=[speech],
        sample_rate=RATE,
        metrics=["sar"],
        overrides=["denoiser.mix_back=0.5"],
    ).rows
    assert list(rows.sar) == pytest.approx([100, 10 * np.log10(1.25 / 0.1**2)], abs=1e-3)
    assert list(rows.residual_snr) == pytest.approx([0, 10 * np.log10(4)], abs=1e-3)


@pytest.mark.parametrize("seconds", [2.7, 11.1])  # one window of repeats; two that overlap
def test_dnsmos_is_speechmos_at_any_rate(speech, seconds):
    audio = np.resize(speech, int(seconds * RATE))
    audio = audio + np.random.default_rng(0).normal(0, np.linspace(0, 0.02, len(audio)))
    ours = dnsmos.score(audio, RATE)
    from speechmos.dnsmos import run

    theirs = run(resample(audio, RATE, 16000), 16000)
    assert ours == {f"dnsmos_{k[:-4]}": pytest.approx(v, abs=1e-5) for k, v in theirs.items()}
