"""Activations of a fixed dictionary under the Kullback-Leibler divergence.

V is bins x frames, W bins x atoms, H atoms x frames. Frames are solved independently, in blocks.
"""

from collections.abc import Callable
from math import prod

import numpy as np
from numpy.typing import ArrayLike

from denoisers import blas
from denoisers.base import TINY, DenoiserError, Matrix

#: Activations solved at once: enough for efficient products, few enough for the processor's cache.
_BLOCK = 2**20

# These were fitted so that the default comes closest to 100 plain updates on development speech.
STEPS = 18
_COARSE_BANDS = 112
_FIRST_RATE, _LAST_RATE, _MOMENTUM, _WARM_UP = 1.5, 2.2, 0.75, 7
#: Momentum alone gives a sparser H than plain updates of equal divergence, and that enhances
#: worse. So each of the first STEPS shrinks log H by this factor.
_FLATTEN = 0.964


def aligned(shape: tuple[int, ...], values: ArrayLike | None = None) -> Matrix:
    """A float32 array that starts on a cache line, so that no vector load straddles two."""
    spare = np.empty(prod(shape) + 16, np.float32)
    array = spare[-spare.ctypes.data % 64 // 4 :][: prod(shape)].reshape(shape)
    if values is not None:
        array[:] = values
    return array


def by_blocks(
    solve: Callable[[Matrix, Matrix], Matrix], v: Matrix, n_atoms: int, most_frames: int
) -> Matrix:
    """`solve(frames scaled to sum to one, their sums)` over equal blocks of frames.

    `most_frames` is raised to 256, below which the products are not efficient.
    """
    from denoisers.kernels import to_shares

    blas.warm_up()
    count = v.shape[1]
    blocks = count // max(most_frames, 256) + 1
    size = 16 * (count // (16 * blocks) + 1)
    h = np.empty((n_atoms, count), np.float32)
    for start in range(0, count, size):
        rows = np.ascontiguousarray(v.T[start : start + size], np.float32)
        frames = aligned((len(v), len(rows) + -len(rows) % 16))  # in whole cache lines
        h[:, start : start + size] = solve(frames, to_shares(rows, frames))[:, : len(rows)]
    return h


def _pooling(w: Matrix, bands: int) -> Callable[[Matrix], Matrix]:
    """Sums bins into narrow bands where the dictionary has its weight, and wide ones elsewhere."""
    # Few atoms would overfit the bands, and are cheap anyway.
    if len(w) < 1.5 * bands or 2 * w.shape[1] < len(w):
        return lambda matrix: matrix
    weight = np.cumsum(w.mean(axis=1) ** 0.65)
    edges = sorted(set(np.searchsorted(weight, np.arange(1, bands) * weight[-1] / bands)) - {0})
    return lambda matrix: np.array([band.sum(axis=0) for band in np.split(matrix, edges)])


def kl_activations(
    V: ArrayLike,
    W: ArrayLike,
    *,
    steps: int = STEPS,
    penalty: ArrayLike | None = None,
    sparsity: float = 0.0,
) -> Matrix:
    """Non-negative H that makes W @ H close to V in generalised KL divergence.

    Multiplicative updates are extrapolated with momentum, and a frame whose divergence rises
    falls back towards plain updates. On speech, the default is close to 100 plain updates.

    Parameters
    ----------
    V : bins x frames, non-negative
    W : bins x atoms, non-negative, with columns that need not be normalised
    steps : updates in all. Up to 14 of them, the first, work on pooled bands.
    penalty : weight of each atom's activation in an added L1 term
    sparsity : weight of sparse PLCA's entropic prior, for frames that sum to one

    Returns
    -------
    H : atoms x frames, float32

    Examples
    --------
    >>> kl_activations([[1.0], [4.0]], [[1.0, 0.0], [0.0, 2.0]]).round(3).tolist()
    [[1.0], [2.0]]
    """
    v, w = np.asarray(V), np.asarray(W)
    if v.ndim != 2 or w.ndim != 2 or len(v) != len(w) or not w.size:
        raise DenoiserError(f"V is bins x frames and W bins x atoms, not {v.shape} and {w.shape}")
    for name, x in {"V": v, "W": w, "penalty": penalty, "sparsity": sparsity}.items():
        x = np.asarray(0 if x is None else x)
        if np.iscomplexobj(x) or not x.min(initial=0) >= 0:
            raise DenoiserError(f"{name} must be real and non-negative")
        peak = float(x.max(initial=0))
        if peak > 1e30 or (name in ("V", "W") and 0 < peak < 1e-25):
            raise DenoiserError(f"{name} reaches {peak:g}, out of single precision's safe range")
    if steps < 1:
        raise DenoiserError(f"steps must be at least 1, not {steps}")
    return Solver(w.astype(np.float32, copy=False), steps, penalty, sparsity)(v)


class Solver:
    """`kl_activations` with the work on the dictionary done once, and no check of the input."""

    def __init__(
        self, w: Matrix, steps: int = STEPS, penalty: ArrayLike | None = None, sparsity: float = 0.0
    ) -> None:
        # An L1 term is one more bin, in which the data is zero and the atoms hold their weights.
        mass = w.sum(axis=0) + np.asarray(0 if penalty is None else penalty, np.float32)
        self._scale = np.divide(1, mass, out=np.zeros_like(mass), where=mass > 1e-35)
        self._w = np.multiply(w, self._scale, dtype=np.float32)
        self._covered = self._w.any(axis=1)
        self._steps, self._sparsity = steps, np.float32(sparsity)
        # The early steps need no fine detail, and cost a fraction without it.
        early = min(steps, STEPS)
        ends = 4 * early // 9, 7 * early // 9, steps
        sizes = _COARSE_BANDS, max(len(w) // 2, _COARSE_BANDS), len(w)
        pools = [_pooling(self._w, size) for size in sizes]
        self._stages = [
            (pool, pool(self._w), range(start + 1, end + 1))
            for pool, start, end in zip(pools, (0, *ends), ends, strict=False)
        ]

    def __call__(self, v: Matrix) -> Matrix:
        # No activation can explain a bin that no atom reaches.
        v = v if self._covered.all() else v * self._covered[:, None]
        n_atoms = self._w.shape[1]
        return by_blocks(self._solve, v, n_atoms, _BLOCK // n_atoms)

    def _solve(self, frames: Matrix, level: Matrix) -> Matrix:
        from denoisers.kernels import divide_and_measure, momentum_step

        h = aligned((self._w.shape[1], len(level)), 1)
        log_h, velocity = aligned(h.shape, 0), aligned(h.shape, 0)
        total, trust = np.full_like(level, len(h)), np.ones_like(level)
        for pool, w, steps in self._stages:
            bands = pool(frames)
            ratio, best = aligned(bands.shape), np.full_like(total, np.inf)
            for step in steps:
                divergence = divide_and_measure(bands, np.matmul(w, h, out=ratio), total)
                shares = h / total if self._sparsity else h
                multiplier = np.matmul(w.T, ratio, out=h if step < self._steps else velocity)
                if self._sparsity:
                    divergence += self._add_entropy(multiplier, shares)
                if step == self._steps:
                    break
                # Graded, so that a rounding error cannot tip a frame onto another path.
                overshoot = np.clip(10 * (divergence / (best + TINY) - 1.02), 0, 1)
                trust *= 1 - 0.4 * overshoot
                best = np.minimum(best, np.abs(divergence))
                warmth = min(step / _WARM_UP, 1)
                rate = _FIRST_RATE + (_LAST_RATE - _FIRST_RATE) * warmth
                keep = _MOMENTUM * warmth * np.sqrt(trust) * (1 - overshoot)
                hold = _FLATTEN if step < STEPS else 1.0
                momentum_step(h, log_h, velocity, total, 1 + (rate - 1) * trust, keep, hold)
        # A last plain update, which cannot raise the divergence and restores each frame's sum.
        h *= multiplier
        h *= level / total
        h *= self._scale[:, None]
        return h

    def _add_entropy(self, multiplier: Matrix, shares: Matrix) -> Matrix:
        """Add the entropic prior's gradient to the multiplier, and return its cost in bits."""
        logs = np.log(shares)
        entropy = -np.sum(shares * logs, axis=0)
        np.maximum(multiplier + self._sparsity * (logs + entropy), 1e-3, out=multiplier)
        cost: Matrix = self._sparsity * entropy / np.float32(np.log(2))
        return cost
