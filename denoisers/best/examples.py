"""Training examples for `best`, each a new mixture, from a few hours of speech and noise.

So little audio would be learned by heart. Each excerpt therefore gets a speed, a colour and a band
of its own, and some get a room. Babble and machines are made up beside the recorded noises.
"""

from collections import deque
from collections.abc import Iterable

import numpy as np
from scipy.fft import irfft, rfft

from denoisers.base import Audio, Matrix, Spectrum, rms
from denoisers.best import FRAMING
from denoisers.best.network import BIN_HZ, BINS

RATE, FRAMES = 16000, 160
#: An excerpt is a little longer than its frames, at a length that suits the FFT.
_SAMPLES = 43008
_SPEECH_SPEEDS, _NOISE_SPEEDS = (0.85, 1.2), (0.6, 1.6)
SHORTEST_S = 5
#: Making an excerpt costs more than mixing it. So each stays in stock for about so many mixtures.
_USES, _STOCK = 3, 200

_HZ = BIN_HZ * np.arange(BINS, dtype=np.float32)
_SECONDS = np.arange(_SAMPLES, dtype=np.float32) / RATE


def joined(recordings: Iterable[Audio]) -> Matrix:
    """All recordings end to end at one level, in half precision to save memory."""
    return np.concatenate([(each / rms(each)).astype(np.float16) for each in recordings])


