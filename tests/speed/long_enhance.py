"""`enhance` on ten minutes and an hour of 48 kHz stereo: its time, its memory and its exactness.

python tests/speed/long_enhance.py [DENOISER ...]
"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import soundfile

from bench.audio import resample
from bench.corpus.embedded import Embedded
from bench.corpus.noise import Generated
from denoisers.base import rms

RATE = 48000
UNBROKEN = """
import sys
from bench.api import enhance
from bench.audio.reading import read
from bench.pipeline import enhancement
from bench.pipeline.channels import enhance_channels

def run_jobs(jobs, long, scheduler):
    [job] = jobs
    samples, rate = read(job.source)
    whole = enhance_channels(samples, rate, job.model, slice(0, len(samples)))
    print(f"{abs(whole - read(job.source.with_name('out.wav'))[0]).max():.1e}")
    sys.exit()

enhance.run_jobs = run_jobs
enhance.enhance(*sys.argv[1:])
"""


def make(path, minutes):
    """Digit strings, in babble on the left and car noise on the right, as 32-bit floats."""
    speech = np.concatenate([each.audio.read(16000) for each in Embedded().load().split("test")])
    noises = [0.02 * x / rms(x) for x in (Generated(k).read(16000) for k in ("babble", "car"))]
    hiss = np.random.default_rng(0).normal(0, 0.002, (60 * RATE, 2))
    with soundfile.SoundFile(path, "w", RATE, 2, "FLOAT") as file:
        for minute in range(minutes):
            places = np.arange(60 * 16000) + minute * 60 * 16000
            sides = [speech.take(places, mode="wrap") + x.take(places, mode="wrap") for x in noises]
            file.write(np.column_stack([resample(x, 16000, RATE) for x in sides]) + hiss)


def measured(*words):
    """The command's seconds, and the most memory that any one of its processes held, in MB."""
    started, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "bench", "enhance", *map(str, words), "--overwrite"]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error, OSError, IndexError):
            for each in process, *process.children(recursive=True):
                status = Path(f"/proc/{each.pid}/status").read_text()
                peak = max(peak, int(status.split("VmHWM:")[1].split()[0]))
        time.sleep(0.1)
    assert process.returncode == 0
    return f"{time.perf_counter() - started:.1f} s, {peak / 1000:.0f} MB"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for minutes in 1, 10, 60:
            make(folder / f"{minutes}.wav", minutes)
        print(
            "| Denoiser | An hour | Ten minutes | The same, one worker | From the unbroken output |"
        )
        for denoiser in sys.argv[1:] or ["best", "logmmse", "ss"]:
            rest = [folder / "out.wav", f"denoiser={denoiser}"]
            measured(folder / "1.wav", *rest)  # It trains, if it must.
            cells = [measured(folder / f"{minutes}.wav", *rest) for minutes in (60, 10)]
            cells.append(measured(folder / "10.wav", *rest, "workers=1"))
            words = [sys.executable, "-c", UNBROKEN, folder / "10.wav", folder / "no.wav", rest[1]]
            cells.append(subprocess.check_output(words, text=True).strip())
            print(f"| `{denoiser}` | {' | '.join(cells)} |", flush=True)
