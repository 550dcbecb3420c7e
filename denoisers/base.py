"""What every denoiser has in common.

A denoiser is a frozen set of parameters. Fitting it on training data gives a function from noisy
audio to audio of the same length and alignment. It never sees the clean reference.

Audio is one-dimensional float32 on the +-1 scale. Spectrograms are bins x frames.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import call
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

Audio = NDArray[np.float32]
Matrix = NDArray[np.floating[Any]]
Spectrum = NDArray[np.complex64]
Enhancer = Callable[..., Audio]

#: Keeps divisions finite while staying far from float32's slow denormal range.
TINY = 1e-15

#: Side information. The first two narrow the training data; the last reaches the enhancer as
#: the keyword `end_points`, the first and last sample of speech.
NOISE_TYPE, SPEAKER, END_POINTS = "noise type", "speaker", "clean end points"

Supervision = Literal["none", "noise", "speaker", "speaker_noise"]
SUPERVISION: dict[Supervision, tuple[str, ...]] = {
    "none": (),
    "noise": (NOISE_TYPE,),
    "speaker": (SPEAKER,),
    "speaker_noise": (NOISE_TYPE, SPEAKER),
}


class DenoiserError(ValueError):
    """A setting or training set that a denoiser cannot work with."""


@dataclass(frozen=True)
class Training:
    """What a denoiser may learn from.

    `once(learner, *arguments)` returns `learner(*arguments)`, an array. A harness replaces it
    with a cache, so pass everything that the result depends on as an argument.
    """

    sample_rate: int
    speech: Sequence[Audio] = ()
    noise: Sequence[Audio] = ()
    seed: int = 0
    once: Callable[..., NDArray[Any]] = call


class Denoiser(ABC):
    """Subclass as a frozen dataclass whose fields are the parameters."""

    #: The parts of `Training` that `fit` reads. A harness leaves the others empty.
    learns_from: ClassVar[tuple[str, ...]] = ()

    @property
    def side_information(self) -> tuple[str, ...]:
        """What the denoiser is told about each test utterance."""
        return ()

    def has_heard(self, utterance_name: str) -> bool:
        """Whether weights that it brings along learned from this utterance's speaker."""
        return False

    @abstractmethod
    def fit(self, training: Training) -> Enhancer:
        """Learn what is needed, and return the function that denoises."""


def require(owner: object, names: str, low: float, high: float = np.inf) -> None:
    """Refuse any of the space-separated parameters of `owner` that is outside low..high."""
    for name in names.split():
        value = getattr(owner, name)
        if not (low <= value <= high and np.isfinite(value)):
            allowed = f"at least {low:g}" if high == np.inf else f"between {low:g} and {high:g}"
            raise DenoiserError(f"{name} must be {allowed}, not {value}")


def rms(audio: Audio) -> float:
    """Root mean square, or 1 for silence, so that it is always safe to divide by."""
    return float(np.sqrt(np.square(audio, dtype=np.float64).sum() / max(len(audio), 1))) or 1.0


def unit_sum(matrix: Matrix) -> Matrix:
    """Scale each column to sum to one. A column of zeros stays zero."""
    scaled: Matrix = matrix / np.maximum(matrix.sum(axis=-2, keepdims=True), TINY**2)
    return scaled


def wiener_gain(speech: Matrix, noise: Matrix) -> Matrix:
    """Share of each bin that the speech model explains."""
    return speech / (speech + noise + TINY**2)
