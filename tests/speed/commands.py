"""Wall time and real-time factor of every command, in a new process and inside a running Python.

    BENCH_TEST_DATA=DIR python tests/speed/commands.py

A factor is the duration of the test mixtures over the time. Each pass starts from an empty cache.
"""

import io
import os
import shutil
import tempfile
import time
from collections import defaultdict
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from pkgutil import resolve_name

import pandas as pd
import soundfile
from harness import DATA, FSDD, timed

import recognizer as r
from bench.cli import VERBS

SIZES = {
    "short": ["limit=2", "snrs_db=[5]"],
    "long": ["limit=20", "snrs_db=[0,5,10,15,20]"],
}


def as_command(package, *words):
    return timed("-m", package, *words)[0]


def in_python(package, *words):
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        started = time.perf_counter()
        assert resolve_name(f"{package}.cli:main")(list(words)) == 0, words
        return time.perf_counter() - started


def bench_commands(size):
    data, quality = [*FSDD, *size], "metrics=[pesq,segsnr,stoi]"
    run = ["denoiser=logmmse", *data]
    trials = ["tune.trials=3", "tune.test=false", f"tune.{size[0]}"]
    return {
        "`mix`": ["mix", "set", *data],
        "A run, with PESQ, SegSNR and STOI": [*run, quality, "out=run"],
        "The same, from the cache": [*run, quality, "out=again"],
        "Adding `accuracy`, with its training": [*run, "out=words"],
        "`experiment=nmf_fig4`": ["experiment=nmf_fig4", *data, "out=experiment"],
        "`tune`, 3 trials": ["tune", "tuned", *run, *trials],
        "`enhance`": ["enhance", "set/noisy", "enhanced", "denoiser=logmmse"],
        "`score`": ["score", "set/clean", "enhanced", "out=scored"],
        "`report`": ["report", "words"],
        "`papers`": ["papers", "experiment", "out=papers"],
        "`accept`": ["accept", "run", "baseline"],
        "`compare`": ["compare", "baseline", "again"],
        "`cache`": ["cache"],
        "`list`": ["list"],
    }


def recognizer_commands():
    """Writes the mixtures as the recognizer takes them, and returns its commands on them."""
    Path("wav").mkdir()
    Path("mfc").mkdir()
    shutil.copy(DATA / "htk/digits/hcopy.conf", "conf")
    labels = {}
    for row in pd.read_csv("set/mixtures.csv").itertuples():
        audio, rate = soundfile.read(f"set/{row.noisy}")
        soundfile.write(f"wav/{row.Index}.wav", audio / (2 * abs(audio).max()), rate)
        labels[str(row.Index)] = [r.Label(word) for word in row.transcript.split()]
    r.write_mlf("said.mlf", labels)
    Path("list").write_text("".join(f"wav/{name}.wav mfc/{name}.mfc\n" for name in labels))
    lines = [
        "features -C conf -S list",
        "train -C conf --audio wav --labels said.mlf --out models",
        "decode -C conf --model models --audio wav --out heard.mlf",
        "score said.mlf heard.mlf",
    ]
    return {f"`recognizer {line.split()[0]}`": line.split() for line in lines}


def one_pass(size, call):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["BENCH_CACHE"] = f"{folder}/cache"
        times = {name: call("bench", *words) for name, words in bench_commands(size).items()}
        times |= {name: call("recognizer", *words) for name, words in recognizer_commands().items()}
        return sum(soundfile.info(path).duration for path in Path("wav").iterdir()), times


if __name__ == "__main__":
    assert set(VERBS) <= {words[0] for words in bench_commands(SIZES["short"]).values()}
    one_pass(SIZES["short"], in_python)  # makes the imports
    header, rows = [], defaultdict(list)
    for call in as_command, in_python:
        for size in SIZES.values():
            duration, times = one_pass(size, call)
            header.append(f"{call.__name__}, {duration:.0f} s")
            for name, seconds in times.items():
                rows[name].append(f"{seconds:.2f} s, {duration / seconds:.0f}x")
    for name, cells in [("", header), *rows.items()]:
        print(f"| {name} | {' | '.join(cells)} |")
