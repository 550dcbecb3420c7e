"""Telling a better denoiser from a quieter one.

SegSNR and word accuracy move with the volume alone. They are reported as they are defined, and
each row is also scored at a matched level. A difference that is gone there is not called better.
"""

import numpy as np

from bench.stats.intervals import ALPHA, Flags, Floats

DEPENDS_ON_LEVEL = "depends on level"
_ROUNDING = 1e-4


def depends_on_level(
    difference: Floats, matched: Floats, matched_p: Floats, min_effect: Floats | float
) -> Flags:
    """Whether a difference fails to hold at matched levels. It does hold where those are unknown.

    To hold, half of it must remain there, or else a significant part that reaches the least effect.
    """
    remains = np.sign(difference) * matched
    is_clear = (matched_p < ALPHA) & (remains >= np.maximum(min_effect, _ROUNDING))
    holds = is_clear | (remains >= np.abs(difference) / 2)
    return np.asarray(~holds & ~np.isnan(matched))
