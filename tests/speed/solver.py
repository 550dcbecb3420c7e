"""The KL solver against scikit-learn, and equation 4 against the matrix-product peak, on one core.

BENCH_TEST_DATA=DIR python tests/speed/solver.py
"""

import os
import timeit
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from scipy.special import kl_div
from sklearn.decomposition import non_negative_factorization
from threadpoolctl import threadpool_limits

from bench.audio import Clip, audio_files
from denoisers import kl_activations
from denoisers.base import rms, unit_sum
from denoisers.dictionary import Sampling, pick_exemplars
from denoisers.nmf import sparse_activations
from denoisers.stft import Stft

DATA = Path(os.environ["BENCH_TEST_DATA"])


def seconds(call, repeat):
    return min(timeit.repeat(call, number=1, repeat=repeat))


def against_scikit_learn():
    """The solver was tuned on other sentences, and on other stretches of these noises."""
    speech = [Clip(path).read(16000) for path in audio_files(DATA / "sentences/ten_speakers")]
    noises = [Clip(path).read(16000) for path in audio_files(DATA / "noise/wideband")]
    stft, frames = Stft(1024, 256), []
    for clean, noise in zip(speech[29::20], noises, strict=True):
        clean = clean[:40_000]
        noise = noise[-len(clean) :]
        frames.append(np.abs(stft.analyse(clean + noise * (0.56 * rms(clean) / rms(noise)))))
    v, sampling = np.hstack(frames), Sampling(stft, 41_000, 0)
    training = [speech[::2][:4] + speech[10::10], [noise[:480_000] for noise in noises]]
    for atoms in (1600, 6400):
        w = np.hstack([pick_exemplars(x, "", sampling, atoms // 2, "random") for x in training])
        options = {"solver": "mu", "beta_loss": "kullback-leibler", "max_iter": 100, "tol": 0}
        theirs = partial(non_negative_factorization, v.T, H=w.T, update_H=False, **options)
        ours = partial(kl_activations, v, w)
        excess = kl_div(v, w @ ours()).sum() / kl_div(v, w @ theirs()[0].T).sum() - 1
        slow, fast = seconds(theirs, 2), seconds(ours, 5)
        print(
            f"{atoms} atoms, {v.shape[1]} frames: {slow:.2f} s against {fast:.3f} s, "
            f"{slow / fast:.1f}x, divergence {excess:+.2%}"
        )


def against_the_peak():
    rng = np.random.default_rng(0)
    square = rng.random((1536, 1536), np.float32)
    peak = 2 * 1536**3 / seconds(lambda: square @ square, 30)
    print(f"float32 matrix-product peak: {peak / 1e9:.0f} GFLOP/s")
    audio = Clip(DATA / "metrics/speech_bab_0dB.wav")
    for rate in (8000, 16000):
        v = np.abs(Stft(rate // 25, rate // 400, "hamming").analyse(audio.read(rate)))
        w = unit_sum(v[:, :: v.shape[1] // 100][:, :100])
        for update, steps in [("spread", 12), ("spread", 50), ("printed", 50)]:
            call = partial(sparse_activations, v, w, alpha_h=1, steps=steps, update=update)
            # Two products a step, but for the first, which the flat start makes trivial.
            speed = 2 * v.size * 100 * (2 * steps - 1) / seconds(call, 30)
            print(f"{rate} Hz, {update}, {steps} steps: {speed / peak:.1%} of it")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        against_the_peak()
        against_scikit_learn()
