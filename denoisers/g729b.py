"""The voice activity detector of ITU-T G.729 Annex B, without the changes of Appendix II.

The constants are those of the floating-point version (Annex C+). Energies are in dB on the int16
scale and some thresholds are absolute, so the level of the audio matters.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from denoisers.resampling import resample

Array = NDArray[np.float64]

SAMPLE_RATE = 8000
PAST, FRAME, LOOKAHEAD = 120, 80, 40  # samples of one analysis window
LP_ORDER = 10
SEED_FRAMES = 32
MINIMUM_FRAMES = 128
FLOOR_DB = 21.0  # the fixed-point version says 15 dB, of a signal that it has halved
HIGH_PASS = (0.92727435, -1.8544941, 0.92727435), (1.0, -1.9059465, 0.9114024)
LP_WINDOW = np.r_[np.hamming(400)[:200], np.cos(2 * np.pi * np.arange(LOOKAHEAD) / 159)]
LAG_WINDOW = np.r_[1.0001, np.exp(-0.5 * (2 * np.pi * 60 * np.arange(1, 13) / SAMPLE_RATE) ** 2)]
# Autocorrelation of the low-band filter, at lags 0 to 12.
LOW_BAND = np.array([
    0.24017940, 0.21398822, 0.14767692, 0.07018812, 0.00980856, -0.02015935, -0.02388270,
    -0.01480076, -0.00503292, 0.00012141, 0.00119354, 0.00065909, 0.00015016,
])  # fmt: skip
# Weight of the old background in the two energies, the zero-crossing rate and the LSFs.
# Row n serves from update 10 (n + 1) on.
INERTIA = np.repeat([
    (0.75, 0.8, 0.6), (0.95, 0.92, 0.65), (0.97, 0.94, 0.7),
    (0.99, 0.96, 0.75), (0.995, 0.99, 0.75), (0.995, 0.998, 0.75),
], (2, 1, LP_ORDER), axis=1)  # fmt: skip


def detect(audio: NDArray[np.float32], sample_rate: int) -> NDArray[np.bool_]:
    """Mark speech in mono audio on the +-1 scale: decision n covers 10 n to 10 (n + 1) ms."""
    n_frames = -(-100 * len(audio) // sample_rate)
    if n_frames == 0:
        return np.zeros(0, dtype=np.bool_)
    audio = resample(audio, sample_rate, SAMPLE_RATE)
    return _decide(*_analyse(32768 * audio.astype(np.float64), n_frames))


def _analyse(samples: Array, n_frames: int) -> tuple[Array, Array]:
    """Features (frames, 13) and the second reflection coefficient (frames,) (B.3.1).

    The features are full-band energy, low-band energy, zero-crossing rate and ten LSFs.
    """
    from scipy.signal import lfilter

    padded = np.pad(lfilter(*HIGH_PASS, samples), (PAST, FRAME + LOOKAHEAD))
    frames = sliding_window_view(padded, len(LP_WINDOW))[::FRAME][:n_frames]
    current = frames[:, PAST : PAST + FRAME + 1]
    crossings = np.mean(current[:, :-1] * current[:, 1:] < 0, axis=1)

    windowed = frames * LP_WINDOW
    lags = range(len(LAG_WINDOW))
    r = np.column_stack([np.vecdot(windowed[:, k:], windowed[:, : -k or None]) for k in lags])
    r[:, 0] = np.maximum(r[:, 0], 1)  # keeps the LP equations of silence solvable
    r *= LAG_WINDOW
    energies = np.column_stack([r[:, 0], 2 * r @ LOW_BAND - r[:, 0] * LOW_BAND[0]])
    energies_db = 10 * np.log10(np.maximum(energies / len(LP_WINDOW), 1e-38))
    reflection = (r[:, 1] ** 2 - r[:, 0] * r[:, 2]) / (r[:, 0] ** 2 - r[:, 1] ** 2)
    return np.column_stack([energies_db, crossings, _line_spectral_frequencies(r)]), reflection


def _line_spectral_frequencies(r: Array) -> Array:
    """Rising LSFs (frames, 10) in cycles per sample, from autocorrelations (3.2.2, 3.2.3)."""
    lags = np.arange(LP_ORDER)
    a = np.linalg.solve(r[:, abs(lags - lags[:, None])], -r[:, lags + 1, None])[..., 0]
    a = np.pad(a, ((0, 0), (1, 1)), constant_values=(1, 0))
    # The sum and difference polynomials, divided by their trivial roots at z = -1 and z = 1.
    sign = (-1) ** np.arange(LP_ORDER + 2)
    f = np.stack([sign * np.cumsum(sign * (a + a[:, ::-1]), 1), np.cumsum(a - a[:, ::-1], 1)], 1)
    # Each is a quintic in 2 cos(w), whose roots are the eigenvalues of its companion matrix.
    _, f1, f2, f3, f4, f5 = np.moveaxis(f[..., :6], -1, 0)
    companion = np.tile(np.eye(5, k=-1), (len(r), 2, 1, 1))
    companion[..., 0, :] = -np.stack(
        [f1, f2 - 5, f3 - 4 * f1, f4 - 3 * f2 + 5, f5 - 2 * f3 + 2 * f1], -1
    )
    cosines = np.linalg.eigvals(companion).real.reshape(-1, LP_ORDER) / 2
    return np.sort(np.arccos(cosines) / (2 * np.pi), axis=1)


def _crosses_a_boundary(full_db: float, low_db: float, crossings: float, distortion: float) -> bool:
    """The initial decision, from the background's features minus the frame's (B.3.5)."""
    return (
        distortion > min(0.00175 * crossings + 0.00085, 0.001159091 - 0.004545455 * crossings)
        or full_db < max(-25 * crossings - 5, 20 * crossings - 6, -4.7, 8800 * distortion - 12.2)
        or distortion > 0.0009
        # Boundaries 8 to 10: both ITU programs label them low-band, and test the full band.
        or full_db < max(25 * crossings - 7, -29.09091 * crossings - 4.8182, -5.3)
        or low_db < 14000 * distortion - 15.5
        or low_db > 0.928571 * full_db + 1.14285
        or low_db < max(-1.5 * full_db - 9, 0.714285 * full_db - 2.1428571)
    )


def _decide(features: Array, reflection: Array) -> NDArray[np.bool_]:
    """Compare each frame with a running background, and smooth the decisions (B.3.2 to B.3.7)."""
    energy_db = features[:, 0].tolist()
    speech = features[:, 0] >= FLOOR_DB
    seed = features[:SEED_FRAMES][speech[:SEED_FRAMES]]
    background = seed.sum(axis=0) / max(len(seed), 1)
    background[:2] = background[0] - 10, background[0] - 12
    n_extended = n_silent = n_updates = 0

    for n in range(SEED_FRAMES - 1, len(features)):
        difference = background - features[n]
        full_db, low_db, crossings = difference[:3].tolist()
        distortion = float(difference[3:] @ difference[3:])
        rise_db = energy_db[n] - energy_db[n - 1]
        loud, quiet, familiar = energy_db[n] >= FLOOR_DB, full_db > -3, distortion < 0.002532959
        active = loud and _crosses_a_boundary(full_db, low_db, crossings, distortion)

        # Stage 1: speech goes on while it stays above the background.
        held = not active and speech[n - 1] and loud and full_db < -2
        # Stage 2: it also goes on while the energy is steady, with a break after five such frames.
        if n_extended == 5:
            n_extended = 0
        elif not (active or held) and speech[n - 1] and speech[n - 2] and abs(rise_db) <= 3:
            held = True
            n_extended += 1
        # Stage 3: after a long pause, speech must start with a jump in energy.
        if active or held:
            active = n_silent <= 10 or rise_db > 3
            n_silent = 0
        else:
            n_silent += 1
        # Stage 4: a frame close to the background's energy needs a resonance to be speech.
        if n >= MINIMUM_FRAMES and quiet and not held and reflection[n] < 0.6:
            active = False
        speech[n] = active

        if quiet and familiar and reflection[n] < 0.75:
            n_updates += 1
            background -= (1 - INERTIA[min(max(n_updates // 10 - 1, 0), 5)]) * difference
        if n >= MINIMUM_FRAMES:
            # The standard forgets old frames in blocks of eight.
            minimum_db = min(energy_db[n - n % 8 - MINIMUM_FRAMES : n + 1])
            if (background[0] < minimum_db and familiar) or background[0] > minimum_db + 10:
                background[0], n_updates = minimum_db, 0
    return speech
