"""Sparse sums of exemplars that span several Mel frames (Gemmeke, Virtanen and Hurmalainen, 2011).

The defaults are those of its use as a rival in the exemplar paper. It is not causal: a frame's
gain draws on the `span` - 1 frames after it. A window is flattened band by band.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from denoisers.base import TINY, Audio, Enhancer, Matrix, Spectrum, Training, require, wiener_gain
from denoisers.dictionary import Sampling, Supervised, mel_filters, random_shift, require_frames
from denoisers.kl import STEPS, Solver
from denoisers.stft import BLOCK_FRAMES, Stft


def pick_windows(
    signals: Sequence[Audio],
    source: str,
    sampling: Sampling,
    filters: Matrix,
    span: int,
    count: int,
) -> Matrix:
    """Training windows, bands x span x count, each from within one recording."""
    runs = [filters @ magnitude for magnitude in sampling.spectrograms(signals)]
    ends = np.cumsum([run.shape[1] for run in runs])
    starts = np.concatenate(
        [np.arange(end - run.shape[1], end - span + 1) for run, end in zip(runs, ends, strict=True)]
    )
    require_frames(count, len(starts), f"{source}, less {span - 1} frames at each recording's end,")
    chosen = starts[random_shift(len(starts), count, sampling.seed)]
    return np.hstack(runs)[:, chosen + np.arange(span)[:, None]]


def balance(windows: Matrix) -> tuple[Matrix, Matrix]:
    """Scale windows to unit length and bands to equal length. Also returns the bands' weights."""
    energy = np.square(windows, dtype=np.float64).sum(axis=1)
    band = np.ones(len(energy))
    for _ in range(50):
        band = 1 / (energy @ (1 / (band @ energy + TINY)) + TINY)
        band /= band.mean()
    scale = np.sqrt(band[:, None] / (band @ energy + TINY)).astype(np.float32)
    return windows * scale[:, None], np.sqrt(band).astype(np.float32)


def band_gains(mel: Matrix, atoms: Matrix, solve: Callable[[Matrix], Matrix]) -> Matrix:
    """Speech's share of each band and frame, over all the windows that cover the frame.

    `atoms` is bands x span x count. Its first half is speech, and its second half noise.
    """
    bands, span, count = atoms.shape
    # A clip shorter than one window is mirrored to fill it.
    mel = np.pad(mel, ((0, 0), (0, max(span - mel.shape[1], 0))), "symmetric")
    windows = sliding_window_view(mel, span, axis=1).swapaxes(1, 2)
    sources = np.split(atoms.reshape(-1, count), 2, axis=1)
    sums = np.zeros((2, *mel.shape), np.float32)
    for start in range(0, windows.shape[2], BLOCK_FRAMES):
        h = solve(windows[:, :, start : start + BLOCK_FRAMES].reshape(bands * span, -1))
        for total, w, activations in zip(sums, sources, np.split(h, 2), strict=True):
            rebuilt = (w @ activations).reshape(bands, span, -1)
            for lag in range(span):
                total[:, start + lag :][:, : h.shape[1]] += rebuilt[:, lag]
    return wiener_gain(*sums)


def _spread(filters: Matrix) -> Matrix:
    """Bins x bands weights that interpolate band gains. The two end bins copy their neighbours."""
    weights = filters.T.copy()
    weights[0, 0] = weights[-1, -1] = 1
    spread: Matrix = weights / weights.sum(axis=1, keepdims=True)
    return spread


def _mel_frames(audio: Audio, stft: Stft, filters: Matrix) -> Matrix:
    """The Mel magnitudes of the very frames that `stft.apply` will filter."""
    padded = np.pad(audio, (stft.overlap, stft.window))
    return np.hstack([filters @ block for block in stft.magnitudes(padded)])


@dataclass(frozen=True, kw_only=True)
class SparseExemplar(Supervised):
    """Explain each window of `span` noisy frames by speech and noise windows from training.

    The lambdas weight an L1 penalty on each source's activations, for atoms of unit length.
    """

    mel_bands: int = 26
    span: int = 12
    lambda_speech: float = 1.0
    lambda_noise: float = 0.0
    steps: int = STEPS

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self, "mel_bands", 2, 128)
        require(self, "span", 1, 100)
        require(self, "lambda_speech lambda_noise", 0, 100)
        require(self, "steps", 1)

    def fit(self, training: Training) -> Enhancer:
        sampling = self.sampling(training.sample_rate, training.seed)
        stft = sampling.stft
        filters = mel_filters(stft, training.sample_rate, self.mel_bands)
        how = sampling, filters, self.span, self.n_bases
        speech = training.once(pick_windows, training.speech, "speech", *how)
        noise = training.once(pick_windows, training.noise, "noise", *how)
        atoms, weights = balance(np.dstack([speech, noise]))
        penalty = np.repeat([self.lambda_speech, self.lambda_noise], self.n_bases)
        solve = Solver(atoms.reshape(-1, len(penalty)), self.steps, penalty)
        spread = _spread(filters)

        def enhance(noisy: Audio) -> Audio:
            gains = band_gains(_mel_frames(noisy, stft, weights[:, None] * filters), atoms, solve)

            def process(spectrum: Spectrum) -> Spectrum:
                nonlocal gains
                block, gains = np.split(gains, [spectrum.shape[1]], axis=1)
                return spectrum * (spread @ block).astype(np.float32, copy=False)

            return stft.apply(process, noisy)

        return enhance
