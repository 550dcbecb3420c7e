"""Log-spectral distance (Gray and Markel, 1976), which weighs every frequency alike."""

import numpy as np

from bench.errors import ScoreError
from denoisers.base import Audio, Matrix, rms
from denoisers.stft import Stft

WINDOW_S = 0.032
#: Both spectra get a floor this far under the reference's mean. Silence would be infinitely far.
FLOOR_DB = -60


def score(reference: Audio, estimate: Audio, sample_rate: int) -> float:
    """The mean over frames of the root mean square difference between the spectra, in dB."""
    shift = round(WINDOW_S / 2 * sample_rate)
    if len(reference) < 2 * shift:
        raise ScoreError("under 32 ms of audio")
    stft, level = Stft(2 * shift, shift), rms(reference)
    floor = 10 ** (FLOOR_DB / 10) * np.sum(np.hanning(2 * shift) ** 2)

    def in_db(magnitudes: Matrix) -> Matrix:
        return np.asarray(10 * np.log10(np.square(magnitudes, dtype=np.float64) + floor))

    blocks = zip(*(stft.magnitudes(x / level) for x in (reference, estimate)), strict=True)
    distances = [np.sqrt(np.mean((in_db(a) - in_db(b)) ** 2, axis=0)) for a, b in blocks]
    return float(np.concatenate(distances).mean())
