"""Code that is not ours may read anything and keep state. No score may be stale or order-bound."""

import shlex
import sys
from pathlib import Path

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import bench
from bench.corpus.noise import Generated
from bench.errors import BenchError

pytestmark = pytest.mark.slow

SMALL = ["limit=2", "snrs_db=[0,20]", "noise.types=[car]", "sample_rate=8000", "metrics=[segsnr]"]
SMALL += ["workers=1"]
MINE = ["denoiser=function", "denoiser.target=own.denoise", *SMALL]
READS_A_FILE = """
import os, pathlib
from bench.recognizers import Recognizer

def setting():
    return float(pathlib.Path("setting.txt").read_text())

def is_quiet(audio):
    return audio[:1000].std() < 0.25 * audio.std()

def denoise(noisy, rate):
    with open("calls.txt", "a") as log:
        log.write("x")
    if os.path.exists("stop.txt") and os.path.getsize("calls.txt") > 8:
        os.remove("stop.txt")
        raise OSError(28, "No space left on device")
    return noisy * (setting() if is_quiet(noisy) else 1)

def detect(audio, rate):
    from denoisers.vad import adaptive
    return adaptive(audio, rate) | (setting() != 1 and is_quiet(audio))

def metric(reference, estimate, rate):
    return setting() if is_quiet(estimate) and len(estimate) != 48000 else 0.0

class Hear(Recognizer):
    def fit(self, training, cache):
        return lambda audio: ["one"] * int(setting())
"""
SCRIPT = """
import sys, numpy, soundfile
x, rate = soundfile.read(sys.argv[1])
gain = float(open("setting.txt").read()) if x[:1000].std() < 0.25 * x.std() else 1
soundfile.write(sys.argv[2], gain * x, rate, "FLOAT")
"""
WAYS = {
    "function": MINE,
    "command": [
        "denoiser=command",
        f"denoiser.command={shlex.quote(sys.executable)} script.py {{input}} {{output}}",
        *SMALL,
        "limit=1",
    ],
    "detector": ["denoiser=ss", "denoiser.vad=own.detect", *SMALL],
    "metric": ["--config-dir=conf", "denoiser=wiener", *SMALL, "metrics=[mine]"],
    "recognizer": [
        *("--config-dir=conf", "denoiser=wiener", "recognizer=mine"),
        *(*SMALL, "metrics=[accuracy]"),
    ],
}


@pytest.fixture
def setting(plug_in):
    plug_in(READS_A_FILE)
    Path("script.py").write_text(SCRIPT)
    for group, text in {
        "metric": "_target_: own.metric\nscores: {mine: {label: Mine}}",
        "recognizer": "_target_: own.Hear",
    }.items():
        Path("conf", group).mkdir(parents=True)
        Path("conf", group, "mine.yaml").write_text(text)
    Path("setting.txt").write_text("1")
    return Path("setting.txt").write_text


def calls():
    count = len(Path("calls.txt").read_text()) if Path("calls.txt").exists() else 0
    Path("calls.txt").write_text("")
    return count


@pytest.mark.parametrize("way", WAYS)
def test_an_edit_that_touches_only_some_rows_is_seen(setting, way):
    before = bench.run(*WAYS[way], "cache=warm")
    setting("3")
    after = bench.run(*WAYS[way], "cache=warm")
    assert not after.equals(before)
    assert_frame_equal(after, bench.run(*WAYS[way], "cache=cold"))


def test_a_repeat_denoises_again_and_scores_nothing_unless_a_version_is_pinned(setting, quick):
    assert "0 of 8 rows came from the cache" in quick(*MINE, "cache=c")[1]
    assert "4 of 8 rows came from the cache. For 4 more" in quick(*MINE, "cache=c")[1]
    assert not list(Path("c").glob("*/unfinished/*/*"))
    for version, is_called in ("a", True), ("a", False), ("b", True):
        calls()
        bench.run(*MINE, "cache=c", f"denoiser.cache_version={version}")
        assert bool(calls()) == is_called


