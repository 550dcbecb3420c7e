from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel

import bench
from bench.api.sweeps import run_sweep
from bench.config.arguments import Arguments
from bench.report import which_setting
from bench.report.analysis import Analysis
from bench.scoring import Rate, Score
from bench.search.race import trailing
from bench.search.rounds import rounds
from bench.store import open_run
from bench.systems import System

pytestmark = pytest.mark.slow

DATA = ["noise.types=[car,babble]", "snrs_db=[0,10]", "limit=5", "metrics=[segsnr,si_sdr]"]
GRID = ["denoiser=logmmse", "denoiser.gain_floor_db=-30,-6,-3,-1", *DATA]
PESQ = Score("pesq", "PESQ", min_effect=0.02)
WER = Score("wer", "WER", "%", (0, None), False, 0.5, Rate("words", ("errors",), True))


def row(utterance, noise="car", snr_db=0, failure="", **values):
    spoken = SimpleNamespace(name=utterance, audio=SimpleNamespace(digest=utterance))
    mixture = SimpleNamespace(utterance=spoken, noise=noise, snr_db=snr_db, distortion="none")
    protocol = SimpleNamespace(dataset=SimpleNamespace(seed=0, originals={utterance: utterance}))
    return SimpleNamespace(mixture=mixture, protocol=protocol, values=values, failure=failure)


def dropped(score, inputs=(), **settings):
    rows = {System(name, {}): own for name, own in settings.items()}
    return {each.system: each for each in trailing(rows, inputs, score).values()}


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


def test_a_mixture_whose_input_has_no_score_counts_for_no_setting():
    inputs = [row(f"{u}", pesq=1) for u in range(8)] + [row("8", failure="silent")]
    better = [row(f"{u}", pesq=3 + u / 100) for u in range(8)] + [row("8", failure="silent")]
    worse = [row(f"{u}", pesq=2) for u in range(8)] + [row("8", pesq=40)]
    [(name, found)] = dropped(PESQ, inputs, better=better, worse=worse).items()
    assert (name, found.difference) == ("worse", pytest.approx(-1.035))


def test_a_race_counts_the_mixtures_that_the_tables_count(quick, plug_in):
    plug_in(
        "import numpy as np\n"
        "def scale(x, rate, gain): return gain * x\n"
        "def snr(clean, output, rate):\n"
        "    return 10 * np.log10(float(clean @ clean) / float(np.sum((clean - output) ** 2)))"
    )
    Path("conf/metric").mkdir(parents=True)
    Path("conf/metric/snr.yaml").write_text("_target_: own.snr\nscores: {snr: {label: SNR}}")
    words = ["denoiser=function", "denoiser.target=own.scale", "denoiser.options.gain=0.5,1"]
    words += ["snrs_db=[inf]", "distortions=[none,clipping]", "metrics=[snr]", "limit=10"]
    quick("--config-dir", "conf", *words, "race=snr", "out=raced")
    assert "gain=1 is best" in " ".join(which_setting.of(Analysis(open_run("raced"))))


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


def test_each_setting_that_stayed_has_its_own_curve_along_a_protocol():
    grid = ["denoiser=logmmse", "denoiser.mix_back=0,1e-30,0.9", "sample_rate=8000,16000"]
    results = run_sweep(Arguments.parse([*grid, *DATA, "limit=3", "race=segsnr"]))
    assert len(results.dropped) == 2
    names = [text.get_text() for text in results.figure("segsnr").legends[0].get_texts()]
    assert sum("mix_back" in name for name in names) == 2


def test_a_users_function_is_called_less_and_once_for_each_row(cli, plug_in):
    plug_in(
        "def scale(x, rate, gain):\n"
        "    print(gain, file=open('calls.txt', 'a'), flush=True)\n"
        "    return gain * x"
    )
    words = ["denoiser=function", "denoiser.target=own.scale", "denoiser.options.gain=0.5,4"]
    status, printed = cli(*words, *DATA, "race=segsnr")
    assert (status, "interrupted" in printed) == (0, False)
    assert pd.read_csv(next(Path().rglob("dropped.csv"))).depends_on_level.tolist() == [True]
    # Three more calls each check for state.
    assert Counter(Path("calls.txt").read_text().split()) == {"0.5": 20 + 3, "4": 8 + 3}


