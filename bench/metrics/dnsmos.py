"""DNSMOS, Microsoft's estimates of listeners' ratings, through its `speechmos` package."""

from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from bench.audio import resample
from bench.metrics.dnsmos_network import Network, session
from denoisers.base import Audio

RATE = 16_000


@cache
def _estimator() -> Any:
    models = files("speechmos") / "dnsmos_models"
    p835, p808 = (str(models / name) for name in ("sig_bak_ovr.onnx", "model_v8.onnx"))
    sessions = Network(p835), session(p808)
    from speechmos.dnsmos import DNSMOS  # Only now, as `session` has turned telemetry off.

    estimator = DNSMOS(p835, p808)
    estimator.onnx_sess, estimator.p808_onnx_sess = sessions
    return estimator


def score(estimate: Audio, sample_rate: int) -> dict[str, float]:
    """The three P.835 ratings and the P.808 one. Audio beyond full scale is turned down to fit."""
    audio = resample(estimate, sample_rate, RATE)
    found = _estimator()(audio / max(np.abs(audio).max(), 1), RATE, is_personalized_MOS=False)
    return {f"dnsmos_{name}": found[f"{name}_mos"] for name in ("sig", "bak", "ovrl", "p808")}
