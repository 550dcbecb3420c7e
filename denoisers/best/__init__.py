"""Our own method: a trained network that gives each bin a gain. See docs/best.md."""

import filecmp
from dataclasses import dataclass
from math import prod
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from denoisers.base import (
    Audio,
    Denoiser,
    DenoiserError,
    Enhancer,
    Matrix,
    Spectrum,
    Training,
    require,
    rms,
)
from denoisers.best import network
from denoisers.best.network import BINS, COMPRESSION, FEATURES_REACH, LAYERS_REACH
from denoisers.heard import is_heard
from denoisers.muting import skipping_mutes
from denoisers.stft import Framing

SHIPPED_WEIGHTS = Path(__file__).with_name("weights.npz")
FRAMING = Framing(window_ms=32, shift_ms=16, taper="hann")


@dataclass(frozen=True, kw_only=True)
class Best(Denoiser):
    """`weights` is a file from `python -m bench train`. `strength` scales each gain in dB."""

    weights: Path | None = None
    strength: float = 0.9

    def __post_init__(self) -> None:
        require(self, "strength", 0.1, 2)
        read_weights(*self.files)

    @property
    def files(self) -> tuple[Path]:
        return (self.weights or SHIPPED_WEIGHTS,)

    @property
    def parameter_count(self) -> int:
        return sum(map(prod, network.shapes().values()))

    def has_heard(self, utterance_name: str) -> bool:
        return is_heard(utterance_name) and filecmp.cmp(*self.files, SHIPPED_WEIGHTS, shallow=False)

    def fit(self, training: Training) -> Enhancer:
        stft, weights = FRAMING.stft(training.sample_rate), read_weights(*self.files)
        exponent = np.float32(self.strength / COMPRESSION)

        def enhance(noisy: Audio) -> Audio:
            level = rms(noisy)
            scaled = noisy / level
            blocks = stft.blocks_in_context(scaled, FEATURES_REACH + LAYERS_REACH)

            def process(spectrum: Spectrum) -> Spectrum:
                spectrum *= _mask(weights, *next(blocks)).T ** exponent
                return spectrum

            return level * stft.apply(process, scaled)

        return skipping_mutes(enhance, training.sample_rate)


def _mask(weights: network.Weights, magnitudes: Matrix, own: slice) -> Matrix:
    """Frames x bins, for the `own` frames of a block. Bins over 8 kHz follow the octave below."""
    bins, frames = magnitudes.shape
    power = np.zeros((1, frames, BINS), np.float32)
    power[0, :, :bins] = magnitudes[:BINS].T ** 2
    first = max(own.start - LAYERS_REACH, 0)
    features = network.features(power)[:, first : own.stop + LAYERS_REACH]
    mask: Matrix = network.mask(weights, features, network.NUMPY)[0].clip(1e-3, 1)
    mask = mask[own.start - first : own.stop - first, :bins]
    if bins <= BINS:
        return mask
    above = mask[:, BINS // 2 :].mean(axis=1, keepdims=True)
    return np.hstack([mask, above.repeat(bins - BINS, axis=1)])


def read_weights(path: Path) -> network.Weights:
    try:
        with np.load(path) as file:
            weights = {name: file[name].astype(np.float32) for name in file}
    except OSError as error:
        raise DenoiserError(f"cannot read the weights {path}: {error.strerror}") from error
    except ValueError, TypeError, EOFError, BadZipFile:
        weights = {}
    fits = {name: each.shape for name, each in weights.items()} == network.shapes()
    if not (fits and all(np.isfinite(each).all() for each in weights.values())):
        raise DenoiserError(f"{path} holds no weights from `python -m bench train`")
    return weights
