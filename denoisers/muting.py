"""Muted stretches, which say nothing about the noise and would be taken for it.

A mute is seldom exact zeros: a telephone line sends A-law's smallest values, and an editor dithers.
No absolute level tells it from a pause in a quiet recording. But a mute is switched on and off, so
hardly a frame lies between its level and that of the rest, while speech passes through all levels.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from denoisers.base import Audio, Enhancer, Matrix

FRAME_S, LONGEST_RAMP_FRAMES = 0.01, 25
#: A mute lies at least this far under the loud frames.
UNDER_SPEECH_DB = 25
#: The pauses between pasted words start as abruptly as a mute. But they lie within the first figure
#: of the rest, and that has no floor of noise, whose levels would lie within the second.
DEEPEST_PAUSE_DB, STEADY_FLOOR_DB = 28, 8
_LOWEST_DB, _STEP_DB = -110, 2


@dataclass(frozen=True)
class _Kind:
    """A mute of at least `frames`, with `ramp` frames at each end, and `gap_db` under the rest."""

    frames: int
    ramp: int
    gap_db: float


#: One that is switched, one that fades or has passed a codec, and a dropout. The less of its shape
#: is asked for, the deeper it must be.
_KINDS = (_Kind(4, 1, 10), _Kind(4, LONGEST_RAMP_FRAMES, 20), _Kind(1, 1, 20))


def skipping_mutes(enhance: Enhancer, sample_rate: int) -> Enhancer:
    """The same enhancer, given the audio with its mutes cut out. They pass as they are."""

    def without_mutes(noisy: Audio, **side_information: Any) -> Audio:
        is_kept = ~muted_samples(noisy, sample_rate)
        if is_kept.all():
            return enhance(noisy, **side_information)
        if points := side_information.get("end_points"):
            side_information["end_points"] = tuple(int(is_kept[:point].sum()) for point in points)
        output = noisy.copy()
        output[is_kept] = enhance(noisy[is_kept], **side_information)
        return output

    return without_mutes


def muted_samples(audio: Audio, sample_rate: int) -> NDArray[np.bool_]:
    frame = round(FRAME_S * sample_rate)
    level_db = _levels_db(audio, frame)
    is_muted = _muted_frames(level_db)
    if not is_muted.any():
        return np.zeros(len(audio), bool)
    return np.pad(np.repeat(is_muted, frame), (0, len(audio) % frame), "edge")


def _levels_db(audio: Audio, frame: int) -> Matrix:
    """Of each whole frame, against the loud ones.

    A level is how far the samples' size varies, which it does not in A-law's silence of +-8.
    """
    frames = np.abs(audio[: len(audio) // frame * frame]).reshape(-1, frame)
    power = (frames / (frames.max(initial=0) or 1)).var(axis=1)
    if not power.any():
        return np.zeros(len(power))
    loud = np.average(power, weights=np.sqrt(power))
    level_db: Matrix = 10 * np.log10(power / loud + 10 ** (_LOWEST_DB / 10))
    return level_db


def _muted_frames(level_db: Matrix) -> NDArray[np.bool_]:
    """The runs of frames under the highest ceiling that has a gap above it."""
    from scipy.ndimage import binary_dilation, binary_opening

    for ceiling in np.arange(-UNDER_SPEECH_DB, level_db.min(initial=0), -_STEP_DB):
        for kind in _KINDS:
            is_muted = binary_opening(level_db <= ceiling, np.ones(kind.frames))
            rest = level_db[~binary_dilation(is_muted, iterations=kind.ramp)]
            if not is_muted.any() or len(rest) < 2 * kind.ramp + 2:
                continue
            floor, low = np.quantile(rest, [0.01, 0.15])
            is_deep = np.median(level_db[is_muted]) < floor - DEEPEST_PAUSE_DB
            if floor > ceiling + kind.gap_db and (is_deep or low - floor < STEADY_FLOOR_DB):
                ramps = _ramps(is_muted, level_db, shortest=min(kind.frames, 2))
                return np.asarray(is_muted | ramps)
    return np.zeros(len(level_db), bool)


def _ramps(is_muted: NDArray[np.bool_], level_db: Matrix, *, shortest: int) -> NDArray[np.bool_]:
    """The frames at the mutes' ends that are still quieter than the noise elsewhere.

    One such frame beside a long mute is the switch itself, and its noise must be taken out.
    """
    from scipy.ndimage import binary_dilation, binary_opening

    elsewhere = level_db[~binary_dilation(is_muted, iterations=LONGEST_RAMP_FRAMES)]
    floor = np.quantile(elsewhere if len(elsewhere) else level_db[~is_muted], 0.05)
    widened = binary_dilation(is_muted, None, LONGEST_RAMP_FRAMES, mask=level_db < floor)
    return np.asarray(binary_opening(widened & ~is_muted, np.ones(shortest)))
