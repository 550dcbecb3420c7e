"""What each distortion adds to the time of a default run whose models are trained.

python tests/speed/distortions.py [DISTORTION ...]
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ALL = ["reverb", "clipping", "packet_loss", "telephone", "opus", "mp3"]


def timed(folder, *words):
    shutil.rmtree(folder / "out", ignore_errors=True)
    started = time.perf_counter()
    command = [sys.executable, "-m", "bench", *words, "out=out"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - started


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder, seconds = Path(name), []
        timed(folder, "cache=trained", "limit=1", "snrs_db=[30]")
        names = ["none", *(sys.argv[1:] or ALL), "none"]
        for number, distortion in enumerate(names):
            shutil.copytree(folder / "trained", folder / str(number))
            seconds.append(timed(folder, f"cache={number}", f"distortions=[{distortion}]"))
        plain = (seconds[0] + seconds[-1]) / 2
        for distortion, own in zip(names, seconds, strict=True):
            print(f"{distortion}: {own:.1f} s, {own / plain - 1:+.0%}")
