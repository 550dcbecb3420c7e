"""Checks at the door on processed audio: shape, length, delay and level."""

import numpy as np

from bench.audio import LENGTH_TOLERANCE_S, Clip, resample
from bench.errors import ScoreError
from denoisers.base import Audio, rms

LONGEST_DELAY_S = 0.5


def as_audio(output: object) -> Audio:
    """One-dimensional float32 that is finite and not silent."""
    if output is None or isinstance(output, tuple | dict | str):
        raise ScoreError(f"the output must be an array of floats, not {type(output).__name__}")
    samples = np.asarray(output)
    if samples.dtype.kind != "f":
        raise ScoreError(f"the output must be an array of floats, not {samples.dtype} values")
    if np.squeeze(samples).ndim > 1 or not samples.size:
        raise ScoreError(f"the output has shape {samples.shape}, not one channel of audio")
    with np.errstate(over="ignore"):
        audio = samples.ravel().astype(np.float32)
    if not np.isfinite(audio).all():
        raise ScoreError("the output holds NaN or infinity")
    if not audio.any():
        raise ScoreError("the output is silent")
    return audio


def as_long_as(noisy: Audio, output: object) -> Audio:
    """As `as_audio`, for a denoiser that must return a sample for each that it was given."""
    audio = as_audio(output)
    if len(audio) != len(noisy):
        raise ScoreError(f"the output has {len(audio)} samples, not {len(noisy)}")
    return audio


def delay(anchor: Audio, output: Audio, sample_rate: int) -> int:
    """Samples by which `output` lags `anchor`; 0 unless their waveforms clearly say otherwise."""
    import scipy.fft

    minute = 60 * sample_rate
    start = max(int(np.abs(anchor).argmax()) - minute // 2, 0)
    anchor, output = (x[start : start + minute] / rms(x) for x in (anchor, output))
    reach = min(round(LONGEST_DELAY_S * sample_rate), len(anchor) // 2)
    size = scipy.fft.next_fast_len(max(len(anchor), len(output)) + reach, real=True)
    cross = scipy.fft.rfft(output, size) * scipy.fft.rfft(anchor, size).conj()
    # Partial whitening, or the peaks one pitch period away would rival the true one.
    correlation = np.abs(scipy.fft.irfft(cross / (np.abs(cross) ** 0.7 + 1e-9), size))
    near = np.roll(correlation, reach)[: 2 * reach + 1]
    lag = int(near.argmax()) - reach
    match = np.abs(scipy.fft.irfft(cross, size))
    return lag if near.max() > 15 * np.median(near) and match[lag] > match[0] else 0


def align(anchor: Audio, output: Audio, sample_rate: int) -> tuple[Audio, float]:
    """`output` without its delay, and that delay in ms. Its length must be about the anchor's."""
    lag = delay(anchor, output, sample_rate)
    excess = len(output) - len(anchor)
    if min(abs(excess), abs(excess - lag)) > LENGTH_TOLERANCE_S * sample_rate:
        lengths = f"{len(output) / sample_rate:.2f} s, not {len(anchor) / sample_rate:.2f} s"
        raise ScoreError(f"the output lasts {lengths}")
    aligned = output[lag:] if lag >= 0 else np.pad(output, (-lag, 0))
    return aligned, 1000 * lag / sample_rate


def read_aligned(anchor: Audio, processed: Clip, sample_rate: int) -> tuple[Audio, float]:
    """As `align`, for a file that was processed elsewhere, at any rate."""
    output, rate = processed.decode()
    return align(anchor, resample(as_audio(output), rate, sample_rate), sample_rate)


def level_db(reference: Audio, output: Audio) -> float:
    """How much louder the output is. PESQ and STOI cannot tell; SegSNR and recognizers can."""
    return float(20 * np.log10(rms(output) / rms(reference)))
