"""`enhance` and `score` on one file of 3 s, against the scripts that a user would write instead.

    BENCH_TEST_DATA=DIR python tests/speed/start_up.py

The commands take turns, each in a new process with an empty cache. Times are medians.
"""

import os
import tempfile
import uuid
from pathlib import Path
from statistics import median

import numpy as np
import soundfile
from harness import DATA, timed

from bench.audio import Clip, audio_files

REPEATS, RATE = 9, 16000
NOISEREDUCE = """
import noisereduce, soundfile
audio, rate = soundfile.read("noisy.wav")
soundfile.write("peer.wav", noisereduce.reduce_noise(audio, rate), rate)
"""
PESQ_AND_STOI = """
import pesq, pystoi, soundfile
(clean, rate), (noisy, _) = soundfile.read("clean.wav"), soundfile.read("noisy.wav")
print(pesq.pesq(rate, clean, noisy, "nb"), pesq.pesq(rate, clean, noisy, "wb"))
print(pystoi.stoi(clean, noisy, rate))
"""


def write_files():
    clean = Clip(audio_files(DATA / "sentences/ten_speakers")[0]).read(RATE)
    clean = np.resize(clean, 3 * RATE)
    noise = Clip(DATA / "noise/wideband/highway.flac").read(RATE)[: len(clean)]
    soundfile.write("clean.wav", clean / 2, RATE)
    soundfile.write("noisy.wav", (clean + noise * (0.5 * clean.std() / noise.std())) / 2, RATE)


def commands():
    new = uuid.uuid4()
    enhance, score = ["enhance", "noisy.wav", f"{new}.wav"], ["score", "clean.wav", "noisy.wav"]
    return {
        ("enhance", "ours"): ["-m", "bench", *enhance, f"cache={new}"],
        ("enhance", "script"): ["-c", NOISEREDUCE],
        ("score", "ours"): ["-m", "bench", *score, f"cache={new}"],
        ("score", "script"): ["-c", PESQ_AND_STOI],
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        # An installer compiles the bytecode. Here the first round does, and is not counted.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(Path(folder, "bytecode"))
        write_files()
        rounds = [
            {name: timed(*words)[0] for name, words in commands().items()}
            for _ in range(REPEATS + 1)
        ][1:]
        for job in "enhance", "score":
            ours, script = (median(r[job, who] for r in rounds) for who in ("ours", "script"))
            print(
                f"{job}: {ours:.2f} s, the script {script:.2f} s: {ours / script:.2f} of its time"
            )
