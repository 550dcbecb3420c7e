"""A denoiser's error, split into leftover noise and artifacts by orthogonal projection.

As in BSS Eval (Vincent, Gribonval and Févotte, 2006), the output is the sum of three parts:

    target      what a short filter can make of the clean speech
    noise       what a second filter, on the noise, adds to that
    artifacts   the rest, which no filtering of either explains
"""

import numpy as np
from numpy.typing import NDArray

from bench.errors import ScoreError
from bench.metrics.si_sdr import LIMIT_DB
from denoisers.base import Audio

#: With fewer samples than this for each tap, the filters would explain much of anything.
_SAMPLES_PER_TAP = 10
#: Delayed copies of band-limited audio are almost dependent. This lies far under LIMIT_DB.
_RIDGE = 1e-11

Floats = NDArray[np.float64]


def score(
    reference: Audio, estimate: Audio, sample_rate: int, *, noisy: Audio, filter_ms: float = 32
) -> dict[str, float]:
    """SAR is target and noise over artifacts, and the residual SNR is target over noise, in dB."""
    taps, length = max(round(filter_ms * sample_rate / 1000), 1), min(len(estimate), len(noisy))
    if length < _SAMPLES_PER_TAP * taps:
        raise ScoreError(f"under {_SAMPLES_PER_TAP * filter_ms / 1000:g} s of audio")
    speech, mixture, output = (x[:length].astype(float) for x in (reference, noisy, estimate))
    sources = [source for source in (speech, mixture - speech) if source.any()]
    energies = np.square(_coordinates(output, sources, taps))
    target, noise = energies[:taps].sum(), energies[taps:].sum()
    artifacts = output @ output - target - noise
    return {"sar": _ratio_db(target + noise, artifacts), "residual_snr": _ratio_db(target, noise)}


def _coordinates(output: Floats, sources: list[Floats], taps: int) -> Floats:
    """The output's projection on the sources' delayed copies, made orthonormal in their order."""
    from scipy import fft, linalg

    size, lags = fft.next_fast_len(len(output) + taps, real=True), np.arange(taps)
    spectra = [fft.rfft(source / np.linalg.norm(source), size) for source in sources]
    differences = np.subtract.outer(lags, lags)
    gram = np.block(
        [[fft.irfft(a.conj() * b, size)[differences] for b in spectra] for a in spectra]
    )
    spectrum = fft.rfft(output, size)
    products = np.concatenate([fft.irfft(a.conj() * spectrum, size)[:taps] for a in spectra])
    factor = linalg.cholesky(gram + _RIDGE * np.eye(len(gram)), lower=True)
    return np.asarray(linalg.solve_triangular(factor, products, lower=True))


def _ratio_db(wanted: float, unwanted: float) -> float:
    if min(wanted, unwanted) <= max(wanted, unwanted) * 10 ** (-LIMIT_DB / 10):
        return LIMIT_DB if wanted > unwanted else -LIMIT_DB
    return float(10 * np.log10(wanted / unwanted))
