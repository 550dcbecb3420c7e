"""Segmental SNR, plain and frequency-weighted, as in Loizou's "Speech Enhancement"."""

from functools import partial

import numpy as np

from bench.errors import ScoreError
from bench.metrics.frames import EPS, critical_bands, framed, magnitudes, per_frame
from denoisers.base import Audio, Matrix, rms

LIMITS_DB = (-10, 35)


def _frame_energies(signal: Matrix, sample_rate: int) -> Matrix:
    """Each windowed frame's energy. It overwrites the signal, which may be hours long."""
    squares, window = framed(np.square(signal, out=signal), sample_rate)
    energies: Matrix = np.vecdot(squares, window**2)
    return energies


def score(reference: Audio, estimate: Audio, sample_rate: int) -> float:
    """Mean over all frames, pauses included, in dB."""
    if rms(estimate) < rms(reference) / 30:
        raise ScoreError("the output is over 30 dB too quiet, and would get the 0 dB of silence")
    speech = _frame_energies(reference.astype(float), sample_rate)
    error = _frame_energies(np.subtract(reference, estimate, dtype=float), sample_rate)
    return float(np.clip(10 * np.log10(speech / (error + EPS) + EPS), *LIMITS_DB).mean())


def _weighted_snr_db(clean: Matrix, processed: Matrix, sample_rate: int) -> Matrix:
    wanted, found = (
        spectra @ critical_bands(spectra.shape[1], sample_rate) / spectra.sum(axis=1)[:, None]
        for spectra in map(magnitudes, (clean, processed))
    )
    band_snr_db = 10 * np.log10(wanted**2 / np.maximum((wanted - found) ** 2, EPS))
    snr_db: Matrix = np.clip(np.average(band_snr_db, axis=1, weights=wanted**0.2), *LIMITS_DB)
    return snr_db


def frequency_weighted(reference: Audio, estimate: Audio, sample_rate: int) -> float:
    """The SNR of unit-sum spectra in critical bands, weighted towards the strong ones, in dB."""
    measure = partial(_weighted_snr_db, sample_rate=sample_rate)
    return float(per_frame(measure, reference, estimate, sample_rate, EPS).mean())
