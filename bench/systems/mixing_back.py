"""Mixing a share of the noisy input back into a denoiser's output, which masks its artifacts."""

import numpy as np

from denoisers.base import Audio


def mixed_back(output: Audio, noisy: Audio, share: float) -> Audio:
    """(1 - share) output + share noisy, for an output that is aligned to the input."""
    if not share:
        return output
    mixed = np.float32(share) * noisy
    mixed[: len(output)] += np.float32(1 - share) * output[: len(noisy)]
    return mixed
