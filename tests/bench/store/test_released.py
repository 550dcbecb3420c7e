"""What users stored with a released version opens, reports, compares and runs.

Commit b18e36d wrote everything in released/. Never write it again.
"""

import json
import shutil
from pathlib import Path
from pkgutil import resolve_name

import pandas as pd
import pytest
import yaml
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


def test_a_baseline_still_judges_and_names_audio_that_is_no_longer_its_own(cli):
    """The embedded corpus has other strings now."""
    for name in "baseline", "run", "score":
        status, printed = cli("compare", name, name)
        assert (status, "No regression" in printed) == (0, True), printed
    sweep = ["denoiser=logmmse,oracle_mask", "denoiser.window_ms=32,64"]
    assert cli(*sweep, *DATA, "limit=2", "out=new")[0] == 0
    status, printed = cli("compare", "baseline", "new")
    assert (status, "other audio" in printed) == (2, True), printed


def test_tuned_files_run_with_their_settings():
    names = "denoiser=logmmse_tuned,oracle_mask_tuned"
    small = [*DATA, "limit=1", "metrics=[segsnr]"]
    rows = bench.run("--config-dir=tuned", names, *small)
    stored = yaml.safe_load(Path("tuned/denoiser/logmmse_tuned.yaml").read_text())
    keys = [f"denoiser.{k}={v}" for k, v in stored.items() if k not in ("about", "_target_")]
    assert rows.segsnr[1] == bench.run("denoiser=logmmse", *keys, *small).segsnr[1]
    assert rows.segsnr[2] > rows.segsnr[1]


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


def test_a_tuned_file_of_the_first_best_runs_as_todays_and_says_so(quick):
    Path("tuned/denoiser/best_tuned.yaml").write_text(
        "about: 'best, the best of 3 trials'\n_target_: denoisers.best.Best\nwindow_ms: 32\n"
        "shift_ms: 16\ntaper: hann\nwidth: 96\ntraining_steps: 750\nblend: 0.2\n"
    )
    small = [*DATA, "limit=1", "metrics=[segsnr]", "workers=1", "out=new"]
    status, printed = quick("--config-dir=tuned", "denoiser=best_tuned,best", *small)
    assert (status, "best_tuned was tuned for an earlier `best`" in printed) == (0, True), printed
    _, migrated, todays = bench.load("new").segsnr
    assert migrated == todays
