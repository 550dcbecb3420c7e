"""DNSMOS, Microsoft's estimates of listeners' ratings, through its `speechmos` package."""

import os
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from bench.audio import resample
from denoisers.base import Audio

RATE = 16_000


@cache
def _estimator() -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # ONNX Runtime would report its use.
    import onnxruntime
    from speechmos.dnsmos import DNSMOS

    models = files("speechmos") / "dnsmos_models"
    paths = [str(models / name) for name in ("sig_bak_ovr.onnx", "model_v8.onnx")]
    estimator = DNSMOS(*paths)
    # Its own sessions would take every core, in every worker.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    estimator.onnx_sess, estimator.p808_onnx_sess = (
        onnxruntime.InferenceSession(path, options) for path in paths
    )
    return estimator


def score(estimate: Audio, sample_rate: int) -> dict[str, float]:
    """The three P.835 ratings and the P.808 one. Audio beyond full scale is turned down to fit."""
    audio = resample(estimate, sample_rate, RATE)
    found = _estimator()(audio / max(np.abs(audio).max(), 1), RATE, is_personalized_MOS=False)
    return {f"dnsmos_{name}": found[f"{name}_mos"] for name in ("sig", "bak", "ovrl", "p808")}
