"""The element-wise half of each solver step, fused and compiled.

Arrays are C-ordered float32 with frames along the rows' length, so every inner loop runs over
independent frames and vectorises. NumPy's own log and exp would cost a quarter of a step.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from denoisers.base import Matrix

f32 = np.float32
Indices = NDArray[np.int32]
_compiled = njit(cache=True, fastmath={"contract", "arcp"}, error_model="numpy")
_reordered = njit(cache=True, fastmath=True, error_model="numpy")  # sums in any order

#: log2 of the least activation. Smaller ones would turn denormal in products, which is slow.
LEAST = f32(-50)
LOOK_AHEAD = f32(1.7)


@_compiled
def _log2(x: f32) -> f32:
    """Within 2e-7 + rounding, by the series of atanh about the nearest power of two."""
    bits = f32(x).view(np.int32)
    exponent = np.int32(bits - np.int32(0x3F3504F3)) >> np.int32(23)
    mantissa = np.int32(bits - np.int32(exponent << np.int32(23))).view(f32)
    s = (mantissa - f32(1)) / (mantissa + f32(1))
    q = s * s
    series = f32(2.88539128) + q * (f32(0.96147063) + q * f32(0.59897388))
    return f32(f32(np.int32(exponent)) + s * series)


@_compiled
def _exp2(x: f32) -> f32:
    """Within 3e-7 of 2^x, for x within float32's range of exponents."""
    # This sum rounds x to a whole number, and holds that number in its lowest bits.
    shifted = f32(x + f32(1.5 * 2**23))
    r = x - (shifted - f32(1.5 * 2**23))
    high = f32(0.05550713) + r * f32(0.00967554) + r * r * f32(0.00132765)
    p = f32(f32(1) + r * f32(0.69314697) + r * r * (f32(0.24022120) + r * high))
    return np.int32(p.view(np.int32) + (shifted.view(np.int32) << np.int32(23))).view(f32)


@_compiled
def to_shares(rows: Matrix, columns: Matrix) -> Matrix:
    """Copy each row, scaled to sum to one, into a column. Returns the sums; the rest is zero."""
    total = np.zeros(columns.shape[1], f32)
    for start in range(0, len(rows), 16):
        part = rows[start : start + 16]
        for f in range(len(columns)):
            target = columns[f, start : start + 16]
            for t in range(len(part)):
                target[t] = part[t, f]
    columns[:, len(rows) :] = 0
    for f in range(len(columns)):
        for t in range(len(total)):
            total[t] += columns[f, t]
    scale = f32(1) / np.maximum(total, f32(1e-37))
    for f in range(len(columns)):
        for t in range(len(total)):
            columns[f, t] *= scale[t]
    return total


@_compiled
def power_step(h: Matrix, log_h: Matrix, inner: float, outer: float) -> Matrix:
    """H <- (H * M^inner)^outer over each frame's largest value, whose log2 it returns.

    `h` comes in as the multiplier M, and leaves as the new H.
    """
    atoms, frames = h.shape
    peak = np.full(frames, -np.inf, f32)
    for k in range(atoms):
        for t in range(frames):
            log_h[k, t] = f32(outer) * log_h[k, t] + f32(outer * inner) * _log2(h[k, t])
        for t in range(frames):
            # A plain maximum would compile to a masked store, which is slow.
            peak[t] = log_h[k, t] + max(peak[t] - log_h[k, t], f32(0))
    for k in range(atoms):
        for t in range(frames):
            value = log_h[k, t] - peak[t]
            log_h[k, t] = value = value if value > LEAST else LEAST
            h[k, t] = _exp2(value)
    return peak


@_compiled
def divide_and_measure(frames: Matrix, model: Matrix, total: Matrix) -> Matrix:
    """model <- frames / model. Returns each frame's KL divergence, had the model summed to one."""
    divergence = np.zeros(len(total), f32)
    for f in range(len(frames)):
        for t in range(len(total)):
            ratio = frames[f, t] * total[t] / (model[f, t] + f32(1e-30))
            model[f, t] = ratio
            divergence[t] += frames[f, t] * _log2(ratio)
    return divergence


@_compiled
def momentum_step(
    h: Matrix,
    log_h: Matrix,
    velocity: Matrix,
    total: Matrix,
    rate: Matrix,
    keep: Matrix,
    hold: float,
) -> None:
    """A Nesterov step on log2 H, which is then scaled by `hold`, towards a flat H.

    `h` comes in as the multiplier and leaves as the new H. `total` is each frame's sum of H.
    """
    offset = np.log2(total)
    total[:] = 0
    for k in range(len(h)):
        for t in range(len(total)):
            # Close to rate * log2(multiplier), but bounded, which keeps long strides safe.
            push = f32(2.885) * rate[t] * (h[k, t] - f32(1)) / (h[k, t] + f32(1))
            velocity[k, t] = keep[t] * velocity[k, t] + push
            stride = min(LOOK_AHEAD * keep[t] * velocity[k, t] + push, f32(6))
            value = f32(hold) * (log_h[k, t] - offset[t] + stride)
            log_h[k, t] = value if value > LEAST else LEAST
        for t in range(len(total)):
            h[k, t] = _exp2(log_h[k, t])
            total[t] += h[k, t]


@_reordered
def transition_gradient(
    rows: Matrix, now: Indices, now_weight: Matrix, past: Indices, past_weight: Matrix
) -> Matrix:
    """V (H / A V)' for sparse H and V, given as indices and weights per frame. `rows` is A'."""
    gradient, ratio = np.zeros_like(rows), np.empty(now.shape[1], f32)
    for t in range(len(now)):
        ratio[:] = 1e-30
        for j, weight in zip(past[t], past_weight[t]):  # noqa: B905 (numba has no strict zip)
            for i in range(len(ratio)):
                ratio[i] += rows[j, np.uint32(now[t, i])] * weight
        for i in range(len(ratio)):
            ratio[i] = now_weight[t, i] / ratio[i]
        for j, weight in zip(past[t], past_weight[t]):  # noqa: B905
            for i in range(len(ratio)):
                gradient[j, np.uint32(now[t, i])] += ratio[i] * weight
    return gradient


@_reordered
def sparse_product(starts: Indices, columns: Indices, values: Matrix, x: Matrix) -> Matrix:
    """A @ x for A in compressed rows. SciPy's sums in strict order, which takes twice as long."""
    product = np.empty(len(starts) - 1, f32)
    for row in range(len(product)):
        total = f32(0)
        for i in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            total += values[i] * x[np.uint32(columns[i])]
        product[row] = total
    return product
