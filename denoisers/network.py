"""A small residual network of dilated convolutions over time, with its gradient and optimiser.

Arrays are frames x examples x channels, in float32.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from denoisers.base import Matrix


def times(values: Matrix, matrix: Matrix) -> Matrix:
    """One large product over the channels, where `@` would make a small one for each frame."""
    return (values.reshape(-1, len(matrix)) @ matrix).reshape(*values.shape[:-1], -1)


def _with_neighbours(x: Matrix, reach: int) -> Matrix:
    """Each frame beside those `reach` before and after it, and a constant for the bias."""
    width = x.shape[2]
    wide = np.zeros((*x.shape[:2], (3 if reach else 1) * width + 1), np.float32)
    wide[..., :width], wide[..., -1] = x, 1
    if reach:
        wide[reach:, :, width : 2 * width] = x[:-reach]
        wide[:-reach, :, 2 * width : -1] = x[reach:]
    return wide.reshape(-1, wide.shape[2])


@dataclass(frozen=True)
class Network:
    """Its weights are one flat array, which makes them simple to update and to store."""

    inputs: int
    width: int
    reaches: tuple[int, ...]
    outputs: int

    @property
    def _shapes(self) -> list[tuple[int, int]]:
        hidden = [(3 * self.width + 1, self.width)] * len(self.reaches)
        return [(self.inputs + 1, self.width), *hidden, (self.width + 1, self.outputs)]

    @property
    def size(self) -> int:
        return sum(rows * columns for rows, columns in self._shapes)

    def _layers(self, weights: Matrix) -> list[Matrix]:
        ends = np.cumsum([0, *(rows * columns for rows, columns in self._shapes)])
        return [
            weights[a:b].reshape(s) for (a, b), s in zip(pairwise(ends), self._shapes, strict=True)
        ]

    def initial(self, rng: np.random.Generator) -> Matrix:
        layers = [rng.normal(0, 0.5 / np.sqrt(shape[0]), shape) for shape in self._shapes]
        layers[-1] *= 0.1
        return np.concatenate([layer.ravel() for layer in layers], dtype=np.float32)

    def forward(self, weights: Matrix, x: Matrix) -> tuple[Matrix, Callable[[Matrix], Matrix]]:
        """The output, and the function from the loss's gradient in it to that in the weights."""
        first, *hidden, last = self._layers(weights)
        shape, width = (*x.shape[:2], -1), self.width
        seen, opened = [_with_neighbours(x, 0)], []
        h = seen[0] @ first
        for layer, reach in zip(hidden, self.reaches, strict=True):
            seen.append(_with_neighbours(h.reshape(shape), reach))
            opened.append(np.maximum(seen[-1] @ layer, 0))
            h += opened[-1]
        seen.append(_with_neighbours(h.reshape(shape), 0))

        def backward(error: Matrix) -> Matrix:
            error = error.reshape(-1, self.outputs)
            gradients, back = [seen[-1].T @ error], (error @ last[:-1].T).reshape(shape)
            for index, reach in reversed(list(enumerate(self.reaches))):
                error = back.reshape(-1, width) * (opened[index] > 0)
                gradients.append(seen[index + 1].T @ error)
                wide = (error @ hidden[index][:-1].T).reshape(shape)
                back += wide[..., :width]
                back[:-reach] += wide[reach:, :, width : 2 * width]
                back[reach:] += wide[:-reach, :, 2 * width :]
            gradients.append(seen[0].T @ back.reshape(-1, width))
            return np.concatenate([gradient.ravel() for gradient in reversed(gradients)])

        return (seen[-1] @ last).reshape(shape), backward


def adam(weights: Matrix, gradient: Callable[[], Matrix], rates: Iterable[float]) -> None:
    """Descend in place, a step for each learning rate (Kingma and Ba, 2015)."""
    mean, square = np.zeros_like(weights), np.zeros_like(weights)
    for step, rate in enumerate(rates, 1):
        slope = gradient()
        mean += 0.1 * (slope - mean)
        square += 0.01 * (slope**2 - square)
        size = float(rate * np.sqrt(1 - 0.99**step) / (1 - 0.9**step))
        weights -= size * mean / (np.sqrt(square) + 1e-12)
