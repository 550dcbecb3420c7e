"""Getting NumPy's linear algebra up to speed in a new process."""

from functools import cache

import numpy as np


@cache
def warm_up() -> None:
    """Make one product that is large enough to touch the pages of OpenBLAS's work buffers.

    Until then, products of a solver's size take up to three times as long on some processors. So
    a denoiser would seem slower when its model came from the cache than when it had just trained.
    """
    square = np.ones((256, 256))
    np.matmul(square, square)
