"""Our own method: a small learned mask, blended with log-MMSE.

The network sees Mel band levels relative to the recording's own noise floor. For each band and
frame it gives the offset and slope of a logistic curve over each bin's SNR, so it decides where
speech is, while the harmonics come from the audio. It is much the better on speech like its
training data. Log-MMSE assumes nothing about speech, and keeps the blend safe on any other.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from denoisers import gains
from denoisers.augmentation import Mixer
from denoisers.base import Audio, Enhancer, Matrix, Spectrum, Training, require, rms, unit_sum
from denoisers.dictionary import mel_filters
from denoisers.muting import skipping_mutes
from denoisers.network import Network, adam, times
from denoisers.stft import Framed, Stft, Taper
from denoisers.tracking import DecisionDirected, Gerkmann

#: Frames in a training example, and over which the noise floor is taken: 2.6 s.
SPAN = 160
#: A frame's mask depends on no frame further away: two such averages, and the network's reach.
REACH = SPAN + 20
#: Magnitudes are compared, and gains blended, at this power, which is close to loudness.
COMPRESSION = 0.3


def _average(values: Matrix, frames: int = SPAN) -> Matrix:
    from scipy.ndimage import uniform_filter1d

    return np.asarray(uniform_filter1d(values, frames, axis=0))


@dataclass(frozen=True)
class Estimator:
    """`pool` averages bins into bands, and `spread` interpolates bands to bins."""

    pool: Matrix
    spread: Matrix
    network: Network

    def features(self, power: Matrix) -> tuple[Matrix, Matrix]:
        """The network's input, and each bin's log SNR, both scaled to about -1..1."""
        bands = times(power, self.pool)
        level = _average(bands.mean(axis=2, keepdims=True)).clip(1e-12)
        bands = bands / level + 1e-7
        # A harmonic mean follows the quiet frames. Digital silence does not count among them.
        sounding = np.sign(power.max(axis=2, keepdims=True))
        inverse = _average(sounding / _average(bands, 5).clip(1e-7))
        floor = np.log(_average(sounding).clip(1e-3) / inverse.clip(1e-3))
        snr = np.log(power / level + 1e-7) - times(floor, self.spread)
        return np.dstack([(np.log(bands) - floor) / 2 - 0.7, floor / 4 + 1]), snr / 3 - 0.3

    def mask(self, weights: Matrix, power: Matrix) -> tuple[Matrix, Callable[[Matrix], Matrix]]:
        """Gains of compressed magnitudes (frames x examples x bins), and their backward pass."""
        features, snr = self.features(power)
        output, backward = self.network.forward(weights, features)
        offset, slope = (times(half, self.spread) for half in np.dsplit(output, 2))
        curve = np.tanh(offset + slope * snr)

        def gradient(error: Matrix) -> Matrix:
            error = 0.51 * error * (1 - curve**2)
            return backward(np.dstack([times(e, self.spread.T) for e in (error, error * snr)]))

        return 0.51 * (1 + curve), gradient  # a little over one, so that one can be reached


def train(
    speech: Sequence[Audio],
    noise: Sequence[Audio],
    stft: Stft,
    estimator: Estimator,
    steps: int,
    seed: int,
) -> Matrix:
    """Weights that minimise the squared error of compressed magnitudes, low bins weighing more."""
    rng = np.random.default_rng(seed)
    mixer, weights = Mixer(speech, noise, stft, rng), estimator.network.initial(rng)
    importance = np.sqrt(estimator.pool.sum(axis=1))

    def gradient() -> Matrix:
        clean, noisy = map(np.abs, mixer.batch(SPAN, 4))
        mask, backward = estimator.mask(weights, noisy**2)
        clean, noisy = (np.exp(COMPRESSION * np.log(x + 1e-9)) for x in (clean, noisy))
        return backward((mask * noisy - clean) * noisy * importance)

    adam(
        weights,
        gradient,
        np.interp(np.arange(steps) / steps, [0, 0.03, 0.33, 1], [0, 3e-3, 3e-3, 0]),
    )
    return weights


@dataclass(frozen=True, kw_only=True)
class Best(Framed):
    """`blend` is log-MMSE's share of the gain. Longer training fits the training voices better,
    and other voices worse."""

    learns_from: ClassVar[tuple[str, ...]] = ("speech", "noise")
    window_ms: float = 32.0
    shift_ms: float = 16.0
    taper: Taper = "hann"
    width: int = 96
    training_steps: int = 1500
    blend: float = 0.35

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self, "window_ms", 20, 128)
        require(self, "width training_steps", 1, 100_000)
        require(self, "blend", 0, 1)

    def estimator(self, sample_rate: int) -> Estimator:
        bands = 32 if sample_rate <= 8000 else 40
        filters = mel_filters(self.stft(sample_rate), sample_rate, bands)
        filters[0, 0] = filters[-1, -1] = 0.1  # the triangles leave out the two end bins
        network = Network(2 * bands, self.width, (1, 2, 4, 8), 2 * bands)
        return Estimator(unit_sum(filters.T), unit_sum(filters), network)

    def parameter_count(self, sample_rate: int) -> int:
        return self.estimator(sample_rate).network.size

    def fit(self, training: Training) -> Enhancer:
        stft, estimator = self.stft(training.sample_rate), self.estimator(training.sample_rate)
        sources, seed = (training.speech, training.noise), training.seed
        weights = training.once(train, *sources, stft, estimator, self.training_steps, seed)

        def enhance(noisy: Audio) -> Audio:
            track = Gerkmann(window_ms=self.window_ms, shift_ms=self.shift_ms)
            log_mmse = DecisionDirected(gains.log_amplitude, self.shift_ms)
            scaled = noisy / rms(noisy)
            blocks = stft.blocks_in_context(scaled, REACH)

            def process(spectrum: Spectrum) -> Spectrum:
                power = np.abs(spectrum) ** 2
                magnitudes, own = next(blocks)
                learned = estimator.mask(weights, magnitudes.T[:, None] ** 2)[0][own, 0].T
                classic = log_mmse(power, track(power)).clip(0, 1) ** COMPRESSION
                gain = (1 - self.blend) * learned.clip(0, 1) + self.blend * classic
                spectrum *= gain.astype(np.float32) ** (1 / COMPRESSION)
                return spectrum

            return rms(noisy) * stft.apply(process, scaled)

        return skipping_mutes(enhance, training.sample_rate)
