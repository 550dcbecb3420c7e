"""Utterances built from trimmed recordings, with pauses and a noise floor."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from bench.audio import Clip, resample
from bench.fingerprint import fingerprint, seeded
from denoisers.base import Audio, Matrix, rms

END_PAUSE_S, GAP_S = (0.2, 0.35), (0.03, 0.12)
SPEECH_RMS = 0.05  # -26 dBFS
#: Each string has a room of its own: a floor this far under the speech, whose spectrum has this
#: slope. With one floor for all, a recognizer learns it as silence, and hears words in any other
#: noise. Digital silence would score -10 dB in SegSNR even for perfect output.
FLOOR_DB, SLOPE_DB_PER_OCTAVE = (-50, -30), (-6, 0)
#: The floor's spectrum is flat below this.
_CORNER_HZ = 100


@dataclass(frozen=True)
class Joined:
    """Clips one after another. The pauses and the floor follow from their content alone."""

    clips: tuple[Clip, ...]

    @cached_property
    def digest(self) -> str:
        return fingerprint(
            self.clips, END_PAUSE_S, GAP_S, SPEECH_RMS, FLOOR_DB, SLOPE_DB_PER_OCTAVE
        )

    @property
    def sample_rate(self) -> int:
        return self.clips[0].sample_rate

    def read(self, sample_rate: int) -> Audio:
        return _remembered(self, self.digest, sample_rate).copy()

    def _made(self, sample_rate: int) -> Audio:
        rng, rate = seeded(self.clips), self.sample_rate
        words = [clip.read(rate) for clip in self.clips]
        words = [word - word.mean() for word in words]
        gain = SPEECH_RMS / rms(np.concatenate(words))
        limits = [END_PAUSE_S, *[GAP_S] * (len(words) - 1), END_PAUSE_S]
        pauses = [np.zeros(round(rng.uniform(*limit) * rate)) for limit in limits]
        parts = [part for pair in zip(words, pauses[1:], strict=True) for part in pair]
        audio = gain * np.concatenate([pauses[0], *parts], dtype=np.float64)
        audio += _floor(len(audio), rate, rng)
        return resample(audio.astype(np.float32), rate, sample_rate)


@lru_cache(maxsize=32)
def _remembered(string: Joined, digest: str, sample_rate: int) -> Audio:
    """A string is read for each noise and SNR, as the speech and again as the reference."""
    return string._made(sample_rate)


def _floor(length: int, sample_rate: int, rng: np.random.Generator) -> Matrix:
    level_db, slope_db = rng.uniform(*FLOOR_DB), rng.uniform(*SLOPE_DB_PER_OCTAVE)
    size = 1 << (length - 1).bit_length()
    octaves = np.log2(np.maximum(np.fft.rfftfreq(size, 1 / sample_rate) / _CORNER_HZ, 1))
    spectrum = np.fft.rfft(rng.standard_normal(size)) * 10 ** (slope_db * octaves / 20)
    floor = np.fft.irfft(spectrum)[:length]
    scaled: Matrix = floor * (SPEECH_RMS * 10 ** (level_db / 20) / floor.std())
    return scaled
