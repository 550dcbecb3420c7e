"""What users stored with a released version opens, reports, compares and runs.

Commit b18e36d wrote everything in released/. Never write it again.
"""

import json
import shutil
from pathlib import Path
from pkgutil import resolve_name

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import bench

RELEASED = Path(__file__).parent / "released"
DATA = ["limit=6", "snrs_db=[5]", "noise.types=[car]", "sample_rate=8000"]


@pytest.fixture(autouse=True)
def copies(cli):
    shutil.copytree(RELEASED, Path(), dirs_exist_ok=True)


@pytest.mark.parametrize("name", ["run", "score"])
def test_a_run_reports_the_numbers_that_it_did(cli, name):
    assert cli("report", name)[0] == 0
    for table in "summary.csv", "comparisons.csv":
        now, then = (pd.read_csv(folder / name / table) for folder in (Path(), RELEASED))
        assert_frame_equal(now[list(then)], then, rtol=1e-9)


def test_a_dashboard_over_runs_keeps_their_clips_and_notes(cli):
    assert cli("report", "run", "baseline", "score", "out=all")[0] == 0
    clips = {path.name for path in Path("run/clips").iterdir()} - {"clips.json"}
    assert {path.name for path in Path("all/clips").iterdir()} == clips
    assert "Word accuracy on clean speech is" in Path("all/index.html").read_text()


def test_a_new_run_has_the_baselines_scores(cli):
    sweep = ["denoiser=logmmse,oracle_mask", "denoiser.window_ms=32,64"]
    assert cli(*sweep, *DATA, "out=new")[0] == 0
    status, printed = cli("compare", "baseline", "new")
    assert (status, "No regression" in printed) == (0, True), printed
    then = bench.load("baseline").drop(columns="mixture")
    assert_frame_equal(bench.load("new")[list(then)], then, atol=2e-3)


def test_a_new_score_run_compares_with_an_old_one(cli):
    bench.mix("mixed", *DATA)
    bench.score("mixed/clean", "mixed/noisy", "out=new")
    assert len(bench.load("new")) == len(bench.load("score"))
    assert cli("compare", "score", "new")[0] == 0


def test_tuned_files_run():
    names = "denoiser=logmmse_tuned,oracle_mask_tuned"
    rows = bench.run("--config-dir=tuned", names, *DATA, "limit=1", "split=dev", "metrics=[segsnr]")
    best = pd.read_csv("tuned/trials.csv").groupby("denoiser").segsnr.max()
    assert list(rows.segsnr[1:]) == pytest.approx(list(best), abs=1e-3)


def test_every_class_that_a_stored_file_names_exists():
    def targets(tree):
        for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree):
            if key == "_target_":
                yield value
            elif isinstance(value, dict | list):
                yield from targets(value)

    names = {t for path in Path().glob("*/run.json") for t in targets(json.loads(path.read_text()))}
    assert "bench.systems.Unprocessed" in names
    assert all(callable(resolve_name(name)) for name in names)
