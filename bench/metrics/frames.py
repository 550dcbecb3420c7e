"""The frames and critical bands that the measures of Loizou's "Speech Enhancement" share."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bench.errors import ScoreError
from denoisers.base import Audio, Matrix

EPS = 2.0**-52
#: Frames or segments handled at once: few enough to stay in the processor's cache.
BLOCK = 256
BAND_WIDTHS_HZ = np.array(
    [70] * 7
    + [77.3724, 86.0056, 95.3398, 105.411, 116.256, 127.914, 140.423, 153.823, 168.154]
    + [183.457, 199.776, 217.153, 235.631, 255.255, 276.072, 298.126, 321.465, 346.136]
)


def framed(signal: Matrix, sample_rate: int) -> tuple[Matrix, Matrix]:
    """Loizou's frames x samples, and their window: 30 ms, Hann, one fewer than would fit."""
    size = round(0.03 * sample_rate)
    count = (len(signal) - size) // (size // 4)
    if count < 1:
        raise ScoreError("under 40 ms of audio")
    return sliding_window_view(signal, size)[:: size // 4][:count], np.hanning(size + 2)[1:-1]


def per_frame(
    measure: Callable[[Matrix, Matrix], Matrix],
    reference: Audio,
    estimate: Audio,
    sample_rate: int,
    offset: float = 0.0,
) -> Matrix:
    """`measure` over the windowed frames of both."""
    clean, window = framed(reference, sample_rate)
    processed, _ = framed(estimate, sample_rate)
    frames = clean, processed
    return np.concatenate(
        [
            measure(*((x[start : start + BLOCK].astype(float) + offset) * window for x in frames))
            for start in range(0, len(clean), BLOCK)
        ]
    )


def mean_of_lowest(distances: Matrix) -> float:
    """The mean of the lowest 95%, their number rounded half up as in MATLAB."""
    return float(np.sort(distances)[: int(0.95 * len(distances) + 0.5)].mean())


def magnitudes(frames: Matrix) -> Matrix:
    """Spectra (frames x bins), padded to at least twice the frame, without the Nyquist bin."""
    import scipy.fft

    size = 1 << (2 * frames.shape[1] - 1).bit_length()
    spectra: Matrix = np.abs(scipy.fft.rfft(frames, size)[:, :-1])
    return spectra


@cache
def critical_bands(bins: int, sample_rate: int) -> Matrix:
    """25 Gaussian filters (bins x bands), centred from 50 to 3598 Hz at either rate."""
    bins_per_hz = 2 * bins / sample_rate
    centres_hz = 50 + np.cumsum(BAND_WIDTHS_HZ) - BAND_WIDTHS_HZ
    offsets = np.arange(bins)[:, None] - np.floor(centres_hz * bins_per_hz)
    gains = 70 / BAND_WIDTHS_HZ * np.exp(-11 * (offsets / (BAND_WIDTHS_HZ * bins_per_hz)) ** 2)
    return np.where(gains > np.exp(-30 / 4.606), gains, 0)
