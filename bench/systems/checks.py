"""Checks on processed audio before it is scored: its shape, length and level."""

import numpy as np

from bench.audio import Clip
from bench.corpus.alignment import filled
from bench.errors import ScoreError
from denoisers.base import Audio, rms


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


def read_output(processed: Clip, anchor: Audio, sample_rate: int) -> Audio:
    """As `as_audio`, for a file that was made elsewhere. `anchor` is its input or reference."""
    return as_audio(processed.read_against(anchor, sample_rate))


def level_db(reference: Audio, output: Audio) -> float:
    """How much louder the output is. PESQ and STOI cannot tell; SegSNR and recognizers can."""
    return float(20 * np.log10(rms(output) / rms(reference)))


def level_matched(reference: Audio, output: Audio, sample_rate: int) -> Audio:
    """The output at the gain that brings it closest to the reference, and exactly as long.

    It is the same whatever the output's own gain. A vocoder's waveform is close at no gain, so
    the output is never put more than 20 dB under the reference.
    """
    output = filled(output, reference, len(reference), sample_rate)
    unit = output / np.float32(rms(output))
    fit = np.mean(unit * reference, dtype=np.float64)
    return unit * np.float32(max(fit, 0.1 * rms(reference)))
