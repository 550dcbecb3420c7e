from pathlib import Path

import pandas as pd
import pytest
import yaml

import bench
from bench.config.arguments import Arguments
from bench.config.catalogue import CONF
from bench.config.sweep import jobs
from bench.search.tuning import space_of, with_settings
from bench.settings import build
from denoisers.stft import Framing

pytest.importorskip("optuna")

SMALL = ["snrs_db=[0]", "noise.types=[car]", "metrics=[segsnr]", "limit=2", "workers=1"]
PLUG_IN = """
def scale(noisy, sample_rate, gain):
    with open("heard.txt", "a") as log:
        print(len(noisy), file=log)
    return gain * noisy
"""


def test_it_searches_on_dev_only_and_scores_test_once(cli, manifest):
    Path("scaling.py").write_text(PLUG_IN)
    denoiser = ["denoiser=function", "denoiser.target=scaling.scale", "denoiser.options.gain=1"]
    search = ["+denoiser.search={gain:{low:0.05,high:2}}", "tune.score=segsnr", "tune.limit=1"]
    assert "nothing to search" in cli("tune", "out", *denoiser, *search, *SMALL)[1]
    status, printed = cli("tune", "out", *denoiser, search[0].replace("gain", "gian"), *SMALL)
    assert (status, printed.count("unexpected keyword argument 'gian'")) == (2, 1)

    Path("mine/denoiser").mkdir(parents=True)
    content = {
        "defaults": ["function", "_self_"],
        "target": "scaling.scale",
        "options": {"gain": 1},
    }
    Path("mine/denoiser/scaled.yaml").write_text(yaml.safe_dump(content))
    words = ["--config-dir=mine", "denoiser=scaled", *search, "tune.trials=10", *SMALL]
    assert cli("tune", "out", *words)[0] == 0

    trials = pd.read_csv("out/trials.csv")
    tuned = yaml.safe_load(Path("out/denoiser/scaled_tuned.yaml").read_text())
    assert trials.gain[0] == 1
    assert tuned["options"]["gain"] == trials.gain[trials.segsnr.idxmax()] < 0.7
    heard = [int(line) for line in Path("heard.txt").read_text().split()]
    dev = len(manifest.split("dev")[0].audio.read(16000))
    assert heard[:-4] == [dev] * 20  # a row for each trial, and again to check for state
    assert dev not in heard[-4:]  # then the two test rows, twice
    assert set(bench.load("out/test").denoiser) == {"noisy", "scaled_tuned"}


def test_a_search_resumes_from_the_cache(cli):
    words = ["denoiser=logmmse", "tune.score=segsnr", "tune.limit=1", "tune.test=false", *SMALL]
    cli("tune", "short", *words, "tune.trials=3")
    status, printed = cli("tune", "long", *words, "tune.trials=4")
    assert status == 0
    assert printed.count("Scoring: ") == 1
    assert Path("long/trials.csv").read_text().startswith(Path("short/trials.csv").read_text())
    assert "no split" in cli("tune", "other", *words, "split=test")[1]


def test_a_search_after_an_edit_does_not_replay_the_old_trials(cli):
    words = ["denoiser=function", "denoiser.target=edited.scale", "tune.score=segsnr", *SMALL]
    words += ["+denoiser.search={gain:{low:0.5,high:1}}", "tune.trials=2", "tune.limit=1"]
    for folder, factor in ("before", 1), ("after", 3.0):
        Path("edited.py").write_text(f"def scale(x, rate, gain=1): return {factor} * gain * x")
        assert cli("tune", folder, *words, "tune.test=false")[0] == 0
    before, after = (pd.read_csv(f"{folder}/trials.csv").segsnr for folder in ("before", "after"))
    assert (after < before - 1).all()


def test_every_shipped_range_is_valid_holds_the_default_and_keeps_the_method():
    names = [path.stem for path in CONF.glob("denoiser/[a-z]*.yaml")]
    configs = [
        job.config["denoiser"] for job in jobs(Arguments.parse([f"denoiser={','.join(names)}"]))
    ]
    spaces = {c["name"]: (c, space_of(c, set())) for c in configs if c.get("search")}
    assert len(spaces) >= 12
    for config, space in spaces.values():
        for key, each in space.items():
            assert config[key] in each, (config["name"], key)
            for value in each.choices or (each.low, each.high):
                method = build(with_settings(config, {key: value}), "denoiser")
                if isinstance(method, Framing):
                    assert method.shift_ms <= method.window_ms / 2
    assert not {"beta_speech", "beta_noise"} & set(spaces["static_exemplar"][1])
    assert spaces["dynamic_exemplar"][1]["beta_speech"].low > 0
    assert max(spaces["dynamic_plca"][1]["n_bases"].choices) < 200


def test_pruning_spares_rows_and_only_a_whole_trial_wins(cli):
    words = ["denoiser=logmmse", "tune.score=segsnr", "tune.trials=6", "tune.test=false", *SMALL]
    words += ["snrs_db=[0,10]", "tune.limit=8"]
    assert (
        cli("tune", "pruned", *words)[0] == cli("tune", "all", *words, "tune.prune=false")[0] == 0
    )
    pruned, whole = (pd.read_csv(f"{folder}/trials.csv") for folder in ("pruned", "all"))
    was_pruned = pruned.pruned_after.notna()
    assert was_pruned.any() and whole.pruned_after.isna().all()
    assert pruned.segsnr[was_pruned].isna().all() and (pruned.difference[was_pruned] < 0).all()
    assert list(pruned.segsnr[~was_pruned]) == list(whole.segsnr[~was_pruned])
    assert pruned.segsnr.idxmax() == whole.segsnr.idxmax()


def test_a_setting_that_cannot_be_built_costs_no_trial(cli):
    words = ["denoiser=logmmse", "tune.score=segsnr", "tune.limit=1", "tune.test=false", *SMALL]
    words += ["denoiser.shift_ms=20", "tune.trials=6"]  # Too long for Hann windows of 20 ms.
    assert cli("tune", "out", *words)[0] == 0
    trials = pd.read_csv("out/trials.csv")
    assert list(trials.trial.dropna()) == [1, 2, 3, 4, 5, 6] and trials.segsnr.count() == 6
    assert set(trials.window_ms[trials.trial.isna()]) == {20}
    status, printed = cli("tune", "none", *words, "+denoiser.search={window_ms:{choices:[20]}}")
    assert (status, "no trial of logmmse succeeded" in printed) == (2, True)


def test_a_few_choices_are_each_tried_once(cli):
    Path("chosen.py").write_text("def scale(x, rate, gain=1): return gain * x")
    words = ["denoiser=function", "denoiser.target=chosen.scale", "tune.score=segsnr", *SMALL]
    words += ["+denoiser.search={gain:{choices:[0.5,0.7,1]}}", "tune.limit=1", "tune.test=false"]
    status, printed = cli("tune", "out", *words)
    assert (status, "ends early" in printed) == (0, True)
    assert sorted(pd.read_csv("out/trials.csv").gain) == [0.5, 0.7, 1]
    [tuned] = Path("out/denoiser").iterdir()
    assert "the best of 3 trials" in tuned.read_text()
