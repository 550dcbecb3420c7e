"""Denoising a long recording in sections, each by itself, with no mark where they meet.

A denoiser hears some audio before its section, in which a noise tracker forgets how it started, and
some after it, for any that looks ahead. Neighbouring outputs are faded into each other.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import ceil, lcm
from typing import Any

import numpy as np

from denoisers.base import Audio, Enhancer, Matrix

#: A recording up to this long is one section.
LONGEST_WHOLE_S = 150
SECTION_S, RUN_UP_S, LOOK_AHEAD_S, FADE_S = 80, 16, 4, 1


@dataclass(frozen=True)
class Section:
    """The samples that the denoiser hears, and those of them whose output is kept.

    The kept ones reach `FADE_S` into the next section.
    """

    heard: slice
    kept: slice

    @property
    def kept_of_heard(self) -> slice:
        return slice(self.kept.start - self.heard.start, self.kept.stop - self.heard.start)


def grid_s(shift: int, sample_rate: int) -> int:
    """The fewest whole seconds that hold whole frames, so a section's frames are the file's."""
    seconds = lcm(shift, sample_rate) // sample_rate
    return seconds if seconds <= RUN_UP_S else 1


def sections(length: int, sample_rate: int, grid_s: int = 1) -> list[Section]:
    """They start at multiples of `grid_s`. The last is from half to one and a half as long."""
    if length <= LONGEST_WHOLE_S * sample_rate:
        return [Section(slice(0, length), slice(0, length))]
    step, run_up = (ceil(s / grid_s) * grid_s * sample_rate for s in (SECTION_S, RUN_UP_S))
    fade, ahead = FADE_S * sample_rate, (FADE_S + LOOK_AHEAD_S) * sample_rate
    return [
        Section(
            heard=slice(max(start - run_up, 0), min(stop + ahead, length)),
            kept=slice(start, min(stop + fade, length)),
        )
        for start, stop in pairwise([*range(0, length - step // 2, step), length])
    ]


def faded(outputs: Iterable[Matrix], sample_rate: int) -> Iterator[Matrix]:
    """Consecutive blocks of the whole, from each section's kept output. Time runs down axis 0."""
    fade, tail = FADE_S * sample_rate, None
    for output in outputs:
        if tail is not None:
            rise = np.linspace(0, 1, fade, dtype=np.float32)
            output[:fade] = tail + ((output[:fade] - tail).T * rise).T
        yield output[:-fade]
        tail = output[-fade:].copy()
    if tail is not None:
        yield tail


def by_sections(enhance: Enhancer, sample_rate: int, shift: int) -> Enhancer:
    """The same enhancer, which then learns anew from each section of a long recording."""

    def in_sections(noisy: Audio, **side_information: Any) -> Audio:
        parts = sections(len(noisy), sample_rate, grid_s(shift, sample_rate))
        if len(parts) == 1 or side_information:  # End points are those of the whole.
            return enhance(noisy, **side_information)
        outputs = (enhance(noisy[part.heard])[part.kept_of_heard] for part in parts)
        return np.concatenate(list(faded(outputs, sample_rate)), dtype=np.float32)

    return in_sections
