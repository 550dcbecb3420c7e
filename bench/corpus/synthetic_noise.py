"""Seven noises made by code alone, so that the embedded corpus needs no recording.

Each is a bed of coloured noise plus events drawn afresh over the whole minute, so any stretch is
typical of its kind and none repeats. Levels in the recipes are relative to the bed's unit RMS.
"""

import zlib
from collections.abc import Callable

import numpy as np
import scipy
from numpy.random import Generator
from numpy.typing import NDArray

SAMPLE_RATE = 16_000
DURATION_S = 60
LENGTH = DURATION_S * SAMPLE_RATE
RMS = 0.04
PERIOD = 1024  # samples in one period of a wavetable; a power of two

Signal = NDArray[np.float64]

# F1, F2 and F3 of eight vowels in a man's voice.
VOWELS_HZ = np.array([
    [270, 2290, 3010], [390, 1990, 2550], [530, 1840, 2480], [660, 1720, 2410],
    [730, 1090, 2440], [570, 840, 2410], [440, 1020, 2240], [490, 1350, 1690],
])  # fmt: skip


def _bed(rng: Generator, density_db: dict[int, float]) -> Signal:
    """Steady Gaussian noise of unit RMS whose spectrum joins the points {Hz: dB}."""
    amplitudes = 10 ** (np.array(list(density_db.values())) / 20)
    shape = np.interp(
        scipy.fft.rfftfreq(LENGTH, 1 / SAMPLE_RATE), list(density_db), amplitudes, left=0
    )
    bed: Signal = scipy.fft.irfft(shape * rng.standard_normal(2 * len(shape)).view(np.complex128))
    return bed / float(bed.std())


def _drift(rng: Generator, rate_hz: float, depth_db: float) -> Signal:
    """A gain that moves to a new random level `rate_hz` times a second."""
    gains = 10 ** (rng.normal(0, depth_db, round(DURATION_S * rate_hz) + 1) / 20)
    return np.asarray(np.interp(np.arange(LENGTH), np.linspace(0, LENGTH, len(gains)), gains))


def _events(rng: Generator, gap_s: float, event: Callable[[], Signal], jitter: float) -> Signal:
    """A new `event()` about every `gap_s`; gaps vary by up to the fraction `jitter`."""
    track = np.zeros(LENGTH)
    start = int(rng.random() * gap_s * SAMPLE_RATE)
    while start < LENGTH:
        sound = event()[: LENGTH - start]
        track[start : start + len(sound)] += sound
        start += int(gap_s * SAMPLE_RATE * rng.uniform(1 - jitter, 1 + jitter))
    return track


def _note(harmonics: Signal, pitch_hz: float, glide: float, duration_s: float) -> Signal:
    """A note that swells and fades while its pitch changes by the fraction `glide`."""
    orders = np.arange(len(harmonics) + 1)
    # Quadratic phases keep the wave from being a train of sharp clicks.
    table: Signal = scipy.fft.irfft(np.append(0, harmonics) * np.exp(0.2j * orders**2), PERIOD)
    table *= PERIOD / np.sqrt(2 * harmonics @ harmonics)
    progress = np.arange(0, 1, 1 / (duration_s * SAMPLE_RATE))
    phase = PERIOD * pitch_hz * duration_s * progress * (1 + glide / 2 * progress)
    wave: Signal = table.take(phase.astype(np.int64) & (PERIOD - 1))
    wave *= np.sqrt(4 * progress * (1 - progress))
    return wave


def _strike(rng: Generator, low_hz: float, high_hz: float, decay_s: float, rasp: float) -> Signal:
    """A struck object: three ringing modes and a burst of noise, dying away together."""
    time_s = np.arange(0, 5 * decay_s, 1 / SAMPLE_RATE)
    modes: Signal = np.sin(2 * np.pi * np.outer(rng.uniform(low_hz, high_hz, 3), time_s)).sum(0)
    burst = rasp * rng.standard_normal(len(time_s))
    return rng.uniform(0.3, 1) * (modes + burst) * np.exp(-time_s / decay_s)


def _syllable(rng: Generator, pitch_hz: float) -> Signal:
    """One vowel, with the higher formants of a shorter vocal tract if the voice is high."""
    formants_hz = VOWELS_HZ[rng.integers(len(VOWELS_HZ)), :, None] * (pitch_hz / 120) ** 0.25
    pitch_hz *= rng.uniform(0.85, 1.2)
    partials_hz = np.arange(pitch_hz, 5000, pitch_hz)
    harmonics = [1, 0.45, 0.2] @ (1 / np.hypot(1, (partials_hz - formants_hz) / 70))
    note = _note(harmonics, pitch_hz, rng.uniform(-0.2, 0.15), rng.uniform(0.12, 0.32))
    return rng.uniform(0.25, 1) * note


def _talker(rng: Generator, pitch_hz: float) -> Signal:
    return _events(rng, 0.29, lambda: _syllable(rng, pitch_hz), jitter=0.7)


def _subway(rng: Generator) -> Signal:
    rumble = _bed(rng, {25: -6, 90: 2, 250: 0, 450: 1, 800: -9, 1500: -20, 8000: -45})
    rails = _bed(rng, {500: -12, 1700: -7, 2400: 0, 3000: -4, 4000: -13, 8000: -30})
    clatter = _events(rng, 0.45, lambda: _strike(rng, 200, 900, 0.03, rasp=0.6), jitter=0.6)
    squeal = _events(
        rng, 5, lambda: _note(np.array([1, 0.2]), rng.uniform(2600, 3600), 0.02, 0.9), jitter=0.6
    )
    return rumble + 0.6 * rails * _drift(rng, 4, 5) + 1.8 * clatter + 0.5 * squeal


