"""OND and VADND: denoising by sparse KL-NMF (doi:10.1007/978-3-642-35292-8_22, section 3)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

import numpy as np

from denoisers.base import (
    SUPERVISION,
    TINY,
    Audio,
    DenoiserError,
    Enhancer,
    Matrix,
    Spectrum,
    Supervision,
    Training,
    require,
    rms,
    wiener_gain,
)
from denoisers.nmf import Cost, Factorisation, Reading, learn_dictionary, sparse_activations
from denoisers.reuse import reused
from denoisers.stft import Framed, Stft, Taper
from denoisers.vad import PauseBased

#: The paper trains its speech dictionary on about this many files.
TRAINING_FILES = 420


def learn_source(
    signals: Sequence[Audio], stft: Stft, max_frames: int, how: Factorisation, seed: int
) -> Matrix:
    """The dictionary of one source, from about `max_frames` frames spread over its recordings."""
    if not signals:
        raise DenoiserError("there is no training audio to learn a dictionary from")
    # Enough frames from each file to get past its opening pause.
    files = min(TRAINING_FILES, -(-max_frames // 16))
    chosen = np.random.default_rng(seed).permutation(len(signals))[:files]
    share = -(-max_frames // len(chosen))
    frames = []
    for index in chosen:
        audio = signals[index]
        # Frames a few milliseconds apart are near copies, so a wider shift loses little.
        sparser = replace(stft, shift=max(stft.shift, len(audio) // share))
        frames.append(np.abs(sparser.analyse(audio / rms(audio))))
    return learn_dictionary(np.hstack(frames), how, seed)


@reused(latest=32)
def _learn_pauses(frames: bytes, bins: int, how: Factorisation, seed: int) -> Matrix:
    """Remembered, since a sweep of alpha_h or omega meets the same pauses again and again."""
    return learn_dictionary(np.frombuffer(frames, np.float32).reshape(bins, -1), how, seed)


@dataclass(frozen=True, kw_only=True)
class SparseNmf(Framed):
    """What OND and VADND share: all but the source of the noise dictionary."""

    window_ms: float = 40.0
    shift_ms: float = 2.5
    taper: Taper = "hamming"
    n_bases: int = 50
    alpha_h: float = 1.0
    omega: float = 1.0
    update: Reading = "spread"
    steps: int = 12
    cost: Cost = "kl"
    alpha_w: float = 0.0
    reconstruction: Literal["direct", "wiener"] = "direct"
    starts: int = 10
    training_steps: int = 50
    training_frames: int = 8000

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self, "n_bases", 1, 2000)
        require(self, "steps starts training_steps training_frames", 1)
        require(self, "alpha_h alpha_w", 0, 100)
        require(self, "omega", 0.01, 10)

    @property
    def _how(self) -> Factorisation:
        return Factorisation(
            self.n_bases, self.cost, self.alpha_w, self.starts, steps=self.training_steps
        )

    def _learn(self, training: Training, signals: Sequence[Audio]) -> Matrix:
        stft = self.stft(training.sample_rate)
        return training.once(
            learn_source, signals, stft, self.training_frames, self._how, training.seed
        )

    def _separate(self, noisy: Audio, stft: Stft, speech: Matrix, noise: Matrix) -> Audio:
        both = np.hstack([speech, noise])

        def rebuild(spectrum: Spectrum) -> Spectrum:
            magnitude = np.abs(spectrum)
            h = sparse_activations(
                magnitude,
                both,
                alpha_h=self.alpha_h,
                omega=self.omega,
                steps=self.steps,
                update=self.update,
                cost=self.cost,
            ).T
            estimate = (h[:, : self.n_bases] @ speech.T).T
            if self.reconstruction == "wiener":
                gain = wiener_gain(estimate, (h[:, self.n_bases :] @ noise.T).T)
            else:
                gain = estimate / (magnitude + TINY**2)
            return spectrum * gain.astype(np.float32, copy=False)

        if self.update == "printed":  # which may diverge, and then the output shows it
            with np.errstate(all="ignore"):
                return stft.apply(rebuild, noisy)
        return stft.apply(rebuild, noisy)


@dataclass(frozen=True, kw_only=True)
class Ond(SparseNmf):
    """Offline noise data: the noise dictionary is learned beforehand, one per noise type."""

    learns_from: ClassVar[tuple[str, ...]] = ("speech", "noise")
    supervision: Supervision = "noise"

    @property
    def side_information(self) -> tuple[str, ...]:
        return SUPERVISION[self.supervision]

    def fit(self, training: Training) -> Enhancer:
        stft = self.stft(training.sample_rate)
        noise, speech = (self._learn(training, part) for part in (training.noise, training.speech))
        return lambda noisy: self._separate(noisy, stft, speech, noise)


@dataclass(frozen=True, kw_only=True)
class Vadnd(SparseNmf, PauseBased):
    """VAD noise data: the noise dictionary is learned from each utterance's own pauses."""

    learns_from: ClassVar[tuple[str, ...]] = ("speech",)
    supervision: Literal["none", "speaker"] = "none"

    @property
    def side_information(self) -> tuple[str, ...]:
        return SUPERVISION[self.supervision] + super().side_information

    def fit(self, training: Training) -> Enhancer:
        stft, speech = self.stft(training.sample_rate), self._learn(training, training.speech)

        def enhance(noisy: Audio, end_points: tuple[int, int] | None = None) -> Audio:
            pauses = self.noise_frames(noisy, training.sample_rate, end_points)
            # Frames under a quarter window apart are near copies, but each atom needs a few.
            spare = min(stft.window // (4 * stft.shift), pauses.shape[1] // (2 * self.n_bases))
            pauses = pauses[:, :: max(spare, 1)]
            noise = _learn_pauses(pauses.tobytes(), len(pauses), self._how, training.seed)
            return self._separate(noisy, stft, speech, noise)

        return self.for_any_recording(enhance, training.sample_rate)
