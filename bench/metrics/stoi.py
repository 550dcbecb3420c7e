"""Short-time objective intelligibility (Taal et al., 2011) and its extension, through `pystoi`."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache, lru_cache
from math import ceil, gcd

import numpy as np
from pystoi import stoi
from pystoi.stoi import FS
from pystoi.utils import resample_oct

from bench.errors import ScoreError
from denoisers.base import Audio, Matrix, rms

#: The package needs 3 MB for each second of speech, so longer files are scored in equal parts.
LONGEST_PART_S = 300
#: The package's resampling filter reaches 36.4 samples either way, at the lower of its two rates.
_REACH = 40


def score(reference: Audio, estimate: Audio, sample_rate: int, extended: bool = False) -> float:
    count = -(-len(reference) // (LONGEST_PART_S * sample_rate))
    clean, processed = (np.array_split(x / rms(x), count) for x in (reference, estimate))
    # A part counts by its time of speech: the frames within 40 dB of the file's loudest.
    energy = [np.add.reduceat(x**2, np.arange(0, len(x), sample_rate // 40)) for x in clean]
    loudest = max(each.max() for each in energy)
    weights = np.array([np.sum(each > 1e-4 * loudest) for each in energy])
    used = np.flatnonzero(weights >= min(40, weights.max()))
    scores = [_whole(clean[part], processed[part], sample_rate, extended) for part in used]
    return float(np.average(scores, weights=weights[used] + 1e-9))


@cache
def _block_responses(sample_rate: int) -> Matrix:
    """What the package's resampler gives in a block, for an impulse at each sample around it.

    The axes are the block before, itself and the next; the impulse's place; the output's place.
    """
    period = sample_rate // gcd(sample_rate, FS)
    block = period * ceil(_REACH * max(sample_rate / FS, 1) / period)
    _, middle, _ = np.split(resample_oct(np.eye(3 * block), FS, sample_rate), 3)
    return np.ascontiguousarray(middle.T).reshape(3, block, -1)


def _resampled(audio: Audio, sample_rate: int) -> Matrix:
    """The package's first step. Its filter is linear, so matrix products give the same, sooner."""
    before, own, after = _block_responses(sample_rate)
    size = len(own)
    blocks = np.zeros((ceil(len(audio) / size) + 2, size))
    blocks.ravel()[size : size + len(audio)] = audio
    output: Matrix = blocks[:-2] @ before + blocks[1:-1] @ own + blocks[2:] @ after
    return output.ravel()[: ceil(len(audio) * FS / sample_rate)]


@lru_cache(maxsize=1)
def _resampled_reference(samples: bytes, dtype: str, sample_rate: int) -> Matrix:
    """Remembered, as one reference serves many outputs."""
    return _resampled(np.frombuffer(samples, dtype), sample_rate)


def _whole(reference: Audio, estimate: Audio, sample_rate: int, extended: bool) -> float:
    clean = _resampled_reference(reference.tobytes(), reference.dtype.str, sample_rate)
    processed = _resampled(estimate, sample_rate)
    try:
        with warnings.catch_warnings(), _seeded() if extended else nullcontext():
            # With too little speech, pystoi warns and returns 1e-5 as if it were a score.
            warnings.filterwarnings("error", "Not enough STFT frames")
            return float(stoi(clean, processed, FS, extended))
    except (RuntimeWarning, np.exceptions.AxisError) as error:
        raise ScoreError("under 0.4 s of speech") from error


@contextmanager
def _seeded() -> Iterator[None]:
    """The extended measure adds a trace of noise from NumPy's global generator."""
    state = np.random.get_state()  # noqa: NPY002
    np.random.seed(0)  # noqa: NPY002
    try:
        yield
    finally:
        np.random.set_state(state)  # noqa: NPY002
