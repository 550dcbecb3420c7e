"""Voice activity detection, and the noise-only frames that it finds.

A detector maps (audio, sample_rate) to one decision per 10 ms, True for speech.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name

import numpy as np
from numpy.typing import NDArray

from denoisers.base import END_POINTS, TINY, Audio, DenoiserError, Enhancer, Matrix, rms
from denoisers.muting import skipping_mutes
from denoisers.sections import by_sections
from denoisers.stft import Framed, Stft, Taper

Decisions = NDArray[np.bool_]
Detector = Callable[[Audio, int], Decisions]

DECISIONS_PER_S = 100
#: A noise model needs this much audio. If a detector finds less, the quietest frames make it up.
LEAST_NOISE_S = 0.1
#: More noise frames than this add time but no information.
MOST_NOISE_FRAMES = 2000


def _smooth(values: Matrix, width: int) -> Matrix:
    padded = np.pad(values, width // 2, mode="reflect")
    return np.convolve(padded, np.full(width, 1 / width), "valid")


def adaptive(audio: Audio, sample_rate: int) -> Decisions:
    """Speech is what rises above the recording's own quietest stretches, wherever they lie.

    Each band is measured against its own noise level, so low rumble cannot hide speech, and the
    threshold follows the spread of the noise, so babble is not taken for the talker.
    """
    shift = sample_rate // DECISIONS_PER_S
    stft = Stft(3 * shift, shift)
    padded = np.pad(audio / rms(audio), (shift, shift + -len(audio) % shift), mode="symmetric")
    edges = (np.geomspace(100, 3800, 13) * stft.window / sample_rate).astype(int)
    bands = np.hstack([np.add.reduceat(m**2, edges)[:-1] for m in stft.magnitudes(padded)])
    audible = bands.sum(axis=0) > TINY
    if not audible.any():
        return np.zeros(len(audible), bool)

    noise = audible
    for _ in range(2):
        snr = bands / (bands[:, noise].mean(axis=1, keepdims=True) + TINY)
        level_db = _smooth(10 * np.log10(snr.mean(axis=0) + TINY), 7)
        noise = audible & (level_db <= np.quantile(level_db[audible], 0.2))
    low, floor, peak = np.quantile(level_db[audible], [0.02, 0.15, 0.95])
    margin_db = min(max(2 * (floor - low), 1.0), 0.3 * (peak - floor), 4.0)
    # Weak onsets and decays lie on either side of what crosses the threshold.
    return _smooth((level_db > floor + margin_db).astype(float), 7) > 0


def g729b(audio: Audio, sample_rate: int) -> Decisions:
    """ITU-T G.729 Annex B. Its thresholds are absolute, so it hears the audio at -26 dBFS."""
    from denoisers.g729b import detect

    return detect(audio * np.float32(0.05 / rms(audio)), sample_rate)


DETECTORS: dict[str, Detector] = {"adaptive": adaptive, "g729b": g729b}


@dataclass(frozen=True, kw_only=True)
class PauseBased(Framed):
    """A denoiser that learns the noise from the pauses of the utterance itself.

    `vad` is "adaptive", "g729b", "endpoints" (the clean file's, which is side information) or
    the dotted name of a detector.
    """

    window_ms: float = 40.0
    shift_ms: float = 2.5
    taper: Taper = "hamming"
    vad: str = "adaptive"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.vad != "endpoints":
            self._detector()

    @property
    def side_information(self) -> tuple[str, ...]:
        return (END_POINTS,) if self.vad == "endpoints" else ()

    def _detector(self) -> Detector:
        try:
            detector: Detector = DETECTORS.get(self.vad) or resolve_name(self.vad)
        except (ImportError, AttributeError, ValueError) as error:
            raise DenoiserError(
                f"vad={self.vad} is not one of {', '.join(DETECTORS)}, endpoints, "
                f"nor a function's dotted name ({error})"
            ) from error
        return detector

    def for_any_recording(self, enhance: Enhancer, sample_rate: int) -> Enhancer:
        """A mute is no pause, and over a long recording the noise changes."""
        shift = self.stft(sample_rate).shift
        return by_sections(skipping_mutes(enhance, sample_rate), sample_rate, shift)

    def noise_frames(
        self, noisy: Audio, sample_rate: int, end_points: tuple[int, int] | None
    ) -> Matrix:
        """Magnitude spectra of the pauses, bins x frames, never fewer than one frame."""
        stft = self.stft(sample_rate)
        centres = stft.centres(len(noisy))
        if self.vad != "endpoints":
            decisions = np.asarray(self._detector()(noisy, sample_rate), bool)
            speech = decisions.take(centres * DECISIONS_PER_S // sample_rate, mode="clip")
        elif end_points is None:
            raise DenoiserError("vad=endpoints needs the end points of the clean speech")
        else:
            reach = stft.window // 2
            speech = (centres + reach > end_points[0]) & (centres - reach <= end_points[1])

        energy = np.cumsum(np.square(np.pad(noisy, (1, stft.window)), dtype=np.float64))
        starts = centres - stft.window // 2
        energy = energy[starts + stft.window] - energy[starts]
        # Digital silence, such as an editor's padding, says nothing about the noise.
        silent = energy <= 1e-10 * energy.max()
        wanted = max(np.sum(~speech & ~silent), round(LEAST_NOISE_S * sample_rate / stft.shift))
        frames = np.sort(np.lexsort((energy, speech, silent))[:wanted])
        keep = np.zeros(len(centres), bool)
        keep[frames[:: -(-len(frames) // MOST_NOISE_FRAMES)]] = True

        found = []
        for block in stft.magnitudes(noisy):
            here, keep = np.split(keep, [block.shape[1]])
            found.append(block[:, here])
        return np.hstack(found)
