"""Whole commands, by wall time: against the peer script, over workers, repeated, and at scale.

BENCH_TEST_DATA=DIR python tests/speed/harness.py [sweep] [peer] [overhead] [scale]
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

import bench
from bench.audio import Clip, audio_files, write_float
from bench.corpus.fsdd import Fsdd
from bench.corpus.noise import Folder

DATA = Path(os.environ["BENCH_TEST_DATA"]).resolve()
FSDD = [
    "corpus=fsdd",
    f"corpus.root={DATA}/fsdd",
    "noise=folder",
    f"noise.root={DATA}/noise/aurora",
]
MIXTURES = [*FSDD, "limit=20", "snrs_db=[0,5,10,15,20]"]
SWEEP = ["denoiser=ond", "denoiser.alpha_h=0,0.3,0.6,0.9,1.2", "metrics=[pesq,segsnr,stoi]"]


def timed(*words, memory=False):
    """Wall seconds of a Python command, and the peak of its processes' summed memory in MB.

    Watching the memory takes 5% of a core, so it is done only on request.
    """
    output, started, peak = subprocess.DEVNULL, time.monotonic(), 0
    process = psutil.Popen([sys.executable, *map(str, words)], stdout=output, stderr=output)
    while True:
        try:
            assert process.wait(0.25 if memory else None) == 0, words
            return time.monotonic() - started, peak / 1e6
        except psutil.TimeoutExpired:
            try:
                peak = max(
                    peak, sum(p.memory_info().rss for p in [process, *process.children(True)])
                )
            except psutil.NoSuchProcess:
                continue


def fresh(*words, memory=True):
    places = f"cache={uuid.uuid4()}", f"out={uuid.uuid4()}"
    return timed("-m", "bench", *words, *places, memory=memory)


def in_turns(commands, turns_s):
    """Wall seconds of Python commands that take turns, each having the machine to itself.

    A shared machine's speed drifts by a third within minutes. This way, it drifts alike for all.
    """
    processes, seconds = {}, [0.0] * len(commands)
    try:
        while not processes or any(each.returncode is None for each in processes.values()):
            for place, (words, turn_s) in enumerate(zip(commands, turns_s, strict=True)):
                started = time.monotonic()
                if place not in processes:
                    command = [sys.executable, *map(str, words)]
                    processes[place] = subprocess.Popen(command, process_group=0)
                elif processes[place].returncode is None:
                    os.killpg(processes[place].pid, signal.SIGCONT)
                try:
                    assert processes[place].wait(turn_s) == 0, words
                except subprocess.TimeoutExpired:
                    os.killpg(processes[place].pid, signal.SIGSTOP)
                seconds[place] += time.monotonic() - started
    finally:
        for process in processes.values():
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    return seconds


def sweep():
    two, _ = timed("-m", "bench", *SWEEP, *MIXTURES, "cache=kept", "out=first")
    again, _ = timed("-m", "bench", *SWEEP, *MIXTURES, "cache=kept", "out=again")
    print(bench.load("first").groupby("system")[["pesq_raw", "segsnr", "stoi"]].mean().round(3))
    print(f"sweep: {two:.1f} s; repeated: {again:.1f} s")
    for word in ("--help", "list"):
        print(f"{word}: {min(timed('-m', 'bench', word)[0] for _ in range(3)):.2f} s")
    one, _ = fresh(*SWEEP, *MIXTURES, "workers=1", memory=False)
    print(f"one worker: {one:.1f} s, so two give {one / two:.2f}x")


def peer():
    """The peer's time leaves out mixing, which is done for it."""
    timed("-m", "bench", "mix", "set", *MIXTURES)
    speech = [u.audio.read(8000) for u in Fsdd(DATA / "fsdd").load().split("train")]
    write_float(Path("training/speech.wav"), np.concatenate(speech), 8000)
    for name, noise in Folder(root=DATA / "noise/aurora").stretches("train").items():
        write_float(Path(f"training/{name}.wav"), noise.read(8000), 8000)
    script = Path(__file__).with_name("peer_script.py")
    for steps, turn_s in (100, 10), (12, 3):  # So they end at about the same time as ours.
        ours = ["-m", "bench", *SWEEP, *MIXTURES, f"cache=cache{steps}", f"out=run{steps}"]
        our_s, its_s = in_turns([ours, [script, "set", "training", steps]], [2, turn_s])
        print(f"peer with {steps} steps: {its_s:.1f} s, {its_s / our_s:.2f}x our {our_s:.1f} s")


def overhead():
    """Where the CPU time of all the sweep's processes goes."""
    command = [sys.executable, Path(__file__).with_name("metered.py"), *SWEEP, *MIXTURES]
    process = psutil.Popen([*command, "cache=metered", "out=run"], stdout=subprocess.DEVNULL)
    cpu_s = {}
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            cpu_s |= {p.pid: sum(p.cpu_times()[:2]) for p in [process, *process.children(True)]}
        time.sleep(0.1)
    assert process.returncode == 0
    spent = pd.read_csv("spent.txt", sep=" ", names=["job", "cpu_s"]).groupby("job").cpu_s.sum()
    spent["all else"] = sum(cpu_s.values()) - spent.sum()
    print({job: f"{seconds:.1f} s, {seconds / spent.sum():.1%}" for job, seconds in spent.items()})


def scale():
    words = [*FSDD, "denoiser=ss", "snrs_db=[0,10]", "metrics=[pesq,segsnr]"]
    (few, small), (many, large) = (fresh(*words, f"limit={n}") for n in (7, 70))
    print(f"7 and 70 utterances: {few:.1f} s, {many:.1f} s; {small:.0f} MB, {large:.0f} MB")
    speech = np.concatenate(
        [Clip(p).read(16000) for p in audio_files(DATA / "sentences/ten_speakers")]
    )
    noise = Clip(DATA / "noise/wideband/highway.flac").read(16000)
    for seconds in (2, 60, 600):  # the first one trains
        clean = speech[: seconds * 16000]
        write_float(Path("clean.wav"), clean, 16000)
        noisy = clean + np.resize(noise, len(clean)) * (0.5 * clean.std() / noise.std())
        write_float(Path("noisy.wav"), noisy, 16000)
        enhance = timed(
            "-m", "bench", "enhance", "noisy.wav", f"{seconds}.wav", "cache=kept", memory=True
        )
        score = fresh("score", "clean.wav", f"{seconds}.wav")
        print(f"enhance, score {seconds} s: (s, MB) {np.round(enhance, 1)}, {np.round(score, 1)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in sys.argv[1:] or ["sweep", "peer", "overhead", "scale"]:
            globals()[name]()
