"""Muted stretches, which say nothing about the noise and would be taken for it.

A mute is seldom exact zeros: a telephone line sends A-law's smallest values, and an editor dithers.
No absolute level tells it from a pause in a quiet recording. But a mute is switched on and off, so
hardly a frame lies between its level and that of the rest, while speech passes through all levels.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from denoisers.base import Audio, Enhancer, Matrix

FRAME_S, SHORTEST_MUTE_FRAMES = 0.01, 4
#: A mute lies this far under the loud frames, and `GAP_DB` under all but a hundredth of the rest.
UNDER_SPEECH_DB, GAP_DB = 25, 10
#: The pauses between pasted words start as abruptly as a mute. But they are no deeper than the
#: first figure, and what they leave has no floor of noise, whose levels lie within the second.
DEEPEST_PAUSE_DB, STEADY_FLOOR_DB = 65, 8
_LOWEST_DB, _STEP_DB = -110, 2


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
        is_muted = binary_opening(level_db <= ceiling, np.ones(SHORTEST_MUTE_FRAMES))
        if not is_muted.any():
            break
        rest = level_db[~binary_dilation(is_muted)]  # A frame at a mute's end is partly in it.
        if len(rest) < SHORTEST_MUTE_FRAMES:
            continue
        floor, low = np.quantile(rest, [0.01, 0.15])
        is_deep = np.median(level_db[is_muted]) < -DEEPEST_PAUSE_DB
        if floor > ceiling + GAP_DB and (is_deep or low - floor < STEADY_FLOOR_DB):
            return np.asarray(is_muted)
    return np.zeros(len(level_db), bool)
