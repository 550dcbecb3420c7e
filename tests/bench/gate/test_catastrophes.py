"""Real runs of a denoiser that is broken in some way, against its own baseline."""

from pathlib import Path

import pytest

import bench

pytestmark = pytest.mark.slow

SMALL = ["snrs_db=[0,10]", "noise.types=[car]", "sample_rate=8000", "metrics=[segsnr,stoi]"]
MINE = ["denoiser=function", "denoiser.target=own.denoise", *SMALL]
BREAKABLE = """
import numpy as np

def denoise(noisy, rate, ruined=(), gain=1, delay_s=0):
    if len(noisy) in ruined:
        return np.random.default_rng(0).normal(0, noisy.std(), len(noisy))
    return gain * np.roll(noisy, round(delay_s * rate))
"""


@pytest.fixture
def compare(quick, plug_in):
    plug_in(BREAKABLE)

    def against_baseline(limit, *changes, options=()):
        if not Path("baseline").exists():
            assert quick(*MINE, limit, "out=first")[0] == quick("accept", "first", "baseline")[0]
        out = f"run{len(list(Path().glob('run*')))}"
        assert quick(*MINE, limit, *changes, f"out={out}")[0] == 0
        return quick("compare", "baseline", out, *options)

    return against_baseline


@pytest.mark.parametrize(("limit", "count"), [(12, 4), (2, 2)])
def test_utterances_that_become_white_noise_fail_and_are_named(compare, manifest, limit, count):
    tested = set(bench.run("denoiser=wiener", *SMALL, "snrs_db=[0]", f"limit={limit}").utterance)
    victims = [u for u in manifest.split("test") if u.name in tested][:count]
    lengths = [len(utterance.audio.read(8000)) for utterance in victims]
    status, printed = compare(f"limit={limit}", f"denoiser.options.ruined={lengths}")
    assert status == 1
    named = printed.rpartition(" ruins ")[2]
    assert {name for name in tested if name in named} == {u.name for u in victims}


@pytest.mark.parametrize(
    ("change", "named"), [("gain=0.1", "changed its level"), ("delay_s=0.04", "changed its delay")]
)
def test_a_quieter_or_later_output_fails(compare, change, named):
    status, printed = compare("limit=3", f"denoiser.options.{change}")
    assert (status, named in printed) == (1, True)


def test_a_floor_fails_a_run_that_equals_its_baseline(compare, quick):
    assert compare("limit=3", options=["floor.stoi=0.1"])[0] == 0
    status, printed = quick("compare", "baseline", "run0", "floor.stoi=0.99")
    assert (status, "misses the floor of 0.99 in stoi" in printed) == (1, True)


def test_a_system_that_fails_on_every_row_gives_exit_1(quick, plug_in, wav, pairs):
    plug_in("def denoise(noisy, rate): return open('chekpoint.pt')")
    status, printed = quick("denoiser=function,wiener", *MINE[1:], "limit=1", "out=run")
    assert (status, "chekpoint.pt" in printed) == (1, True)
    assert bench.load("run").query("system == 'wiener'").stoi.notna().all()
    wav("clean", pairs[0][0])
    wav("silent", 0 * pairs[0][0])
    assert quick("score", "clean.wav", "silent.wav")[0] == 1
