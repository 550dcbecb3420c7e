"""The non-negative vector autoregression (N-VAR) that predicts activations from earlier ones."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from denoisers.base import TINY, Matrix, unit_sum

#: Training keeps this many activations of each frame, which makes it linear in the atoms.
STRONGEST = 64
#: Transitions under RARE, nine in ten of a large A, all get one small probability. That keeps
#: every atom reachable, and prediction sparse.
RARE, UNSEEN = 1e-5, np.float32(1e-7)


def _strongest(h: Matrix) -> tuple[NDArray[np.int32], Matrix]:
    """Indices and unit-sum weights of each frame's largest activations, frames x kept."""
    frames, kept = np.ascontiguousarray(h.T), min(STRONGEST, len(h))
    index = np.sort(np.argpartition(frames, -kept)[:, -kept:])
    weight = unit_sum(np.take_along_axis(frames, index, axis=1).T).T
    return index.astype(np.int32), weight.astype(np.float32)


def fit_transitions(activations: Iterable[Matrix], order: int = 1, steps: int = 10) -> Matrix:
    """A, atoms x (order * atoms), such that h[t] ~ A @ (h[t-1], ..., h[t-order]) (eq. 7).

    Each item holds one utterance, atoms x frames; no pair of frames spans two of them.
    """
    from denoisers.kernels import transition_gradient

    parts, n_atoms = [], 0
    for h in activations:
        n_atoms, (index, weight) = len(h), _strongest(h)
        count = max(len(index) - order, 0)
        lags = [slice(order - lag, order - lag + count) for lag in range(1, order + 1)]
        past = np.hstack([index[rows] + lag * n_atoms for lag, rows in enumerate(lags)])
        parts.append((index[order:], weight[order:], past, np.hstack([weight[r] for r in lags])))
    now, now_weight, past, past_weight = map(np.vstack, zip(*parts, strict=True))

    exposure = np.bincount(past.ravel(), past_weight.ravel(), order * n_atoms).astype(np.float32)
    rows = np.full((order * n_atoms, n_atoms), 1 / (order * n_atoms), np.float32)
    for _ in range(steps):
        rows *= transition_gradient(rows, now, now_weight, past, past_weight)
        # PLCA keeps each column a distribution. Several lags must be free to weigh differently.
        rows /= (rows.sum(axis=1) if order == 1 else exposure)[:, None] + TINY
        np.maximum(rows, TINY, out=rows)
    rows[rows < RARE] = UNSEEN
    return rows.T


def predictor(transitions: Matrix) -> Callable[[Matrix], Matrix]:
    """The function past -> A @ past (eq. 3), which visits only the transitions that were seen."""
    from scipy.sparse import csr_array

    from denoisers.kernels import sparse_product

    seen = csr_array(transitions - UNSEEN)
    product = partial(sparse_product, seen.indptr, seen.indices, seen.data)
    return lambda past: product(past) + UNSEEN * past.sum()
