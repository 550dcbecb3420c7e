"""Short-time objective intelligibility (Taal et al., 2011) and its extension, through `pystoi`."""

import warnings
from functools import lru_cache

import numpy as np
from pystoi import stoi
from pystoi.stoi import FS
from pystoi.utils import resample_oct

from bench.errors import ScoreError
from denoisers.base import Audio, rms

#: The package needs 3 MB for each second of speech, so longer files are scored in equal parts.
LONGEST_PART_S = 300


def score(reference: Audio, estimate: Audio, sample_rate: int, extended: bool = False) -> float:
    count = -(-len(reference) // (LONGEST_PART_S * sample_rate))
    clean, processed = (np.array_split(x / rms(x), count) for x in (reference, estimate))
    # A part counts by its time of speech: the frames within 40 dB of the file's loudest.
    energy = [np.add.reduceat(x**2, np.arange(0, len(x), sample_rate // 40)) for x in clean]
    weights = np.array([np.sum(each > 1e-4 * max(map(max, energy))) for each in energy])
    used = np.flatnonzero(weights >= min(40, weights.max()))
    scores = [_whole(clean[part], processed[part], sample_rate, extended) for part in used]
    return float(np.average(scores, weights=weights[used] + 1e-9))


@lru_cache(maxsize=2)
def _resampled(samples: bytes, dtype: str, sample_rate: int) -> Audio:
    """The package's own first step. It is remembered, as one reference serves many outputs."""
    audio: Audio = resample_oct(np.frombuffer(samples, dtype), FS, sample_rate)
    return audio


def _whole(reference: Audio, estimate: Audio, sample_rate: int, extended: bool) -> float:
    reference, estimate = (
        _resampled(x.tobytes(), x.dtype.str, sample_rate) for x in (reference, estimate)
    )
    # The extended measure adds a trace of noise from NumPy's global generator.
    state = np.random.get_state()  # noqa: NPY002
    np.random.seed(0)  # noqa: NPY002
    try:
        with warnings.catch_warnings():
            # With too little speech, pystoi warns and returns 1e-5 as if it were a score.
            warnings.filterwarnings("error", "Not enough STFT frames")
            return float(stoi(reference, estimate, FS, extended))
    except (RuntimeWarning, np.exceptions.AxisError) as error:
        raise ScoreError("under 0.4 s of speech") from error
    finally:
        np.random.set_state(state)  # noqa: NPY002
