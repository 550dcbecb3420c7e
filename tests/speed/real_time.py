"""Real-time factors of every denoiser and metric, from Python and from the command line.

    BENCH_TEST_DATA=DIR python tests/speed/real_time.py [NAME ...]

Wall times at 16 kHz, with general models that are already trained. No audio is heard twice.
"""

import os
import sys
import tempfile
import time
import uuid
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median

import numpy as np
from harness import DATA, timed
from threadpoolctl import threadpool_limits

from bench.audio import Clip, audio_files, write_float
from bench.config.arguments import Arguments
from bench.config.sweep import jobs
from bench.corpus.selection import Selection
from bench.outside.folder import file_stem
from bench.pipeline.fitting import Model
from bench.pipeline.protocol import Protocol
from bench.scoring import Sample
from bench.settings import from_config
from bench.systems import Lookup, System

SHORT_S, LONG_S = 3, 300
SPEECH = np.concatenate([Clip(p).read(16000) for p in audio_files(DATA / "sentences/ten_speakers")])
NOISE = Clip(DATA / "noise/wideband/highway.flac").read(16000)
STARTS_S = count()
#: These three are given nothing to do, so that the harness's own cost shows.
IDLE = {
    "function": ["denoiser.target=idle.unchanged"],
    "command": ["denoiser.command=cp {input} {output}"],
    "folder": ["denoiser.root=processed"],
}
PAIR = ["corpus=pairs", "corpus.clean=clean", "corpus.noisy=noisy"]


def configure(*overrides):
    return jobs(Arguments(overrides=[*overrides, "cache=cache"]))[0].config


def protocol_of(config):
    return Protocol.of(config, [from_config(Selection, config).load()], Path("cache").absolute())


def new_mixture(seconds):
    clean = SPEECH[next(STARTS_S) * 16000 :][: seconds * 16000]
    noisy = clean + np.resize(NOISE, len(clean)) * (0.5 * clean.std() / NOISE.std())
    write_float(Path("clean/a.wav"), clean, 16000)
    write_float(Path("noisy/a.wav"), noisy, 16000)
    [mixture] = protocol_of(configure(*PAIR)).dataset.mixtures
    write_float(Path("processed", f"{file_stem(mixture)}.wav"), noisy, 16000)
    return mixture, clean, noisy


def report(name, prepare, words):
    """`prepare(mixture, clean, noisy)` gives the call to time. The first of each kind warms up."""

    def in_python(seconds):
        call = prepare(*new_mixture(seconds))
        with threadpool_limits(1):
            started = time.perf_counter()
            call()
            return seconds / (time.perf_counter() - started)

    def as_command(seconds):
        new_mixture(seconds)
        return seconds / timed("-m", "bench", *words(), "cache=cache")[0]

    in_python(SHORT_S)
    cells = [f"{median(in_python(SHORT_S) for _ in range(3)):.0f}", f"{in_python(LONG_S):.0f}"]
    if words:
        as_command(SHORT_S)
        cells += [f"{as_command(SHORT_S):.1f}", f"{as_command(LONG_S):.0f}"]
    print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


def denoiser(name):
    own = [f"denoiser={name}", *IDLE.get(name, [])]
    config = configure(*own, "noise.types=null", "sample_rate=16000")
    system = System(name, config["denoiser"])
    protocol = protocol_of(config)
    training = Model.of(system, protocol.dataset.training_data, 0, protocol.cache).training

    def prepare(mixture, _, noisy):
        return partial(System(name, config["denoiser"]).fit(training), noisy, mixture)

    def words():
        if isinstance(system.denoiser, Lookup):  # which only a run can use
            return [*own, *PAIR, "metrics=[si_sdr]", f"out={uuid.uuid4()}"]
        return ["enhance", "noisy/a.wav", "enhanced.wav", "--overwrite", *own]

    report(name, prepare, words)


def metric(name):
    [scorer] = protocol_of(configure(f"metrics=[{name}]", "sample_rate=16000")).scorers
    score = scorer.fit()

    def prepare(_, clean, noisy):
        return partial(score, [Sample(noisy, 16000, clean, noisy)])

    def words():
        return ["score", "clean/a.wav", "noisy/a.wav", f"metrics=[{name}]", f"out={uuid.uuid4()}"]

    # These need more than `score` is given here. commands.py times a recognizer in a run.
    report(name, prepare, None if scorer.trains or scorer.needs_noisy_input else words)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        sys.path.append(folder)
        Path("idle.py").write_text("def unchanged(noisy, sample_rate):\n    return noisy\n")
        for kind in denoiser, metric:
            print(f"| {kind.__name__} | Python, {SHORT_S} s | {LONG_S} s | Command | {LONG_S} s |")
            for name in Arguments().catalogue.choices(kind.__name__):
                if name in sys.argv or len(sys.argv) < 2:
                    kind(name)