def test_what_is_left_of_a_grid_names_no_best_in_any_other_score(cli):
    # A second, equal setting cannot be told from the winner, and so stays.
    words = ["denoiser=logmmse", "denoiser.mix_back=0,1e-30,0.9", *DATA, "limit=3"]
    assert cli(*words, "metrics=[segsnr,pesq]", "race=pesq_raw", "out=raced")[0] == 0
    assert bench.load("raced").system.nunique() == 3
    assert not [*Path("raced").glob("settings.csv"), *Path("raced").glob("sweep_*")]
    assert "stayed in a race by Raw PESQ" in Path("raced/tables.tex").read_text()
    caption = bench.figure("raced")[1]
    assert caption.startswith("Raw PESQ") and "stayed in a race" in caption
    assert "stayed in a race" in bench.table("raced").text.title
    status, printed = cli("figure", "raced", "x=mix_back", "out=f.png")
    assert (status, "needs every setting" in printed) == (2, True)
    status, printed = cli("table", "raced", "mix_back=0.9")
    assert status == 2
    assert "There are: 0; 1e-30. The settings that the race dropped are in dropped.csv" in printed
    assert "the race dropped logmmse" in cli("table", "raced", "against=logmmse mix_back=0.9")[1]


def test_settings_that_trailed_a_leader_come_back_when_it_fails(quick, plug_in):
    plug_in(
        "def scale(x, rate, gain):\n"
        "    if gain == 0.5 and f'{x.std():.6f}' == open('fatal.txt').read():\n"
        "        raise ValueError('rare')\n"
        "    print(f'{x.std():.6f}', file=open(f'heard_{gain}.txt', 'a'), flush=True)\n"
        "    return gain * x"
    )
    words = ["denoiser=function", "denoiser.target=own.scale", "denoiser.options.gain=0.5,2,4"]
    Path("fatal.txt").write_text("")
    assert quick(*words, *DATA, "race=segsnr", "out=sound")[0] == 0
    assert bench.load("sound").system.nunique() == 2
    late = set(Path("heard_0.5.txt").read_text().split()) - set(
        Path("heard_4.txt").read_text().split()
    )
    Path("fatal.txt").write_text(min(late))
    assert quick(*words, *DATA, "race=segsnr", "out=raced")[0] == 0
    assert "at the smallest options.gain" in " ".join(which_setting.of(Analysis(open_run("raced"))))
    rows = bench.load("raced")
    assert list(rows.groupby("denoiser.options.gain").segsnr.count().items()) == [
        (0.5, 19),
        (2, 20),
    ]


def test_no_function_loses_to_another_and_a_broken_setting_fails_the_command(quick, plug_in):
    plug_in(
        "def ours(x, rate, gain):\n    return x / gain if gain else 1 / 0\n"
        "def plain(x, rate):\n    return x / 2\n"
        "def poor(x, rate):\n    return x * 4\n"
    )
    words = ["denoiser=function", "denoiser.target=own.ours,own.plain,own.poor"]
    status, printed = quick(*words, "denoiser.options.gain=0,2", *DATA, "race=segsnr", "out=raced")
    assert (status, "gain=0 failed on every mixture" in printed) == (1, True)
    kept = bench.load("raced")["denoiser.target"].dropna()
    assert set(kept) >= {"own.ours", "own.plain", "own.poor"}


def test_copies_of_one_clean_recording_are_one_sample(speech):
    random = np.random.default_rng(0)
    noisy = [speech + random.normal(0, 0.02, len(speech)) for _ in range(12)]
    race = ["denoiser.gain_floor_db=-30,-1", "race=segsnr"]
    results = bench.evaluate(
        {"logmmse": "logmmse"},
        noisy=noisy,
        clean=[speech] * 12,
        sample_rate=8000,
        metrics=["segsnr"],
        overrides=race,
    )
    assert results.dropped.empty


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([*GRID, "race=stoi"], "race=stoi names no score of this run's metrics"),
        ([*GRID, "race=true"], "Choose from: segsnr, si_sdr"),
        ([*GRID, "race=segsnr,si_sdr"], "cannot be swept"),
        ([*GRID, "race=segsnr", "hydra/launcher=submitit_local"], "use dask="),
        (["denoiser=ss,logmmse", *DATA, "race=segsnr"], "no denoiser has several"),
        (["experiment=nmf_fig3", "race=segsnr"], "need every setting"),
        ([*GRID, "metrics=[pesq]", "sample_rate=8000", "race=pesq_wb"], "no pesq_wb for audio at"),
        ([*GRID, "limit=1", "metrics=[pesq]", "sample_rate=8000", "race=pesq_wb"], "no pesq_wb"),
    ],
)
def test_a_race_that_cannot_be_run_says_why(cli, words, cause):
    status, printed = cli(*words)
    assert (status, cause in printed) == (2, True), printed
