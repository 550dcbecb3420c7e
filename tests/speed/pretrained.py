"""Pretrained models against a script, on noisy sentences. It needs the asr and dnsmos extras.

    BENCH_TEST_DATA=DIR python tests/speed/pretrained.py [NAME ...]

Both are whole commands on all cores. Ours starts from an empty cache, so it converts Whisper too.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from harness import DATA, timed

import bench

SENTENCES = [
    *("corpus=librispeech", f"corpus.root={DATA}/librispeech", "limit=30", "snrs_db=[5]"),
    *("noise=folder", f"noise.root={DATA}/noise/wideband"),
]
WORDS = ["metrics=[wer]", "transcripts=text", "recognizer=transformers"]
WHISPER, WAV2VEC2 = "openai/whisper-base", "facebook/wav2vec2-base-960h"
#: The script's model, and our keys.
CASES = {
    "whisper": (WHISPER, [*WORDS, f"recognizer.model={WHISPER}"]),
    "whisper_int8": (WHISPER, [*WORDS, f"recognizer.model={WHISPER}", "recognizer.precision=int8"]),
    "wav2vec2": (WAV2VEC2, [*WORDS, f"recognizer.model={WAV2VEC2}"]),
    "dnsmos": ("dnsmos", ["metrics=[dnsmos]"]),
}


def script(model):
    started, path = time.monotonic(), Path(__file__).with_name("pretrained_script.py")
    done = subprocess.run([sys.executable, path, "set", model], capture_output=True, check=True)
    return time.monotonic() - started, float(done.stdout)


def ours(name, keys):
    seconds, _ = timed("-m", "bench", "score", "set/noisy", *keys, f"cache={name}_c", f"out={name}")
    lines = pd.read_csv(f"{name}/summary.csv").query("condition == 'overall'").set_index("score")
    return seconds, lines["mean"]["dnsmos_ovrl" if name == "dnsmos" else "wer"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        mixtures = bench.mix("set", *SENTENCES)
        lines = [f"{Path(row.noisy).stem} {row.transcript}\n" for row in mixtures.itertuples()]
        Path("text").write_text("".join(lines))
        scripts = {}
        for name in sys.argv[1:] or CASES:
            model, keys = CASES[name]
            scripts[model] = scripts.get(model) or script(model)
            (theirs_s, theirs), (ours_s, own) = scripts[model], ours(name, keys)
            print(
                f"{name}: {ours_s:.1f} s against {theirs_s:.1f} s, {theirs_s / ours_s:.2f} times "
                f"as fast; score {own:.3f} against {theirs:.3f}",
                flush=True,
            )
