"""Intervals and notes claim no more than the data shows."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats as reference

import bench
from bench import gate, stats, store
from bench.store import Run
from tests.bench.report.made_up import made_up

pytestmark = pytest.mark.slow

SMALL = ["limit=2", "snrs_db=[5]", "noise.types=[car]", "sample_rate=8000"]
SEGSNR = "metrics=[segsnr]"


def half_width(values):
    return reference.t.ppf(0.975, len(values) - 1) * reference.sem(values)


def overall(folder):
    return stats.summarize(store.open_run(folder)).query("condition == 'overall'").iloc[-1]


@pytest.mark.parametrize(("speakers", "unit"), [(4, "utterance"), (5, "speaker")])
def test_five_speakers_are_the_unit_and_fewer_are_said_to_be_few(quick, wav, pairs, speakers, unit):
    rng = np.random.default_rng(0)
    for index in range(2 * speakers):
        clean = pairs[index % 8][0] * (1 + index / 100)
        name = f"s{index % speakers}/chapter{index}/{index}"
        wav(f"clean/{name}", clean)
        wav(f"noisy/{name}", clean + rng.normal(0, 0.01 * (1 + index % speakers), len(clean)))
    words = ["corpus=pairs", "corpus.clean=clean", "corpus.noisy=noisy", "denoiser=wiener"]
    printed = quick(*words, SEGSNR, "out=run")[1]
    assert ("95% interval for these speakers only" in printed) == (unit == "utterance")
    quick("score", "clean", "noisy", SEGSNR, "out=scored")
    for folder in "run", "scored":
        rows, line = bench.load(folder), overall(folder)
        means = rows[rows.system == line.system].groupby(unit).segsnr.mean()
        assert line.mean_high - line["mean"] == pytest.approx(half_width(means))


def test_the_gate_keeps_to_utterances():
    run = made_up({"a": 0.2}, resample="auto")
    run = Run(run.rows.assign(speaker=run.rows.utterance.astype(int) % 6), run.meta)
    assert set(gate.compare(run, run).verdicts.clusters) == {12}


def test_intervals_cover_95_percent_when_six_speakers_are_redrawn():
    """1000 repeats, each a noise of its own, with 6 speakers of 8 utterances each."""
    run = made_up({"a": 0.2}, utterances=48_000, noises=["car"], snrs=[0])
    speaker = run.rows.utterance.astype(int) // 8
    by_speaker = np.random.default_rng(1).normal(0, 0.15, 6000)[speaker] * (run.rows.system == "a")
    rows = run.rows.assign(
        speaker=speaker, noise=speaker // 6, pesq_raw=run.rows.pesq_raw + by_speaker
    )
    coverage = {}
    for unit in "auto", "utterance":
        summary = stats.summarize(Run(rows, run.meta | {"resample": unit}))
        lines = summary.query("condition == 'noise' and system == 'a' and score == 'pesq_raw'")
        coverage[unit] = ((lines.gain_low <= 0.2) & (lines.gain_high >= 0.2)).mean()
    print(coverage)
    assert coverage["utterance"] < 0.7 < 0.93 < coverage["auto"] < 0.97


def test_one_sentence_in_many_conditions_is_one_sample(quick, wav, pairs):
    for index, (clean, noisy) in enumerate(pairs[:3]):
        for condition in range(5):
            wav(f"clean/{condition}/sp{index}", clean * (1 - condition / 10))
            wav(f"out/{condition}/sp{index}", clean + (noisy - clean) / (1 + condition))
    quick("score", "clean", "out", SEGSNR, "out=run")
    line, means = overall("run"), bench.load("run").segsnr.to_numpy().reshape(5, 3).mean(axis=0)
    assert line.mean_high - line["mean"] == pytest.approx(half_width(means))


def test_score_withholds_the_mean_unless_the_reference_is_at_fault(quick, wav, pairs):
    for index, (clean, noisy) in enumerate(pairs[:3]):
        stop = 2400 if index == 0 else None  # too short for STOI
        wav(f"clean/{index}", clean[2000:][:stop])
        wav(f"out/{index}", noisy[2000:][:stop])
    quick("score", "clean", "out", "metrics=[stoi]", "out=whole")
    assert overall("whole")["mean"] == pytest.approx(bench.load("whole").stoi.mean())
    wav("out/1", 0 * pairs[1][1][2000:])
    assert "1 failed" in quick("score", "clean", "out", "metrics=[stoi]", "out=broken")[1]
    assert np.isnan(overall("broken")["mean"])


def test_the_synthetic_label_stays_with_the_files_of_mix(quick, wav, pairs):
    quick("mix", "made", *SMALL)
    Path("made").rename("moved")
    mine = ["denoiser=wiener", SEGSNR]
    for words in [
        ["score", "moved/clean", "moved/noisy", SEGSNR],
        ["corpus=csv", "corpus.path=moved/mixtures.csv", *mine],
        ["corpus=pairs", "corpus.clean=moved/clean", "corpus.noisy=moved/noisy", *mine],
    ]:
        assert "(synthetic data)" in quick(*words)[1]
    wav("clean", pairs[0][0])
    wav("noisy", pairs[0][1])
    assert "synthetic" not in quick("score", "clean.wav", "noisy.wav", SEGSNR)[1]


def test_nothing_is_said_of_the_speakers_of_an_outside_model(quick, plug_in):
    plug_in("def denoise(noisy, rate): return noisy")
    words = [*SMALL, "metrics=[accuracy]"]
    assert "share no speakers" in quick("denoiser=wiener", *words)[1]
    outside = quick("denoiser=wiener,function", "denoiser.target=own.denoise", *words, "out=run")[1]
    assert "share no speakers" not in outside


def test_the_clean_yardstick_is_measured_on_the_scored_utterances(quick):
    quick("denoiser=wiener", *SMALL, "metrics=[accuracy]", "out=run")
    [protocol] = json.loads(Path("run/run.json").read_text())["protocols"]
    scored = bench.load("run").query("system == 'noisy'")
    assert protocol["clean_accuracy"]["words"] == scored.words.sum()


def test_a_recognizer_that_cannot_train_spares_the_other_scores(quick):
    words = [*SMALL, "metrics=[stoi,accuracy]", "recognizer.recipe.word_states=200", "out=run"]
    assert quick("denoiser=wiener", *words)[0] == 1
    assert bench.load("run").stoi.notna().all()
