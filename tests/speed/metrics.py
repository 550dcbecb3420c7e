"""Each metric's real-time factor: its time on one core, over that of the audio at 16 kHz.

BENCH_TEST_DATA=DIR python tests/speed/metrics.py [NAME ...]
"""

import sys
import time
from itertools import count
from statistics import median

import numpy as np
from harness import DATA
from threadpoolctl import threadpool_limits

from bench.audio import Clip, audio_files
from bench.config.arguments import Arguments
from bench.config.sweep import jobs
from bench.metrics import Metric
from bench.scoring import Sample

RATE, SHORT_S, LONG_S = 16000, 3, 120
SPEECH = np.concatenate([Clip(p).read(RATE) for p in audio_files(DATA / "sentences/ten_speakers")])
NOISE = Clip(DATA / "noise/wideband/highway.flac").read(RATE)
STARTS_S = count(step=1.5)  # No audio is heard twice.


def real_time_factor(measure, seconds):
    clean = SPEECH[int(next(STARTS_S) * RATE) :][: seconds * RATE]
    noise = np.resize(NOISE, len(clean)) * (0.5 * clean.std() / NOISE.std())
    sample = Sample(clean + noise / 2, RATE, clean, clean + noise)
    started = time.perf_counter()
    measure([sample])
    return (time.perf_counter() - started) / seconds


if __name__ == "__main__":
    print(f"| Metric | {SHORT_S} s | {LONG_S} s |")
    for name in sys.argv[1:] or Arguments().catalogue.choices("metric"):
        [config] = jobs(Arguments(overrides=[f"metrics=[{name}]"]))[0].config["metrics"]
        if not config.get("from_recognizer"):
            measure = Metric.of(config).fit()
            real_time_factor(measure, SHORT_S)  # It makes the imports.
            with threadpool_limits(1):
                short = median(real_time_factor(measure, SHORT_S) for _ in range(5))
                print(f"| `{name}` | {short:.2g} | {real_time_factor(measure, LONG_S):.2g} |")
