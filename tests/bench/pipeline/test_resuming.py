"""Whatever happens to a run, its finished work is kept and its scores stay the same."""

import errno
import os
import signal
import subprocess
import sys
import time
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
import rich.progress
from pandas.testing import assert_frame_equal

import bench
from bench.cache import Cache
from bench.cache.sources import code_fingerprint, sources_of
from bench.config.arguments import Arguments
from bench.config.sweep import jobs
from bench.errors import BenchError, CacheError
from bench.pipeline.options import RunOptions
from bench.pipeline.plan import plan_run
from bench.pipeline.progress import Progress
from bench.pipeline.run import code_of
from bench.settings import from_config
from bench.systems import System

pytestmark = pytest.mark.slow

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
    path = next(iter(entries("cache", "scores")))
    path.write_bytes(path.read_bytes().replace(b'segsnr": ', b'segsnr":1'))
    more = bench.run(*small, "metrics=[segsnr,si_sdr]", "snrs_db=[0,10,20]")
    assert_frame_equal(more[more.snr_db < 20].drop(columns="si_sdr").reset_index(drop=True), first)
    assert len(entries("cache", "audio").items() - audio.items()) == 2  # for the new SNR alone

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


def test_a_recognizer_that_cannot_train_spares_the_rest(cli):
    recipes = ["recognizer.recipe.passes=[1,1,1,1]", "recognizer.recipe.word_states=4,200"]
    small = ["denoiser=ss", "limit=1", "snrs_db=[5]", "noise.types=[car]", "metrics=[accuracy]"]
    assert cli(*small, *recipes, "out=run")[0] == 1
    assert bench.load("run").words.notna().tolist() == [True, True, False, False]


@pytest.mark.parametrize("stop", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")])
def test_only_the_same_command_finishes_a_half_written_folder(cli, monkeypatch, stop):
    command = [*SWEEP, "limit=1", "noise.types=[car]", "out=run"]
    with monkeypatch.context() as patch:
        patch.setattr("bench.report.write", Mock(side_effect=stop))
        assert "same command resumes" in cli(*command)[1]
    assert "already holds a run" in cli(*command, "seed=1")[1]
    assert cli(*command)[0] == 0
    assert Path("run/index.html").exists()
    assert "already holds a run" in cli(*command)[1]


def test_a_full_disk_names_the_cache_and_leaves_no_half_entry(tmp_path, monkeypatch):
    cache = Cache(tmp_path)
    cache.keep_values("scores", "row", {"a": 1})
    monkeypatch.setattr(
        Path, "write_bytes", lambda _, data: os.write(os.open("/dev/full", 1), data)
    )
    with pytest.raises(CacheError, match="No space left"):
        cache.keep_values("scores", "row", {"a": 2})
    assert cache.values("scores", "row") == {"a": 1}


def test_the_cache_stores_no_code(tmp_path):
    with pytest.raises(ValueError, match="allow_pickle"):
        Cache(tmp_path).keep_array("models", "key", np.array([print]))


def test_a_learner_cannot_hide_what_it_depends_on(tmp_path):
    for learner in (lambda: np.ones(1), np.random.default_rng(0).random):
        with pytest.raises(BenchError, match="module-level"):
            Cache(tmp_path).once(learner)


def test_the_bar_counts_every_model_and_row_and_ends_full(tmp_path, monkeypatch):
    bar, ended = rich.progress.Progress(disable=True), []

    def reset(task, reset=bar.reset, **stage):
        ended.append((bar.tasks[0].completed, bar.tasks[0].total))
        reset(task, **stage)

    monkeypatch.setattr(bar, "reset", reset)
    monkeypatch.setattr("bench.pipeline.progress.showing", lambda: nullcontext(Progress(bar)))
    sweep = ["denoiser=ond", "denoiser.alpha_h=0,1", "denoiser.training_frames=200"]
    rows = bench.run(
        *sweep, "limit=1", "noise.types=[car]", "metrics=[segsnr]", f"cache={tmp_path}"
    )
    training, scoring = [*ended[1:], (bar.tasks[0].completed, bar.tasks[0].total)][-2:]
    assert training == (2, 2)
    # The noisy input's six rows may be scored while the first model trains.
    assert len(rows) - 6 <= scoring[0] == scoring[1] <= len(rows)


def test_code_that_is_named_and_missing_is_an_error_and_never_an_empty_key():
    assert code_fingerprint("bench.corpus.strings") != code_fingerprint("bench.corpus")
    assert code_fingerprint("bench.corpus.folder.Folder") == code_fingerprint("bench.corpus.folder")
    for gone in "bench.work", "bench.corpus.gone", "no_such.module":
        with pytest.raises(BenchError, match=f"cannot load {gone}"):
            code_fingerprint(gone)


def test_the_key_of_a_row_covers_all_the_code_that_makes_it():
    [job] = jobs(Arguments.parse(["denoiser=ss", "limit=1", "snrs_db=[0]", "noise.types=[car]"]))
    covered = sources_of(code_of(plan_run([job], from_config(RunOptions, job.config)).rows))
    needed = [
        "corpus.mixing",
        "corpus.strings",
        "systems.checks",
        "metrics.pesq",
        "recognizers.hmm",
    ]
    assert {f"bench.{name}" for name in needed} | {"denoisers.subtraction"} <= set(covered)
    assert not any(name.startswith(("bench.report", "bench.cli")) for name in covered)


def test_code_that_a_setting_names_joins_the_key_however_it_is_defined():
    config = {"_target_": "denoisers.subtraction.SpectralSubtraction", "vad": "denoisers.kl.STEPS"}
    assert "denoisers.kl.STEPS" in System("ss", config).code
    assert code_fingerprint("denoisers.kl.STEPS") == code_fingerprint("denoisers.kl")


def write_twice(folder, text):
    folder.mkdir()
    (folder / "model").write_text(2 * text)


def test_a_models_folder_is_written_once_and_again_if_it_is_cut_short(tmp_path):
    file = Cache(tmp_path).folder_once(write_twice, "ab") / "model"
    file.write_text("same")
    assert (Cache(tmp_path).folder_once(write_twice, "ab") / "model").read_text() == "same"
    file.write_text("a")
    assert (Cache(tmp_path).folder_once(write_twice, "ab") / "model").read_text() == "abab"
