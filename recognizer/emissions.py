"""Log likelihoods of frames under Gaussian mixtures, as one matrix product.

A diagonal Gaussian's log density is linear in a frame's moments [1, x, x^2], and the same
moments, summed, are all that re-estimation needs.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from recognizer import kernels
from recognizer.errors import RecognizerError
from recognizer.features import HTK_LOG_ZERO, Features
from recognizer.hmm import State
from recognizer.kernels import Indices


@dataclass(frozen=True, eq=False)
class Gaussians:
    """Coefficients (gaussians, 1 + 2 dim); state s owns rows bounds[s]:bounds[s + 1].

    Moments are taken about `centre`, so that float32 is enough for features far from zero.
    """

    coefficients: Features
    bounds: Indices
    centre: Features

    def moments(self, features: Features) -> Features:
        """[1, x, x^2] of each frame: (frames, 1 + 2 dim)."""
        moments = np.empty((len(features), self.coefficients.shape[1]), np.float32)
        kernels.expand(features, self.centre, moments)
        return moments

    def log_likelihoods(self, moments: Features) -> tuple[Features, Features]:
        """Of each weighted Gaussian (gaussians, frames) and of each state (states, frames)."""
        gaussians = self.coefficients @ moments.T
        states = np.empty((len(self.bounds) - 1, len(moments)), np.float32)
        kernels.sum_gaussians(gaussians, self.bounds, states)
        return gaussians, states

    def select(self, states: Indices) -> tuple[Gaussians, Indices]:
        """The Gaussians of some states only, and the rows that they had here."""
        first = self.bounds.take(states)
        sizes = self.bounds[1:].take(states) - first
        bounds = _bounds(sizes)
        rows = np.arange(bounds[-1], dtype=np.uint32) + (first - bounds[:-1]).repeat(sizes)
        return Gaussians(self.coefficients.take(rows, axis=0), bounds, self.centre), rows


def stack_gaussians(states: Sequence[State]) -> Gaussians:
    """All the states' Gaussians, ready to score frames."""
    means = np.vstack([state.means for state in states])
    centre = means.mean(axis=0).astype(np.float32)
    means -= centre
    precisions = 1 / np.vstack([state.variances for state in states])
    constants = np.concatenate([np.log(state.weights) - state.gconsts / 2 for state in states])
    constants -= (means**2 * precisions).sum(axis=1) / 2
    coefficients = np.column_stack([constants, means * precisions, -precisions / 2])
    bounds = _bounds(np.array([len(state.weights) for state in states], np.uint32))
    return Gaussians(coefficients.astype(np.float32), bounds, centre)


def checked_features(features: ArrayLike, dim: int) -> Features:
    """The features as float32, if they are fit to be scored."""
    frames = np.require(features, np.float32, ["C", "W"])  # one layout, so one compiled version
    if frames.shape[1:] != (dim,):
        raise RecognizerError(f"expected features of shape (frames, {dim}), not {frames.shape}")
    if not np.isfinite(frames).all():
        raise RecognizerError("the features hold NaN or infinite values")
    if (frames == HTK_LOG_ZERO).any():
        raise RecognizerError(
            "a log energy of -1e10, HTK's mark of digital silence, would swamp every likelihood; "
            "start from the audio, with min_log_energy=0"
        )
    return frames


def _bounds(sizes: Indices) -> Indices:
    bounds = np.zeros(len(sizes) + 1, np.uint32)
    np.add.accumulate(sizes, out=bounds[1:])
    return bounds
