import sys
from pathlib import Path

import pytest

from bench import store
from tests.bench.report.made_up import made_up

SMALL = ["limit=4", "snrs_db=[0]", "noise.types=[car]", "metrics=[segsnr]", "workers=1"]
PLUG_IN = """
import numpy as np

def enhance(noisy, sample_rate):
    hiss = np.random.default_rng(0).normal(0, noisy.std(), len(noisy))
    return 0.5 * noisy + {hiss} * hiss
"""


def test_a_repeat_passes_a_worse_plug_in_fails_and_other_data_is_refused(
    cli, tmp_path, monkeypatch, request
):
    monkeypatch.setattr("bench.report.write", lambda *_, **__: None)  # Drawing takes seconds.
    request.addfinalizer(lambda: sys.modules.pop("gated", None))

    def run(out, hiss, *words):
        Path("gated.py").write_text(PLUG_IN.format(hiss=hiss))
        plug_in = ["denoiser=function", "denoiser.target=gated.enhance"]
        assert cli(*plug_in, *SMALL, f"out={out}", f"cache=cache-{out}", *words)[0] == 0
        return out

    assert cli("accept", run("first", 0), "baseline")[0] == 0
    assert str(tmp_path) not in Path("baseline/run.json").read_text()
    assert cli("compare", "baseline", run("repeat", 0))[0] == 0

    status, printed = cli("compare", "baseline", run("worse", 0.75))
    assert status == 1
    assert "Regression: function is worse in segsnr." in printed
    assert "**worse**" in Path("worse/regression.md").read_text()
    assert cli("compare", "baseline", "worse", "min_effect.segsnr=20")[0] == 0

    status, printed = cli("compare", "baseline", run("other", 0, "split=dev"), "markdown=pr/a.md")
    assert status == 2
    assert "split is test in the baseline and dev in the run" in printed
    assert "Not comparable" in Path("pr/a.md").read_text()


@pytest.fixture
def runs(cli):
    for name, gain in ("good", 0.4), ("bad", 0.1):
        store.save(made_up({"a": gain}), name)


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_accepting_replaces_the_baseline_and_keeps_the_users_files(cli, runs):
    assert cli("accept", "good", "kept/baseline")[0] == 0
    assert cli("compare", "kept/baseline", "bad")[0] == 1
    Path("kept/baseline/README.md").write_text("mine")
    assert cli("accept", "bad", "kept/baseline")[0] == 0
    assert cli("compare", "kept/baseline", "bad")[0] == 0
    names = {path.name for path in Path("kept").rglob("*")}
    assert names == {"baseline", "README.md", "run.json", "scores.csv"}


def test_an_interrupted_accept_leaves_the_old_baseline(cli, runs, monkeypatch):
    cli("accept", "good", "baseline")
    before, rename = files(), Path.rename

    def interrupted(path, target):
        if path.name == "new":
            raise KeyboardInterrupt
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", interrupted)
    assert cli("accept", "bad", "baseline")[0] == 130
    assert files() == before


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("accept good mine", "not written by"),
        ("accept good mine/run.json", "is a file"),
        ("accept good .", "has no run.json"),
        ("accept good good", "one folder"),
        ("accept baseline bad", "Name the run first"),
        ("compare good", "Usage"),
        ("compare good nowhere", "not a folder"),
        ("compare good bad min_effect.pesq=1", "Choose from: pesq_raw"),
        ("compare good bad min_effect.pesq_raw=0,05", "must be a number"),
        ("compare good bad min_effect.pesq_raw=-1", "0 or more"),
        ("compare good bad floor.pesq=2", "Choose from: pesq_raw"),
        ("compare good bad max_slowdown=0.2", "1 or more"),
        ("compare good bad resample=row", "utterance or speaker"),
        ("compare good bad markdwon=a.md", "Did you mean markdown"),
        ("compare good bad markdown=bad/scores.csv", "of its own"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(cli, runs, command, cause):
    cli("accept", "good", "baseline")
    Path("mine").mkdir()
    Path("mine/run.json").write_text("{}")
    before = files()
    status, printed = cli(*command.split())
    assert (status, files()) == (2, before)
    assert cause in printed
