"""A gain, a delay or an inversion removes no noise, and earns nothing by any way in."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from pystoi import stoi

import bench
from bench import stats, store

pytestmark = pytest.mark.slow

SCORES = ["pesq_raw", "segsnr", "stoi", "si_sdr", "level_db"]
METRICS = "metrics=[pesq,segsnr,stoi,si_sdr]"
PAIRS = ["corpus=pairs", "corpus.clean=clean", "corpus.noisy=noisy"]
MINE = ["denoiser=function", "denoiser.target=own.change"]
CHANGE = """
import numpy as np

def change(noisy, rate, gain=1.0, delay_s=0.0):
    lag = round(delay_s * rate)
    return gain * np.pad(noisy, (max(lag, 0), max(-lag, 0)))[max(-lag, 0):][: len(noisy)]
"""
exec(CHANGE, names := {})
change = names["change"]


def drawn(seed):
    rng = np.random.default_rng(seed)
    gain = rng.choice([-1, 1]) * 10 ** rng.uniform(-0.8, 0.3)
    return {"gain": round(float(gain), 3), "delay_s": round(rng.uniform(-0.15, 0.3), 3)}


def options(values):
    return [f"denoiser.options.{key}={value}" for key, value in values.items()]


def verdicts(folder):
    """On each system against the noisy input, and on any system against another."""
    return stats.compare_systems(store.open_run(folder)).set_index(["first", "second", "score"])


def test_no_harmless_change_is_ever_better_than_the_input(quick, plug_in):
    plug_in(CHANGE)
    draws = [drawn(seed) for seed in range(4)]
    draws += [{"gain": 0.5, "delay_s": 0}, {"gain": 1, "delay_s": 0.25}]
    Path("conf/denoiser").mkdir(parents=True)
    for index, values in enumerate(draws):
        text = f"defaults: [function, _self_]\ntarget: own.change\noptions: {values}"
        Path(f"conf/denoiser/d{index}.yaml").write_text(text)
    systems = ["--config-dir=conf", f"denoiser={','.join(f'd{i}' for i in range(len(draws)))}"]
    data = ["snrs_db=[0]", "noise.types=[babble]", "limit=8", "sample_rate=8000"]
    status, printed = quick(*systems, *data, "out=run")
    found = verdicts("run").xs("noisy", level="second")
    assert status == 0
    assert "better" not in set(found.verdict)
    assert found.difference["d4", "segsnr"] > 0.2  # The published definition rewards it.
    assert found.verdict["d4", "segsnr"] == "depends on level"
    assert abs(found.difference["d5", "segsnr"]) < 0.2
    assert "‡" in printed


@pytest.mark.parametrize("seed", range(3))
def test_every_way_in_gives_the_same_audio_the_same_scores(quick, plug_in, wav, pairs, seed):
    plug_in(CHANGE)
    values, rng = drawn(10 + seed), np.random.default_rng(seed)
    clean, noisy = zip(*(pairs[i] for i in rng.permutation(len(pairs))[:3]), strict=True)
    changed = [change(x, 8000, **values).astype(np.float32) for x in noisy]
    for folder, signals in {"clean": clean, "noisy": noisy, "changed": changed}.items():
        for index, audio in enumerate(signals):
            wav(f"{folder}/{index}", audio)
    lines = [f"clean/{i}.wav,changed/{i}.wav,{i}" for i in rng.permutation(3)]
    Path("list.csv").write_text("\n".join(["clean,noisy,id", *lines]))

    def anywhere():
        """Any number of workers, and a cold cache or one that an earlier way has filled."""
        return [METRICS, f"workers={rng.integers(1, 3)}", f"cache=cache{rng.integers(3)}"]

    def of(rows, system):
        rows = rows[rows.system == system].sort_values("utterance")
        return rows[[*SCORES, "delay_ms", "polarity"]].reset_index(drop=True)

    expected = of(bench.score("clean", "changed", *anywhere()).rows, "processed")
    assert set(expected.delay_ms) == {1000 * round(values["delay_s"] * 8000) / 8000}
    assert set(expected.polarity) == {np.sign(values["gain"])}
    live = {"mine": lambda x, rate: change(x, rate, **values)}
    given = {"clean": clean, "sample_rate": 8000}
    manifest = ["corpus=csv", "corpus.path=list.csv", "denoiser=wiener"]
    for way in [
        of(bench.run(*PAIRS, *MINE, *options(values), *anywhere()), "function"),
        of(bench.run(*manifest, *anywhere()), "noisy"),
        of(bench.evaluate(live, noisy=noisy, **given, overrides=anywhere()).rows, "mine"),
        of(bench.evaluate(live, noisy=changed, **given, overrides=anywhere()).rows, "noisy"),
    ]:
        assert_frame_equal(way, expected, atol=1e-5)


def test_inverted_polarity_is_taken_out_and_reported(quick, wav, pairs):
    clean, noisy = pairs[0]
    for name, audio in {"clean/a": clean, "out/a_plain": noisy, "out/a_inverted": -noisy}.items():
        wav(name, audio)
    printed = quick("score", "clean", "out", "metrics=[segsnr]", "out=run")[1]
    assert bench.load("run").segsnr.nunique() == 1
    assert "Inverted polarity was restored before scoring: processed (1 of 2 rows)" in printed


def test_a_long_delay_is_found_or_fails_its_row(quick, plug_in):
    plug_in(CHANGE)
    data = ["snrs_db=[10]", "noise.types=[car]", "limit=2", "metrics=[stoi]"]
    quick(*MINE, "denoiser.options.delay_s=0.6", *data, "out=run")
    rows = bench.load("run").query("system == 'function'")
    assert rows.stoi.isna().all()
    assert rows.failure.str.contains("delay of 0.60 s").all()


def test_noisy_files_that_come_late_are_aligned_and_so_is_any_output(plug_in, wav, pairs):
    plug_in(CHANGE)
    for index, (clean, noisy) in enumerate(pairs[:2]):
        wav(f"clean/{index}", clean)
        wav(f"noisy/{index}", change(noisy, 8000, delay_s=0.025))
    rows = bench.run(*PAIRS, *MINE, "denoiser.options.delay_s=0,-0.025", "metrics=[stoi]")
    expected = [stoi(clean, noisy, 8000) for clean, noisy in pairs[:2]]
    assert list(rows.stoi) == pytest.approx(expected * 3, abs=0.002)
    assert list(rows.delay_ms[:2]) == [25, 25]


def test_a_file_that_is_cut_short_gains_nothing(quick, wav, pairs):
    for index, (clean, noisy) in enumerate(pairs):
        wav(f"clean/{index}", clean)
        wav(f"whole/{index}", noisy)
        wav(f"short/{index}", noisy[:-790])
    for folder in "whole", "short":
        quick("score", "clean", folder, "metrics=[segsnr]", f"out={folder}_run")
    whole, short = (bench.load(f"{folder}_run").segsnr for folder in ("whole", "short"))
    pd.testing.assert_series_equal(short, whole, atol=0.01)


def test_the_gate_does_not_praise_a_lower_volume(quick, wav, pairs):
    for index, (clean, noisy) in enumerate(pairs):
        for folder, audio in {"clean": clean, "before": 1.2 * noisy, "after": 0.8 * noisy}.items():
            wav(f"{folder}/{index}", audio)
    for folder in "before", "after":
        quick("score", "clean", folder, "metrics=[segsnr]", f"out={folder}_run")
    printed = quick("compare", "before_run", "after_run")[1]
    assert "depends on level" in printed
    assert "better" not in printed


def test_a_delay_gains_nothing_in_noise_that_swells(pairs):
    clean = [x for x, _ in pairs]
    noisy = [x + (y - x) * np.linspace(0.3, 3, len(x)) for x, y in pairs]
    late = {"late": lambda x, rate: change(x, rate, delay_s=0.1)}
    results = bench.evaluate(late, noisy=noisy, clean=clean, sample_rate=8000, metrics=["si_sdr"])
    assert abs(results.comparisons.difference[0]) < 0.1