class Examples:
    """`speech` and `noise` come from `joined`, and last at least `SHORTEST_S` at `RATE`."""

    def __init__(self, speech: Matrix, noise: Matrix, seed: int) -> None:
        self._speech, self._noise, self._rng = speech, noise, np.random.default_rng(seed)
        self._voices = deque((self._new_voice() for _ in range(_STOCK)), _STOCK)
        self._noises = deque((self._new_noise() for _ in range(_STOCK)), _STOCK)

    def batch(self, size: int) -> tuple[Spectrum, Spectrum]:
        """The clean and the noisy spectra, as examples x frames x bins. Speech has unit power."""
        for _ in range(size // _USES):
            self._voices.append(self._new_voice())
            self._noises.append(self._new_noise())
        clean, noisy = zip(*(self._mixture() for _ in range(size)), strict=True)
        return np.stack(clean), np.stack(noisy)

    def _mixture(self) -> tuple[Spectrum, Spectrum]:
        rng, channel = self._rng, self._channel()
        early, whole = self._voices[rng.integers(_STOCK)]
        colour = channel * self._colour(3)
        colour /= max(_level(whole * colour), 0.02)  # A pause is not raised to the level of speech.
        noise = self._noises[rng.integers(_STOCK)] * (
            channel * self._colour(8) * self._low_cut(0.15)
        )
        # Nearly clean examples teach it to leave good speech alone.
        snr_db = rng.uniform(-6, 16) if self._chance(0.88) else rng.uniform(16, 80)
        return early * colour, whole * colour + noise * (10 ** (-snr_db / 20) / _level(noise))

    def _channel(self) -> Matrix:
        """The gains of a microphone and a line. Without them, telephone speech is destroyed."""
        rng, is_telephone = self._rng, self._chance(0.3)
        top_hz = 4001 if is_telephone else rng.uniform(3500, 8000) if self._chance(0.15) else 8001
        gains = (top_hz > _HZ) * self._colour(3) * self._low_cut(0.6 if is_telephone else 0.2)
        if self._chance(0.4):
            gains /= 1 + (_HZ / (top_hz * rng.uniform(0.8, 1))) ** 30
        return gains

    def _low_cut(self, chance: float) -> Matrix | float:
        if not self._chance(chance):
            return 1.0
        return 1 / (1 + (self._rng.uniform(50, 400) / (_HZ + 10)) ** self._rng.uniform(2, 8))

    def _colour(self, most_db: float) -> Matrix:
        return self._smooth_gains(np.sqrt(_HZ / _HZ[-1]), most_db)

    def _smooth_gains(self, places: Matrix, most_db: float) -> Matrix:
        """A random curve over places from 0 to 1, as a sum of eight cosines."""
        orders = np.arange(1, 9, dtype=np.float32)
        sizes_db = self._rng.uniform(0, most_db) * self._rng.standard_normal(8, np.float32)
        curve_db = sizes_db / np.sqrt(orders) @ np.cos(np.pi * np.outer(orders, places))
        return np.asarray(10 ** (curve_db / 20))

    def _new_voice(self) -> tuple[Spectrum, Spectrum]:
        """The speech with its early reflections, which is the target, and with all of them."""
        rng, speech = self._rng, self._excerpt(self._speech, _SPEECH_SPEEDS)
        if self._chance(0.15):  # Read speech has too few long pauses.
            from_pause_s = np.abs(_SECONDS - rng.uniform(0, _SECONDS[-1])) - rng.uniform(0.2, 1.8)
            speech *= (30 * from_pause_s).clip(0, 1)
        if not self._chance(0.12):
            return (_spectrum(speech),) * 2
        response = self._room(rng.uniform(0.2, 1.5))
        early, whole = (_filtered(speech, each) for each in (response[: RATE // 20], response))
        return _spectrum(early), _spectrum(whole)

    def _new_noise(self) -> Spectrum:
        rng, kind = self._rng, self._rng.random()
        if kind < 0.25:
            noise = self._babble() + rng.uniform(0, 0.5) * self._recorded_noise()
        elif kind < 0.37:
            noise = self._machine() + rng.uniform(0, 0.5) * self._recorded_noise()
        else:
            noise = self._recorded_noise()
            if self._chance(0.5):
                noise += rng.uniform(0, 1) * self._recorded_noise()
        swell = self._smooth_gains(np.linspace(0, 1, FRAMES, dtype=np.float32), 2)
        return _spectrum(noise) * swell[:, None]

    def _recorded_noise(self) -> Audio:
        noise = self._excerpt(self._noise, _NOISE_SPEEDS)
        return noise[:: -1 if self._chance(0.15) else 1] / rms(noise)

    def _babble(self) -> Audio:
        """From 4 to 18 talkers, in a room."""
        rng = self._rng
        starts = rng.integers(len(self._speech) - _SAMPLES, size=int(3 * 6 ** rng.random()) + 1)
        talkers = np.array([self._speech[start : start + _SAMPLES] for start in starts], np.float32)
        dry = rng.uniform(0.5, 1, len(starts)).astype(np.float32) @ talkers
        babble = _filtered(dry, self._room(rng.uniform(0, 3)))
        return babble / rms(babble)

    def _machine(self) -> Audio:
        """Noise with a slope, which may also hum and throb."""
        rng, hz = self._rng, np.fft.rfftfreq(_SAMPLES, 1 / RATE).astype(np.float32)
        spectrum = rfft(rng.standard_normal(_SAMPLES, np.float32))
        spectrum *= (1 + hz / 100) ** rng.uniform(-1.3, 0.2)
        if self._chance(0.4):
            harmonics = spectrum[:: int(80 * 20 ** rng.random())][1:]  # of 30 to 600 Hz
            harmonics *= rng.uniform(3, 30) * rng.lognormal(0, 1, len(harmonics))
        noise: Audio = irfft(spectrum)
        if self._chance(0.4):
            beat = np.cos(np.pi * 20 ** rng.random() * _SECONDS) ** 2
            noise *= 1 + rng.uniform(0, 4) * beat ** rng.uniform(1, 10)
        return noise / rms(noise)

    def _excerpt(self, audio: Matrix, speeds: tuple[float, float]) -> Audio:
        speed = np.exp(self._rng.uniform(*np.log(speeds)))
        length = round(speed * _SAMPLES / 1024) * 1024
        start = self._rng.integers(len(audio) - length)
        return np.asarray(irfft(rfft(audio[start : start + length].astype(np.float32)), _SAMPLES))

    def _room(self, reverberation: float) -> Audio:
        """The direct sound, and decaying noise whose size against it is `reverberation`."""
        seconds = _SECONDS[: 3 * RATE // 4]
        decay = 10 ** (-3 * seconds / self._rng.uniform(0.15, 0.9)) * (seconds > 0.003)
        response = self._rng.standard_normal(len(seconds), np.float32) * decay
        response *= reverberation / np.linalg.norm(response)
        response[0] = 1
        return np.asarray(response / np.linalg.norm(response))

    def _chance(self, probability: float) -> bool:
        return self._rng.random() < probability


_STFT = FRAMING.stft(RATE)


def _spectrum(audio: Audio) -> Spectrum:
    """Frames x bins, on a scale on which white noise keeps its power."""
    frames = _STFT.analyse(audio[: FRAMES * _STFT.shift + _STFT.overlap]).T
    return np.ascontiguousarray(frames / np.float32(np.sqrt(3 / 8 * _STFT.window)))


def _filtered(audio: Audio, response: Audio) -> Audio:
    """The convolution is circular, so the excerpt starts with a tail, as if speech came before."""
    return np.asarray(irfft(rfft(audio) * rfft(response, len(audio))))


def _level(spectrum: Spectrum) -> float:
    return float(np.sqrt(np.vdot(spectrum, spectrum).real / spectrum.size)) + 1e-9
