"""`race=` against the whole sweep, on grids of 36 settings and on test data.

    BENCH_TEST_DATA=DIR python tests/speed/race.py [GRID ...]

Both are timed from an empty cache, training included. The race is then run from the whole sweep's
cache in 20 orders, so that each winner can be held against the one true best.
"""

import json
import os
import sys
import tempfile
from pathlib import Path
from statistics import median
from unittest.mock import patch

from harness import DATA, FSDD, timed

import bench
from bench.api.sweeps import run_sweep
from bench.config.arguments import Arguments
from bench.search.rounds import rounds

SCORE, LEAST_EFFECT = "pesq_raw", 0.02
GRIDS = {
    "ond": [
        *("denoiser=ond", "denoiser.n_bases=20,50,80", "denoiser.alpha_h=0,0.5,1,2"),
        *("denoiser.omega=1,1.5,2", "denoiser.shift_ms=5", *FSDD, "limit=24", "snrs_db=[0,5,15]"),
    ],
    "ss": [
        *("denoiser=ss", "denoiser.window_ms=20,32,64", "denoiser.oversubtraction=1,2,4,6"),
        *("denoiser.floor=0.005,0.02,0.1", "corpus=noizeus", f"corpus.root={DATA}/noizeus"),
    ],
}


def in_one_order(words, seed):
    """The race's winner, and how many rows it scored."""
    with patch("bench.search.race.rounds", lambda rows, _: rounds(rows, seed)):
        results = run_sweep(Arguments.parse([*words, f"race={SCORE}", "cache=whole"]))
    winner = results.rows.groupby("system")[SCORE].mean().drop("noisy").idxmax()
    return winner, len(results.rows) + results.dropped.after_mixtures.sum()


def compare(name, words):
    words = [*words, "metrics=[pesq,segsnr,stoi]"]
    whole_s, _ = timed("-m", "bench", *words, "cache=whole", f"out={name}")
    race_s, _ = timed("-m", "bench", *words, f"race={SCORE}", f"cache={name}_cache", "out=raced")
    Path("raced").rename(f"{name}_raced")
    rows = bench.load(name)
    means = rows.groupby("system")[SCORE].mean().drop("noisy")
    winners, counts = zip(*(in_one_order(words, seed) for seed in range(20)), strict=True)
    behind = [means.max() - means[winner] for winner in winners]
    found = {
        "rows": len(rows),
        "whole_s": whole_s,
        "race_s": race_s,
        "times_faster": whole_s / race_s,
        "times_fewer_rows, the timed race": len(rows) / counts[0],
        "times_fewer_rows, median": len(rows) / median(counts),
        "times_fewer_rows, least": len(rows) / max(counts),
        "winners_within_the_least_effect": sum(int(x <= LEAST_EFFECT) for x in behind),
        "farthest_behind": max(behind),
    }
    print(name, json.dumps(found, indent=1), flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in sys.argv[1:] or GRIDS:
            compare(name, GRIDS[name])
