"""Seconds for each of a user's jobs, in a new process and inside a running Python.

    BENCH_TEST_DATA=DIR python tests/speed/commands.py

Each pass runs them in order, from an empty cache, on a few mixtures or on many.
"""

import io
import os
import shutil
import sys
import tempfile
import time
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from pkgutil import resolve_name

import pandas as pd
import soundfile
from harness import DATA, FSDD, timed

import bench
import recognizer as r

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
    recordings = ["corpus=kaldi", "corpus.root=kaldi", "denoiser=logmmse", "metrics=[wer]"]
    idle = ["recognizer=function", "recognizer.target=idle.hear", "denoiser.mix_back=0,0.3"]
    return {
        "`mix`": ["mix", "set", *data],
        "A run, with PESQ, SegSNR and STOI": [*run, quality, "out=run"],
        "The same, from the cache": [*run, quality, "out=again"],
        "Adding `accuracy`, with its training": [*run, "out=words"],
        "`recognizer.training=enhanced`": [*run, "recognizer.training=enhanced", "out=retrained"],
        "A Kaldi folder, with an idle recognizer": [*recordings, *idle, "out=asr"],
        "`tune`, 3 trials": ["tune", "tuned", *run, *trials],
        "`enhance`": ["enhance", "set/noisy", "enhanced", "denoiser=logmmse"],
        "`score`": ["score", "set/clean", "enhanced", "out=scored"],
        "`export`": ["export", "run", "exported"],
        "`report`": ["report", "words"],
        "`table`": ["table", "words", "out=table.tex"],
        "`figure`": ["figure", "words", "score=stoi", "out=figure.pdf"],
        "`compare`": ["compare", "run", "again"],
    }


def write_kaldi_folder():
    rows = list(pd.read_csv("set/mixtures.csv").itertuples())
    Path("kaldi").mkdir()
    Path("kaldi/wav.scp").write_text("".join(f"u{x.Index} set/{x.noisy}\n" for x in rows))
    Path("kaldi/text").write_text("".join(f"u{x.Index} {x.transcript}\n" for x in rows))
    Path("idle.py").write_text("def hear(audio, sample_rate):\n    return 'one'\n")


def evaluate_on_arrays():
    rows = pd.read_csv("set/mixtures.csv")
    clean, noisy = ([soundfile.read(f"set/{x}")[0] for x in rows[k]] for k in ("clean", "noisy"))
    systems, metrics = {"mine": lambda audio, rate: audio / 2}, ["pesq", "segsnr", "stoi"]
    started = time.perf_counter()
    with redirect_stderr(io.StringIO()):
        bench.evaluate(systems, noisy=noisy, clean=clean, sample_rate=8000, metrics=metrics).table()
    return time.perf_counter() - started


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
        times = {}
        for name, words in bench_commands(size).items():
            times[name] = call("bench", *words)
            if words[0] == "mix":
                write_kaldi_folder()
        times |= {name: call("recognizer", *words) for name, words in recognizer_commands().items()}
        if call is in_python:
            times["`bench.evaluate` on arrays"] = evaluate_on_arrays()
        sys.modules.pop("idle", None)
        return sum(soundfile.info(path).duration for path in Path("wav").iterdir()), times


if __name__ == "__main__":
    one_pass(SIZES["short"], in_python)  # makes the imports
    columns = {}
    for call in as_command, in_python:
        for size in SIZES.values():
            duration, times = one_pass(size, call)
            columns[f"{call.__name__}, {duration:.0f} s"] = times
    print(pd.DataFrame(columns).round(2).to_string())
