"""The mask network of `best`, written once for NumPy's arrays and for PyTorch's.

It works on a grid of frames by bands. Small convolutions over that grid share their weights across
frequency, which is what carries over to new voices and noises. Between them, two stacks of
convolutions over time see the whole spectrum at once, and so can follow the pitch and the syllable.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from denoisers.base import Matrix

#: A NumPy array or a PyTorch tensor.
Array = Any
Weights = Mapping[str, Array]

#: Frames of 32 ms, every 16 ms, have this many bins up to 8 kHz.
BINS, BIN_HZ = 257, 31.25
#: Each bin under 4 kHz is a cell of its own. Above that, four bins share one.
CELLS, CELL_OF_BIN = 160, np.r_[:128, np.arange(128, 160).repeat(4), 159]
BANDS, CHANNELS, WIDE_CHANNELS = 20, 32, 128
#: A number is the dilation in time of a convolution over the grid. A tuple is a full-band stack.
LAYERS: tuple[int | tuple[int, ...], ...] = (1, (1, 2, 4), 2, 4, (2, 8, 16), 1)
#: The mask scales magnitudes that are raised to this power, which is close to loudness.
COMPRESSION = 0.3

_AVERAGED_FRAMES = 161
#: How many frames to either side a mask depends on, through the layers and through the features.
LAYERS_REACH, FEATURES_REACH = int(np.hstack(LAYERS).sum()), _AVERAGED_FRAMES - 1

#: Cells x bins, with a one where a bin belongs to a cell.
SPREAD = (np.arange(CELLS)[:, None] == CELL_OF_BIN).astype(np.float32)
_POOL = SPREAD.T / SPREAD.sum(axis=1)
_FRAMES_IN_CACHE = 64


@dataclass(frozen=True)
class Operations:
    """What the two libraries spell differently."""

    convolve: Callable[[Array, Array, Array, int], Array]
    relu: Callable[[Array], Array]
    tanh: Callable[[Array], Array]
    cells_to_bins: Callable[[Array], Array]


def shapes() -> dict[str, tuple[int, ...]]:
    """The shape of each weight. Matrices are inputs x outputs."""
    cells, grid, wide = CELLS // BANDS, BANDS * CHANNELS, WIDE_CHANNELS
    found: dict[str, tuple[int, ...]] = {"in": (2 * cells, CHANNELS), "in.bias": (BANDS, CHANNELS)}
    for index, layer in enumerate(LAYERS):
        if isinstance(layer, int):
            found |= {f"{index}": (9 * CHANNELS, CHANNELS), f"{index}.bias": (CHANNELS,)}
            continue
        found |= {f"{index}.gather": (grid, wide), f"{index}.scatter": (wide, grid)}
        for dilation in layer:
            found |= {f"{index}.{dilation}": (3 * wide, wide), f"{index}.{dilation}.bias": (wide,)}
    return found | {"out": (CHANNELS, cells), "out.bias": (BANDS, cells)}


def features(power: Matrix) -> Matrix:
    """From examples x frames x bins, each cell's level against its own average, and that average.

    Both are relative to the 2.6 s around the frame, so the recording's level does not matter.
    """
    from scipy.ndimage import uniform_filter1d

    cells = power @ _POOL
    loudness = uniform_filter1d(np.sqrt(cells.mean(-1, keepdims=True)), _AVERAGED_FRAMES, axis=1)
    level = np.log(cells / (loudness**2 + 1e-20) + 1e-6)
    average = uniform_filter1d(level, _AVERAGED_FRAMES, axis=1)
    return np.stack([(level - average) / 2, average / 4 + 1], axis=-1)


def mask(weights: Weights, features: Array, ops: Operations) -> Array:
    """Gains of the compressed magnitudes, as examples x frames x bins."""

    def convolved(values: Array, name: str, dilation: int) -> Array:
        return ops.convolve(ops.relu(values), weights[name], weights[f"{name}.bias"], dilation)

    examples, frames = features.shape[:2]
    grid = _times(features.reshape(examples, frames, BANDS, -1), weights["in"]) + weights["in.bias"]
    for index, layer in enumerate(LAYERS):
        if isinstance(layer, int):
            grid = grid + convolved(grid, f"{index}", layer)
            continue
        wide = _times(ops.relu(grid).reshape(examples, frames, 1, -1), weights[f"{index}.gather"])
        for dilation in layer:
            wide = wide + convolved(_normalised(wide), f"{index}.{dilation}", dilation)
        change = _times(ops.relu(_normalised(wide)), weights[f"{index}.scatter"])
        grid = grid + change.reshape(grid.shape)
    cells = _times(ops.relu(grid), weights["out"]) + weights["out.bias"]
    curve = ops.tanh(cells.reshape(examples, frames, CELLS) / 2)
    return ops.cells_to_bins(0.51 * (1 + curve))  # A little over one, so that one can be reached.


def _times(values: Array, matrix: Array) -> Array:
    """One large product over the channels, where `@` would make a small one for each frame."""
    return (values.reshape(-1, len(matrix)) @ matrix).reshape(*values.shape[:-1], -1)


def _normalised(values: Array) -> Array:
    return values * ((values * values).mean(-1, keepdims=True) + 1e-3) ** -0.5


def _convolve(grid: Matrix, kernel: Matrix, bias: Matrix, dilation: int) -> Matrix:
    """Over three frames and three bands, or one band if there is only one. Zeros lie around it.

    The grid is 1 x frames x bands x channels, and the kernel's rows run in that order too.
    """
    _, frames, bands, channels = grid.shape
    earlier, same, later = np.split(kernel, 3)
    margin, step = len(same) // channels // 2, dilation * bands
    padded = np.zeros((frames + 2 * dilation, bands + 2 * margin, channels), np.float32)
    padded[dilation:-dilation, margin : margin + bands] = grid[0]
    neighbours = sliding_window_view(padded.reshape(len(padded), -1), len(same), 1)[:, ::channels]
    output, block = np.empty_like(grid), _FRAMES_IN_CACHE * BANDS // bands
    for start in range(0, frames, block):
        rows = neighbours[start : start + block + 2 * dilation].reshape(-1, len(same))
        total = rows[: -2 * step] @ earlier + rows[step:-step] @ same + rows[2 * step :] @ later
        output[0, start : start + block] = total.reshape(-1, bands, channels) + bias
    return output


NUMPY = Operations(_convolve, lambda x: np.maximum(x, 0), np.tanh, lambda x: x[..., CELL_OF_BIN])
