"""Whatever happens to a run, its finished work is kept and its scores stay the same."""

import os
import signal
import subprocess
import sys
import time
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest
import rich.progress
from pandas.testing import assert_frame_equal

import bench
from bench.cache import Cache, CacheError
from bench.errors import BenchError
from bench.metrics import Metric, Score
from bench.progress import Progress

SWEEP = ["denoiser=ss", "denoiser.floor=0.01,0.1", "metrics=[segsnr]", "limit=6", "snrs_db=[0,10]"]


def entries(cache, kind):
    return {path: path.stat().st_mtime_ns for path in Path(cache).glob(f"*/{kind}/*/*")}


@pytest.fixture(scope="module")
def unbroken():
    return bench.run(*SWEEP)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_sweep_goes_on_and_gives_the_same_scores(unbroken, tmp_path, how):
    command = [sys.executable, "-m", "bench", *SWEEP, f"cache={tmp_path}", f"out={tmp_path}/run"]
    process = subprocess.Popen([*command, "workers=1"], stderr=subprocess.PIPE, text=True)
    while len(list(tmp_path.glob("*/scores/*/*"))) < 40 and process.poll() is None:
        time.sleep(0.01)
    process.send_signal(how)
    said = process.communicate(timeout=30)[1]  # which ends only when no worker is left
    assert how == signal.SIGKILL or ("same command resumes" in said and "Traceback" not in said)
    finished = entries(tmp_path, "scores")
    assert 40 <= len(finished) < len(unbroken)
    assert_frame_equal(bench.run(*SWEEP, f"cache={tmp_path}", "workers=1"), unbroken)
    assert finished.items() <= entries(tmp_path, "scores").items()


def test_only_what_is_new_or_damaged_is_computed(cli):
    small = [*SWEEP, "limit=1", "noise.types=[car]", "cache=cache", "workers=1"]
    first, audio = bench.run(*small), entries("cache", "audio")
    for path in list(entries("cache", "scores"))[:1]:
        path.write_bytes(path.read_bytes().replace(b'segsnr": ', b'segsnr":1'))
    more = bench.run(*small, "metrics=[segsnr,si_sdr]", "snrs_db=[0,10,20]")
    assert_frame_equal(more[more.snr_db < 20].drop(columns="si_sdr").reset_index(drop=True), first)
    assert len(entries("cache", "audio").items() - audio.items()) == 2 + 1

    scores = entries("cache", "scores")
    assert_frame_equal(bench.run(*small), first)
    assert entries("cache", "scores") == scores
    Path("cache/notes.txt").write_text("not ours")
    assert "Cleared" in cli("cache", "clear", "cache=cache")[1]
    assert os.listdir("cache") == ["notes.txt"]  # noqa: PTH208


def test_a_setting_that_cannot_train_spares_the_rest(cli):
    sweep = ["denoiser=static_exemplar", "denoiser.n_bases=10,5000", "metrics=[segsnr]", "limit=1"]
    status, printed = cli(*sweep, "snrs_db=[0]", "noise.types=[car]", "out=run", "workers=1")
    assert status == 1
    assert "5000 exemplars" in printed
    assert bench.load("run").segsnr.notna().tolist() == [True, True, False]


def test_a_full_disk_names_the_cache_and_leaves_no_half_entry(tmp_path, monkeypatch):
    cache = Cache(tmp_path)
    cache.keep_scores("row", {"a": 1})
    monkeypatch.setattr(
        Path, "write_bytes", lambda _, data: os.write(os.open("/dev/full", 1), data)
    )
    with pytest.raises(CacheError, match="No space left"):
        cache.keep_scores("row", {"a": 2})
    assert cache.scores("row") == {"a": 1}


def test_the_cache_stores_no_code(tmp_path):
    with pytest.raises(ValueError, match="allow_pickle"):
        Cache(tmp_path).keep_array("models", "key", np.array([print]))


def test_a_learner_cannot_hide_what_it_depends_on(tmp_path):
    for learner in (lambda: np.ones(1), np.random.default_rng(0).random):
        with pytest.raises(BenchError, match="module-level"):
            Cache(tmp_path).once(learner)


def test_a_users_metric_is_renewed_by_its_weights(tmp_path, monkeypatch):
    weights = tmp_path / "weights.txt"
    code = f"import numpy\ndef score(*_): return float(numpy.loadtxt({str(weights)!r}))"
    (tmp_path / "learned_metric.py").write_text(code)
    monkeypatch.syspath_prepend(tmp_path)
    digests = []
    for value in "121":
        weights.write_text(value)
        digests.append(Metric("mos", "learned_metric.score", {"mos": Score("MOS")}).digest)
    assert digests[0] == digests[2] != digests[1]


def test_dask_workers_give_the_same_table(unbroken, tmp_path):
    distributed = pytest.importorskip("distributed")
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:
        rows = bench.run(*SWEEP, f"cache={tmp_path}", f"dask={cluster.scheduler_address}")
        assert any(cluster.scheduler.transition_log)
    assert_frame_equal(rows, unbroken)


def test_submitit_jobs_give_the_same_table(unbroken, cli):
    pytest.importorskip("hydra_plugins.hydra_submitit_launcher")
    launcher = ["hydra/launcher=submitit_local", "shards=2", "workers=1"]
    assert cli(*SWEEP, *launcher, "cache=cache", "out=run")[0] == 0
    assert len(list(Path("cache").rglob("*_result.pkl"))) == 2
    assert_frame_equal(bench.load("run"), unbroken)


def test_the_bar_counts_every_model_and_row_and_ends_full(tmp_path, monkeypatch):
    bar = rich.progress.Progress(disable=True)
    monkeypatch.setattr("bench.progress.showing", lambda: nullcontext(Progress(bar)))
    sweep = ["denoiser=ond", "denoiser.alpha_h=0,1", "denoiser.training_frames=200"]
    rows = bench.run(
        *sweep, "limit=1", "noise.types=[car]", "metrics=[segsnr]", f"cache={tmp_path}"
    )
    assert bar.tasks[0].completed == bar.tasks[0].total == len(rows) + 2
