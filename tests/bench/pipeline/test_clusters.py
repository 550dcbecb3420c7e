"""Dask and submitit on this machine, in place of a cluster."""

import threading
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from pandas.testing import assert_frame_equal

import bench
from bench.errors import BenchError

pytestmark = pytest.mark.slow

SWEEP = ["denoiser=ss", "denoiser.floor=0.01,0.1", "metrics=[segsnr]", "limit=3", "snrs_db=[0,10]"]
SMALL = ["limit=2", "snrs_db=[0]", "noise.types=[car]", "metrics=[segsnr]", "sample_rate=8000"]
MINE = ["denoiser=function", "denoiser.target=own.denoise", *SMALL]
LAUNCHER = ["hydra/launcher=submitit_local", "shards=2", "workers=1", "cache=cache"]


@pytest.fixture
def cluster():
    distributed = pytest.importorskip("distributed")
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=1, **options) as started:
        yield started


@pytest.fixture
def submitit():
    pytest.importorskip("hydra_plugins.hydra_submitit_launcher")


def test_dask_workers_give_the_same_table_and_see_new_weights(cluster, plug_in, tmp_path):
    weights, where = tmp_path / "weights.txt", [f"dask={cluster.scheduler_address}", "cache=cache"]
    assert_frame_equal(bench.run(*SWEEP, *where), bench.run(*SWEEP))
    assert any(cluster.scheduler.transition_log)
    weights.write_text("1")
    plug_in(f"GAIN = float(open({str(weights)!r}).read())\ndef denoise(x, rate): return GAIN * x")
    for gain_db in 0, 20:
        weights.write_text(str(10 ** (gain_db / 20)))
        level_db = bench.run(*MINE, *where, "limit=1").level_db
        assert np.diff(level_db) == pytest.approx(gain_db, abs=1e-3)


def test_a_dask_worker_that_joins_late_is_counted_and_checked(cluster, plug_in, tmp_path):
    """It finds other code than the run began with, and only a worker that is given work can."""
    started = tmp_path / "started"
    code = (
        f"import time\ndef denoise(x, rate):\n open({str(started)!r}, 'w'); time.sleep(1); return x"
    )
    plug_in(code)

    def join_after_an_edit():
        while not started.exists():
            time.sleep(0.05)
        (tmp_path / "own.py").write_text(f"{code} / 2")
        cluster.scale(2)

    threading.Thread(target=join_after_an_edit, daemon=True).start()
    words = [*MINE, "limit=12", "snrs_db=[0,5,10]", f"dask={cluster.scheduler_address}"]
    with pytest.raises(BenchError, match="other code or library versions"):
        bench.run(*words)


def test_submitit_jobs_give_the_same_table_and_the_host_never_denoises(submitit, quick, plug_in):
    plug_in(
        "import os\n"
        "def denoise(x, rate):\n"
        "    in_job = 'SUBMITIT_EXECUTOR' in os.environ\n"
        f"    open({str(Path('callers').absolute())!r}, 'a').write('job ' if in_job else 'host ')\n"
        "    return x * (1 + 1e-7 * in_job)\n"
    )
    words = ["denoiser=function,ss", *MINE[1:], "cache_audio_gb=0"]
    assert quick(*words, *LAUNCHER, "out=run")[0] == 0
    assert set(Path("callers").read_text().split()) == {"job"}
    assert len(list(Path("cache").rglob("*_result.pkl"))) == 2
    assert "timeout_min: 1440" in next(Path("cache").rglob("multirun.yaml")).read_text()
    # The function rounds otherwise in a job, and so its output has another hash.
    tables = (rows.drop(columns="output") for rows in (bench.load("run"), bench.run(*words)))
    assert_frame_equal(*tables, atol=1e-4)


def test_a_failed_job_ends_the_others(submitit, quick, plug_in):
    plug_in(
        "import os, time\n"
        "def denoise(x, rate):\n"
        "    try:\n"
        f"        os.mkdir({str(Path('first').absolute())!r})\n"
        "    except FileExistsError:\n"
        "        raise OSError(28, 'No space left on device')\n"
        f"    open({str(Path('pid').absolute())!r}, 'w').write(str(os.getpid()))\n"
        "    time.sleep(60)\n"
        f"    os.mkdir({str(Path('went_on').absolute())!r})\n"
    )
    status, printed = quick(*MINE, *LAUNCHER)
    assert (status, "No space left" in printed) == (2, True)
    for _ in range(100):
        if not psutil.pid_exists(int(Path("pid").read_text())):
            break
        time.sleep(0.1)
    else:
        pytest.fail("the other job is still denoising")
    assert not Path("went_on").exists()
