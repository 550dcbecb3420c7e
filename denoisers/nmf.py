"""Non-negative matrix factorisation, V ~ W H, by the rules of the sparse NMF paper.

V is bins x frames, W bins x atoms with unit-sum columns, H atoms x frames. Equation numbers are
those of doi:10.1007/978-3-642-35292-8_22.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from denoisers.base import TINY, Matrix, unit_sum
from denoisers.kl import aligned, by_blocks

Cost = Literal["kl", "euclidean"]
Reading = Literal["spread", "multiplier", "rescaled", "printed"]

#: Values of V and H solved at once. With their working copies they fill 512 kB of a core's cache.
_BLOCK = 2**16


@dataclass(frozen=True)
class Factorisation:
    """How a dictionary is learned."""

    n_bases: int
    cost: Cost = "kl"
    alpha_w: float = 0.0
    starts: int = 10
    als_steps: int = 5
    steps: int = 50


def _least_squares(basis: Matrix, target: Matrix) -> Matrix:
    """Ridge regression, clipped above zero, where multiplicative updates would stick."""
    gram = (basis.T @ basis).astype(np.float64)
    # Spectra are nearly collinear. Without a ridge the clipped solution fits worse, and is so
    # unstable that a rounding error, such as a change of input gain, gives another dictionary.
    gram.flat[:: len(gram) + 1] += 0.1 * gram.diagonal().mean() + TINY
    solution: Matrix = np.linalg.inv(gram).astype(np.float32) @ (basis.T @ target)
    np.maximum(solution, 1e-6 * solution.max() + TINY, out=solution)
    return solution


def best_als_start(
    v: Matrix, how: Factorisation, rng: np.random.Generator
) -> tuple[Matrix, Matrix]:
    """W and H of the alternating least squares run with the least Euclidean error (sec. 4.2)."""

    def run() -> tuple[Matrix, Matrix]:
        w: Matrix = rng.random((len(v), how.n_bases), np.float32)
        for _ in range(how.als_steps):
            h = _least_squares(unit_sum(w), v)
            w = _least_squares(h.T, v.T).T
        return unit_sum(w), h * w.sum(axis=0)[:, None]

    runs = (run() for _ in range(how.starts))
    return min(runs, key=lambda wh: float(np.linalg.norm(v - wh[0] @ wh[1])))


def learn_dictionary(v: Matrix, how: Factorisation, seed: int) -> Matrix:
    """W by eq. 3, from the best start. `alpha_w` is eq. 4's exponent, spread over the steps."""
    v = np.ascontiguousarray(v / (v.mean() or 1) + TINY, np.float32)
    w, h = best_als_start(v, how, np.random.default_rng(seed))
    ratio = np.empty_like(v)
    for _ in range(how.steps):
        if how.cost == "kl":
            h *= w.T @ np.divide(v, np.matmul(w, h, out=ratio), out=ratio)
            w *= np.divide(v, np.matmul(w, h, out=ratio), out=ratio) @ h.T / (h.sum(axis=1) + TINY)
        else:
            h *= w.T @ v / (w.T @ w @ h + TINY)
            w *= v @ h.T / (w @ (h @ h.T) + TINY)
        h = np.maximum(h * w.sum(axis=0)[:, None], TINY)
        w = np.maximum(unit_sum(w ** ((1 + how.alpha_w) ** (1 / how.steps))), TINY)
    return w


def sparse_activations(
    v: Matrix,
    w: Matrix,
    *,
    alpha_h: float = 0.0,
    omega: float = 1.0,
    steps: int = 50,
    update: Reading = "spread",
    cost: Cost = "kl",
) -> Matrix:
    """H for a fixed W by eq. 4, from a flat start, in single precision.

    With M the multiplier of eq. 3, every reading of eq. 4 is H <- (H * M^a)^b:

    ========== =================== ======================= ======================
    update     a                   b                       frame's level restored
    ========== =================== ======================= ======================
    printed    omega               1 + alpha_h             no
    rescaled   omega               1 + alpha_h             after each step
    multiplier omega (1 + alpha_h) 1                       after each step
    spread     omega               (1 + alpha_h)^(1/steps) after each step
    ========== =================== ======================= ======================
    """
    inner = omega * (1 + alpha_h) if update == "multiplier" else omega
    outer = {"multiplier": 1.0, "spread": (1 + alpha_h) ** (1 / steps)}.get(update, 1 + alpha_h)
    inner, outer, w = float(inner), float(outer), w.astype(np.float32)
    n_atoms, from_flat = w.shape[1], w.T / w.sum(axis=1)
    gram = w.T @ w if cost == "euclidean" else w

    def solve(frames: Matrix, level: Matrix) -> Matrix:
        from denoisers.kernels import power_step

        # A frame's scale does not steer its shape. So H keeps a peak of one, which no reading
        # can overflow, and `scale` follows log2 of its true peak over the frame's sum.
        h, scale = aligned((n_atoms, len(level))), -np.log2(n_atoms)
        log_h, ratio = aligned(h.shape, 0), aligned(frames.shape)
        projected = w.T @ frames if cost == "euclidean" else h
        drift = (outer - 1) * np.log2(level + TINY)
        for step in range(steps):
            if cost == "euclidean":
                np.divide(projected, gram @ h if step else gram.sum(axis=1)[:, None], out=h)
            elif step:
                np.matmul(w.T, np.divide(frames, np.matmul(w, h, out=ratio), out=ratio), out=h)
            else:
                np.matmul(from_flat, frames, out=h)
            peak = power_step(h, log_h, inner, outer)
            if update == "printed":
                scale = outer * (1 - inner) * scale + drift + peak
        if update == "printed":
            h *= np.where(level > 0, level * np.exp2(scale), 0)
        elif cost == "kl":
            h *= level / h.sum(axis=0)
        else:
            h *= level * np.sum(h * projected, axis=0) / np.sum(h * (gram @ h), axis=0)
        return h

    return by_blocks(solve, v, n_atoms, _BLOCK // (len(v) + n_atoms))
