"""The exemplar paper's largest setting on one core: 3200 + 3200 atoms, 41,000 frames of speech.

BENCH_TEST_DATA=DIR python tests/speed/largest_exemplar.py
"""

import os
import resource
import time
from pathlib import Path

from threadpoolctl import threadpool_limits

from bench.audio import Clip, audio_files
from denoisers.base import Training
from denoisers.exemplar import Exemplar

DATA = Path(os.environ["BENCH_TEST_DATA"])

if __name__ == "__main__":
    speech, noises = (
        [Clip(path).read(16000) for path in audio_files(DATA / folder)]
        for folder in ("sentences/sixty_speakers", "noise/wideband")
    )
    noisy = Clip(DATA / "metrics/speech_bab_0dB.wav").read(16000)
    with threadpool_limits(1):
        started = time.process_time()
        training = Training(16000, speech, [noise[: len(noise) * 3 // 4] for noise in noises])
        enhance = Exemplar(n_bases=3200).fit(training)
        trained = time.process_time()
        for _ in range(3):
            enhance(noisy)
        factor = (time.process_time() - trained) / (3 * len(noisy) / 16000)
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"training {trained - started:.0f} s, {memory:.2f} GB, real-time factor {factor:.2f}")