@pytest.mark.parametrize("edited", [False, True])
def test_an_interrupted_run_resumes_unless_its_files_were_edited(setting, edited):
    words = [*MINE, "limit=8"]
    Path("stop.txt").touch()
    with pytest.raises(OSError, match="No space"):
        bench.run(*words, "cache=c")
    setting("3" if edited else "1")
    calls()
    resumed, made = bench.run(*words, "cache=c"), calls()
    assert_frame_equal(resumed, bench.run(*words, "cache=cold"))
    assert (made < calls()) != edited


STATEFUL = {
    "a running estimate": """
        state.append(noisy.std())
        return noisy * np.mean(state[-3:]) / state[-1]""",
    "the first call's noise": """
        state.append(noisy[:1000].std())
        return np.sign(noisy) * np.maximum(abs(noisy) - state[0], 1e-4)""",
    "one generator for all": """
        return noisy + rng.normal(0, 0.01, len(noisy))""",
}
PREAMBLE = """
import numpy as np
state, rng = [], np.random.default_rng(0)
def denoise(noisy, rate):"""


@pytest.mark.parametrize("kind", STATEFUL)
def test_a_denoiser_that_keeps_state_gets_no_score(quick, plug_in, kind):
    plug_in(PREAMBLE + STATEFUL[kind])
    status, printed = quick(*MINE, "out=run")
    assert (status, "depends on earlier calls" in printed) == (1, True)
    assert bench.load("run").query("system == 'function'").segsnr.isna().all()


def test_a_pinned_version_does_not_hide_state(quick, plug_in):
    plug_in(PREAMBLE + STATEFUL["a running estimate"])
    assert [quick(*MINE, "denoiser.cache_version=1")[0] for _ in range(2)] == [1, 1]


def test_a_live_function_that_keeps_state_is_refused(pairs):
    names = {}
    exec(PREAMBLE + STATEFUL["a running estimate"], names)
    clean, noisy = zip(*pairs[:4], strict=True)
    noisy = [x * (1 + i) for i, x in enumerate(noisy)]
    with pytest.raises(BenchError, match="depends on earlier calls"):
        bench.evaluate({"mine": names["denoise"]}, noisy=noisy, clean=clean, sample_rate=8000)


@pytest.mark.parametrize(
    ("generator", "level", "is_noted"),
    [
        ("np.random", 0.01, False),
        ("np.random.default_rng()", 1e-7, False),
        ("np.random.default_rng()", 0.01, True),
    ],
)
def test_chance_and_rounding_are_not_taken_for_state(quick, plug_in, generator, level, is_noted):
    plug_in(f"{PREAMBLE} return noisy + {generator}.normal(0, {level}, len(noisy))")
    status, printed = quick(*MINE)
    assert (status, "one draw" in printed) == (0, is_noted)


def test_no_metric_can_change_what_the_next_one_hears(quick, plug_in, wav, pairs):
    plug_in("def wipe(reference, estimate, rate):\n    estimate[:] = reference\n    return 1.0")
    Path("conf/metric").mkdir(parents=True)
    Path("conf/metric/wipe.yaml").write_text("_target_: own.wipe\nscores: {wipe: {label: Wipe}}")
    clean, noisy = pairs[0]
    wav("clean", clean)
    wav("noisy", noisy)
    quick(
        "score", "clean.wav", "noisy.wav", "--config-dir=conf", "metrics=[wipe,si_sdr]", "out=run"
    )
    snr_db = 10 * np.log10(np.sum(clean**2) / np.sum((noisy - clean) ** 2))
    assert bench.load("run").si_sdr[0] == pytest.approx(snr_db, abs=0.2)


def test_a_passing_fault_in_the_repeat_is_not_taken_for_state(plug_in):
    plug_in(
        "import os\n"
        "def denoise(noisy, rate):\n"
        "    open('calls.txt', 'a').write('x')\n"
        "    assert os.path.getsize('calls.txt') != 5, 'out of memory'\n"
        "    return noisy\n"
    )
    assert set(bench.run(*MINE).failure) == {""}


def test_workers_are_given_the_synthetic_noises_and_do_not_make_them_again(plug_in):
    Generated("city").read(8000)  # The run itself needs only car noise.
    plug_in(
        "from bench.corpus.noise import generated\n"
        "def denoise(x, rate): return x if 'city' in generated else x / 10"
    )
    level_db = bench.run(*MINE).groupby("system").level_db.mean()
    assert level_db["noisy"] == pytest.approx(level_db.drop("noisy").item())
