"""Enhancement scores with our KL solver, against the same denoisers with 100 plain updates.

    BENCH_TEST_DATA=DIR python tests/speed/solver_quality.py [KEY=VALUE ...]

To tune the solver, add `split=dev corpus.dev_per_speaker=1 noise.dev_share=0.25`.
"""

import os
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy import stats

import bench
from denoisers.base import TINY, unit_sum
from denoisers.exemplar import Exemplar

DATA = Path(os.environ["BENCH_TEST_DATA"]).resolve()
RUN = [
    "denoiser=static_exemplar,dynamic_exemplar,hybrid_mel",
    "corpus=folder",
    f"corpus.root={DATA}/sentences/ten_speakers",
    "noise=folder",
    f"noise.root={DATA}/noise/wideband",
    "noise.dev_share=0",
    "snrs_db=[0,5]",
    "metrics=[pesq,segsnr,stoi]",
]
SCORES = ["pesq_raw", "segsnr", "stoi"]


def plain_solver(w, steps, sparsity):
    mass, w = w.sum(axis=0), unit_sum(w)

    def solve(v):
        v, h = unit_sum(v), np.ones((w.shape[1], v.shape[1]), np.float32)
        for _ in range(steps):
            h = np.maximum(h * (w.T @ (v / (w @ h + TINY))), TINY)
        return h / mass[:, None]

    return solve


class Plain(Exemplar):
    def fit(self, training):
        with patch("denoisers.exemplar.Solver", plain_solver):
            return super().fit(training)


def means(*overrides):
    """Each system's mean scores for each clean utterance."""
    rows = bench.run(*RUN, *overrides)
    assert not rows.failure.any()
    return rows[rows.system != "noisy"].groupby(["system", "utterance"])[SCORES].mean()


if __name__ == "__main__":
    # Models from plain updates must not reach the user's cache, which knows nothing of the patch.
    with tempfile.TemporaryDirectory() as cache:
        words = [f"cache={cache}", *sys.argv[1:]]
        ours = means(*words)
        plain = means(*words, "denoiser._target_=solver_quality.Plain", "denoiser.steps=100")
    for system in ours.index.unique("system"):
        change = ours.loc[system] - plain.loc[system.split()[0]]
        margin = stats.t.ppf(0.975, len(change) - 1) * change.sem()
        cells = [f"{change[s].mean():+.3f} ± {margin[s]:.3f}" for s in SCORES]
        print(f"| `{system}` | {' | '.join(cells)} |")
