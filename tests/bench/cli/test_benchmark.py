import json

import pytest

import bench

SMALL = ["limit=2", "snrs_db=[0,10]", "noise.types=[car]"]


@pytest.mark.slow
def test_a_sweep_makes_one_table_in_which_ss_runs_once(cli, tmp_path):
    status, printed = cli("denoiser=ss,ond,vadnd", "denoiser.alpha_h=0,1", *SMALL)
    assert status == 0
    assert "synthetic" in printed.lower()
    [folder] = (tmp_path / "results").iterdir()
    rows = bench.load(folder)
    counts = rows.denoiser.value_counts().to_dict()
    assert counts == {"noisy": 4, "ss": 4, "ond": 8, "vadnd": 8}
    assert rows["denoiser.alpha_h"].isna().sum() == 8
    assert set(rows.failure) == {""}
    assert (rows.groupby(["utterance", "snr_db"]).mixture.nunique() == 1).all()
    assert set(rows[rows.denoiser == "ond"].side_information) == {"noise type"}
    means = rows.groupby("system")[["pesq_raw", "segsnr"]].mean()
    assert (means.drop("noisy") > means.loc["noisy"]).all(axis=None)
    [protocol] = json.loads((folder / "run.json").read_text())["protocols"]
    assert protocol["clean_accuracy"]["words"] == rows.groupby("utterance").words.first().sum()
    assert protocol["speakers_shared"] is False
    assert (folder / "summary.csv").exists()
    assert any("alpha_h" in path.name for path in folder.glob("*.png"))


@pytest.mark.slow
def test_one_worker_or_two_give_the_same_scores(cli, tmp_path):
    for workers in (1, 2):
        quick = [
            "denoiser=vadnd",
            "sample_rate=8000",
            "denoiser.n_bases=10",
            "metrics=[pesq,segsnr]",
        ]
        cli(*SMALL, *quick, f"workers={workers}", f"out={workers}", f"cache=cache{workers}")
    assert (tmp_path / "1/scores.csv").read_bytes() == (tmp_path / "2/scores.csv").read_bytes()


@pytest.mark.slow
def test_any_key_sweeps_and_a_diverging_update_fails_only_its_rows():
    printed = ["denoiser.update=printed", "denoiser.omega=1,2.5", "denoiser.steps=50"]
    printed += ["denoiser.training_frames=1000", "denoiser.starts=1"]
    with pytest.warns(UserWarning, match="omega=2.5 failed on every mixture"):
        rows = bench.run("denoiser=ond", *printed, "seed=0,1", "metrics=segsnr", *SMALL, "limit=1")
    assert rows[rows.denoiser == "noisy"].groupby("seed").mixture.nunique().tolist() == [2, 2]
    assert rows.mixture.nunique() == 4
    diverged = rows["denoiser.omega"] == 2.5
    assert rows[diverged].segsnr.isna().all()
    assert (rows[diverged].failure != "").all()
    assert rows[~diverged].segsnr.notna().all()


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("denoiser=vadn", ["vadn", "Did you mean vadnd", "ond, "]),
        ("denoiser.alpha=1", ["denoiser.alpha", "denoiser.alpha_h"]),
        ("denoiser=ss denoiser.n_bases=5", ["denoiser.n_bases", "denoiser.floor"]),
        ("limt=3", ["limt", "limit"]),
        ("corpus=fsdd corpus.root=nowhere", ["nowhere", "not found"]),
        ("noise=folder", ["noise.root"]),
        ("noise.types=[cars]", ["cars", "subway"]),
        ("denoiser.shift_ms=5,50", ["shift_ms (50)", "window_ms (40)"]),
        ("denoiser.n_bases=-3", ["n_bases", "-3"]),
        ("denoiser.n_bases=2.5", ["n_bases", "whole number"]),
        ("denoiser.omega=nan", ["omega"]),
        ("denoiser.cost=l2", ["kl, euclidean"]),
        ("limit=-1", ["limit", "at least 1"]),
        ("workers=0", ["workers"]),
        ("workers=1,2", ["cannot be swept"]),
        ("metrics=[pesk]", ["pesk", "segsnr"]),
        ("snrs_db=[0,", ["snrs_db"]),
        ("snrs_db=[low]", ["snrs_db", "number"]),
        ("sample_rate=96000", ["8000 and 48000"]),
        ("recognizer.recipe.word_states=0", ["word_states"]),
        ("corpus.root=x", ["needs corpus=", "fsdd"]),
        ("noise.root=x", ["needs noise=", "folder"]),
        ("training_speech=", ["no value"]),
        ("denoiser.name=large", ["denoiser=NAME"]),
        ("+snr=10", ["unknown key 'snr'", "snrs_db"]),
        ("denoiser=ss", ["more than once", "denoiser=vadnd,ss"]),
        ("seed=range(1,1000000000)", ["over the limit"]),
        ("snrs_db=shuffle(range(0,1,0.000000001))", ["over the limit"]),
        ("seed=range(1,5,0)", ["step of 0"]),
        ("scor a b", ["Did you mean score"]),
    ],
)
def test_bad_input_gets_one_message_and_no_run(cli, tmp_path, words, expected):
    status, printed = cli("denoiser=vadnd", *words.split())
    assert status == 2
    assert printed.count("\n") == 1
    assert all(part in printed for part in expected), printed
    assert not list(tmp_path.iterdir())