def _babble(rng: Generator) -> Signal:
    far_talkers = _bed(rng, {70: -15, 200: -3, 500: 0, 1000: -8, 2500: -17, 8000: -30})
    near_talkers = sum(_talker(rng, pitch_hz) for pitch_hz in (100, 120, 145, 190, 225))
    return far_talkers * _drift(rng, 7, 2) + 2 * near_talkers


def _car(rng: Generator) -> Signal:
    road = _bed(rng, {20: 0, 90: 4, 250: -3, 800: -6, 1100: -16, 3000: -26, 8000: -46})
    engine = np.sin(2 * np.pi * 85 / SAMPLE_RATE * np.cumsum(_drift(rng, 0.3, 0.5)))
    return road * _drift(rng, 0.5, 0.6) + 0.3 * engine


def _exhibition(rng: Generator) -> Signal:
    hall = _bed(rng, {60: -14, 250: -4, 550: 0, 1100: -5, 2600: -7, 4000: -15, 8000: -30})
    voices = _talker(rng, 130) + _talker(rng, 220)
    clinks = _events(rng, 1.1, lambda: _strike(rng, 1500, 5500, 0.04, rasp=0.1), jitter=0.9)
    time_s = np.arange(0, 1, 1 / SAMPLE_RATE)
    echoes = rng.standard_normal(len(time_s)) * 10 ** (-3 * time_s)  # 60 dB down after 1 s
    room = scipy.fft.rfft(echoes / np.linalg.norm(echoes), LENGTH)
    reverberant: Signal = scipy.fft.irfft(scipy.fft.rfft(voices + 1.5 * clinks) * room)
    return hall * _drift(rng, 3, 1.2) + reverberant + clinks


def _factory(rng: Generator) -> Signal:
    fans = _bed(rng, {25: 4, 100: 0, 300: -7, 700: -11, 2000: -18, 2500: -24, 8000: -40})
    # The motor's speed creeps up, or the hum would repeat exactly.
    hum = _note(rng.random(40) ** 2 / np.arange(1, 41) ** 0.6, 49, 0.02, DURATION_S)
    press = _events(rng, 0.8, lambda: _strike(rng, 120, 700, 0.04, rasp=0.3), jitter=0.05)
    hammer = _events(rng, 1.3, lambda: _strike(rng, 900, 4500, 0.015, rasp=1), jitter=0.9)
    return fans * _drift(rng, 0.7, 1) + 0.8 * hum + 1.2 * press + hammer


def _passage(rng: Generator) -> Signal:
    """The level of a vehicle that drives by: inverse to its distance, less the level far away."""
    along_road = np.linspace(-4, 4, int(rng.uniform(4, 8) * SAMPLE_RATE))
    nearness: Signal = 1 / np.sqrt(1 + along_road**2)
    return rng.uniform(0.4, 1) * (nearness - float(nearness[0]))


def _highway(rng: Generator) -> Signal:
    distant = _bed(rng, {25: 0, 80: 0, 200: -9, 500: -15, 1200: -19, 2500: -32, 8000: -55})
    tyres = _bed(rng, {40: 0, 150: 0, 400: -8, 1000: -7, 2000: -18, 4000: -28, 8000: -40})
    return distant + 3 * tyres * _events(rng, 5, lambda: _passage(rng), jitter=0.7)


def _horn(rng: Generator) -> Signal:
    pitch_hz = rng.uniform(330, 520)
    partials_hz = np.arange(pitch_hz, 7000, pitch_hz)
    harmonics = 200 / partials_hz + 1 / (1 + ((partials_hz - rng.uniform(2200, 3600)) / 500) ** 2)
    return rng.uniform(0.4, 1) * _note(harmonics, pitch_hz, 0.01, rng.uniform(0.2, 0.9))


def _city(rng: Generator) -> Signal:
    traffic = _bed(rng, {40: -12, 170: 0, 400: -9, 1000: -15, 2000: -21, 4000: -27, 8000: -36})
    firings = 1 / np.hypot(1, (np.arange(1, 25) - 4) / 1.5)
    engines = _events(
        rng, 4, lambda: _note(firings, rng.uniform(30, 60), rng.uniform(-0.2, 0.6), 4), jitter=0.7
    )
    horns = _events(rng, 2.5, lambda: _horn(rng), jitter=0.8)
    return traffic * _drift(rng, 0.6, 2) + 0.7 * engines + 1.2 * horns


_RECIPES = {
    "subway": _subway,
    "babble": _babble,
    "car": _car,
    "exhibition": _exhibition,
    "factory": _factory,
    "highway": _highway,
    "city": _city,
}
KINDS = tuple(_RECIPES)


def generate(kind: str) -> NDArray[np.float32]:
    """One minute of the noise `kind` at `SAMPLE_RATE`, the same on every call.

    Rounding to 16-bit steps hides the last-digit differences between machines' maths libraries.
    """
    if kind not in KINDS:
        raise ValueError(f"unknown synthetic noise {kind!r}; choose from {', '.join(KINDS)}")
    noise = _RECIPES[kind](np.random.default_rng(zlib.crc32(kind.encode())))
    steps = np.rint(noise * (RMS * 2**15 / noise.std())).astype(np.int32)
    return np.asarray(steps / 2**15, dtype=np.float32)
