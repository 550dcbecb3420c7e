from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel

import bench
from bench.scoring import Rate, Score
from bench.search.race import trailing
from bench.search.rounds import rounds
from bench.systems import System

DATA = ["noise.types=[car,babble]", "snrs_db=[0,10]", "limit=5", "metrics=[segsnr,si_sdr]"]
GRID = ["denoiser=logmmse", "denoiser.gain_floor_db=-30,-6,-3,-1", *DATA]
PESQ = Score("pesq", "PESQ", min_effect=0.02)
WER = Score("wer", "WER", "%", (0, None), False, 0.5, Rate("words", ("errors",), True))


def row(utterance, noise="car", snr_db=0, failure="", **values):
    mixture = SimpleNamespace(
        utterance=SimpleNamespace(name=utterance), noise=noise, snr_db=snr_db, distortion="none"
    )
    protocol = SimpleNamespace(dataset=SimpleNamespace(seed=0))
    return SimpleNamespace(mixture=mixture, protocol=protocol, values=values, failure=failure)


def dropped(score, **settings):
    rows = {System(name, {}): own for name, own in settings.items()}
    return {each.system: each for each in trailing(rows, score).values()}


@pytest.mark.parametrize("utterances", [3, 8, 50])
def test_each_round_is_a_fair_sample_and_all_make_the_whole(utterances):
    rows = [row(f"{u}", n, snr) for n in "abcd" for u in range(utterances) for snr in (0, 10)]
    found = rounds(rows, seed=1)
    assert sorted(np.concatenate(found)) == list(range(len(rows)))
    first = [rows[place].mixture for place in found[0]]
    assert set(Counter((m.noise, m.snr_db) for m in first).values()) == {1}
    assert len({m.utterance.name for m in first}) == min(utterances, 8)
    assert found != rounds(rows, seed=2)


def test_a_setting_is_dropped_by_students_paired_interval():
    random = np.random.default_rng(0)
    best = random.normal(2, 0.5, 10)
    others = {"far": (-0.2, 0.05), "unsure": (-0.05, 0.3), "tied": (-0.001, 0.002)}
    values = {"best": best}
    for name, (mean, spread) in others.items():
        change = random.normal(0, spread, 10)
        values[name] = best + mean + change - change.mean()
    found = dropped(
        PESQ, **{k: [row(f"{u}", pesq=x) for u, x in enumerate(v)] for k, v in values.items()}
    )
    assert set(found) == {"far", "tied"}
    expected = ttest_rel(values["far"], best).confidence_interval()
    assert (found["far"].low, found["far"].high) == pytest.approx(expected)
    assert found["far"].leader == "best"


def test_fewer_errors_lead_and_a_few_equal_counts_decide_nothing():
    def rows(errors):
        return [row(f"{u}", words=10, errors=count) for u, count in enumerate(errors)]

    assert not dropped(WER, a=rows([1, 1, 1]), b=rows([2, 2, 2]), c=rows([1, 1, 1]))
    found = dropped(WER, a=rows([1] * 8), b=rows([2] * 8), c=rows([1] * 8))
    assert {name: each.difference for name, each in found.items()} == {"b": 10}


def test_a_failure_drops_a_setting_unless_every_setting_has_it():
    good = [row("1", pesq=1), row("2", pesq=1), row("3", failure="too short")]
    bad = [row("1", pesq=4), row("2", failure="NaN"), row("3", failure="too short")]
    assert {k: v.failure for k, v in dropped(PESQ, good=good, bad=bad).items()} == {"bad": "NaN"}


def test_a_race_keeps_the_whole_sweeps_winner_and_its_very_rows(cli):
    status, printed = cli(*GRID, "race=segsnr", "out=raced")
    whole, raced = bench.run(*GRID), bench.load("raced")
    winner = whole.groupby("system").segsnr.mean().idxmax()
    assert (status, list(raced.system.unique())) == (0, ["noisy", winner])
    columns = ["segsnr", "si_sdr"]
    assert np.allclose(raced[columns], whole[whole.system.isin(raced.system)][columns])

    listed = pd.read_csv("raced/dropped.csv")
    assert set(listed.system) == set(whole.system) - set(raced.system)
    assert (listed.after_mixtures < listed.of_mixtures).all() and (listed.difference < 0).all()
    text = " ".join(printed.split())
    assert "It lies on the edge of the grid, at the smallest gain_floor_db." in text
    assert "dropped 3 of 4" in text and "logmmse, SI-SDR" not in text

    before = Path("raced/tables.md").read_text()
    assert cli("report", "raced")[0] == 0
    assert Path("raced/tables.md").read_text() == before and "Dropped after 8 of 20" in before


def test_each_denoiser_keeps_its_best_in_every_protocol(cli):
    words = [
        "denoiser=logmmse,wiener,ss",
        "denoiser.gain_floor_db=-30,-1",
        "sample_rate=8000,16000",
    ]
    assert cli(*words, *DATA, "limit=3", "race=segsnr", "out=raced")[0] == 0
    sizes = bench.load("raced").groupby(["system", "sample_rate"]).size()
    kept = {"noisy", "ss", "logmmse gain_floor_db=-30", "wiener gain_floor_db=-30"}
    assert set(sizes.index.get_level_values(0)) == kept
    assert list(sizes) == [12] * 8


def test_a_users_function_is_called_less_and_once_for_each_row(cli, plug_in):
    plug_in(
        "def scale(x, rate, gain):\n"
        "    print(gain, file=open('calls.txt', 'a'), flush=True)\n"
        "    return gain * x"
    )
    words = ["denoiser=function", "denoiser.target=own.scale", "denoiser.options.gain=0.5,4"]
    status, printed = cli(*words, *DATA, "race=segsnr")
    assert (status, "interrupted" in printed) == (0, False)
    # Three more calls each check for state.
    assert Counter(Path("calls.txt").read_text().split()) == {"0.5": 20 + 3, "4": 8 + 3}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([*GRID, "race=stoi"], "unknown race among this run's metrics 'stoi'"),
        ([*GRID, "race=segsnr,si_sdr"], "cannot be swept"),
        ([*GRID, "race=segsnr", "hydra/launcher=submitit_local"], "use dask="),
        (["denoiser=ss,logmmse", *DATA, "race=segsnr"], "no denoiser has several"),
        (["experiment=nmf_fig3", "race=segsnr"], "need every setting"),
        ([*GRID, "metrics=[pesq]", "sample_rate=8000", "race=pesq_wb"], "no pesq_wb for audio at"),
    ],
)
def test_a_race_that_cannot_be_run_says_why(cli, words, cause):
    status, printed = cli(*words)
    assert (status, cause in printed) == (2, True), printed
