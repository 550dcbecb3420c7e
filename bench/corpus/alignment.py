"""Finding the delay and the polarity of one recording against another, and taking them out."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from bench.audio import LENGTH_TOLERANCE_S
from bench.errors import ScoreError
from denoisers.base import Audio, Matrix, rms

#: A delay may push this much off the end of a recording. With more lost, it is not scored.
MOST_LOST_S = 0.5
#: A program that drops its last frame is scored on what it gives, as in Loizou's published values.
LAST_FRAME_S = 0.032
#: A delay is looked for in this much of a long recording, around its loudest moment.
_SEARCHED_S = 60
#: The waveforms' correlation must peak at this many times its height anywhere else.
_CLEAR_PEAK, _PEAK_WIDTH_S = 1.8, 0.002
#: Correlations, of the band envelopes and of the waveforms as they lie, that show a match.
_SAME_ENVELOPES, _SAME_WAVEFORM = 0.6, 0.2
#: Waveforms this alike as they lie, with no clear peak, are a steady tone with no useful envelope.
_STEADY = 0.7
_ENVELOPE_SHIFT_S, _ENVELOPE_WINDOW_S, _ENVELOPE_BANDS = 0.004, 0.032, 16


@dataclass(frozen=True)
class Shift:
    """The samples by which a recording lags another, and whether it is upside down."""

    lag: int = 0
    inverted: bool = False

    def undo(self, audio: Audio) -> Audio:
        """The audio the right way up, and without what came before the other's start."""
        return (-audio if self.inverted else audio)[max(self.lag, 0) :]


def align(
    anchors: list[Audio], audio: Audio, sample_rate: int, *, to_closest: bool = False
) -> tuple[Audio, Shift | None]:
    """The audio in line with the anchors, and its shift. That is None if it resembles no anchor.

    The first anchor that it matches decides or, with `to_closest`, the one that it is most like.
    """
    tried = sorted(anchors, key=lambda x: -_likeness(x, audio)) if to_closest else anchors
    shift = checked_shift(tried, audio, sample_rate)
    length, undone = len(anchors[-1]), shift or Shift()
    audio = undone.undo(audio)
    if undone.lag or len(audio) < length - LAST_FRAME_S * sample_rate:
        audio = filled(audio, anchors[0], length, sample_rate, lead=max(-undone.lag, 0))
    return audio, shift


def _likeness(anchor: Audio, audio: Audio) -> float:
    """The peak of their correlation, in units that are the same for every anchor."""
    from scipy.signal import correlate

    return float(np.abs(correlate(audio, anchor / rms(anchor), method="fft")).max())


def checked_shift(anchors: list[Audio], audio: Audio, sample_rate: int) -> Shift | None:
    """As `find_shift`, for audio that must be about as long as the last anchor, delay apart."""
    shift, length = find_shift(anchors, audio, sample_rate), len(anchors[-1])
    lag, excess = shift.lag if shift else 0, len(audio) - length
    if min(abs(excess), abs(excess - lag)) > LENGTH_TOLERANCE_S * sample_rate:
        lengths = f"{len(audio) / sample_rate:.2f} s, not {length / sample_rate:.2f} s"
        raise ScoreError(f"the audio lasts {lengths}")
    if (lost_s := max(-lag, lag - excess) / sample_rate) > MOST_LOST_S:
        delay_s = lag / sample_rate
        raise ScoreError(f"the audio has a delay of {delay_s:.2f} s, and lacks {lost_s:.2f} s")
    return shift


def filled(audio: Audio, reference: Audio, length: int, sample_rate: int, lead: int = 0) -> Audio:
    """The audio after `lead` samples, in exactly `length`.

    What is missing at either end is filled with what the audio holds in the reference's nearest
    pauses. To cut the reference there, or to fill with zeros or with the audio's own quietest
    stretch, would score as if noise had been removed.
    """
    audio = audio[: length - lead]
    tail = length - lead - len(audio)
    if not lead and not tail:
        return audio
    is_pause = _pauses(reference[lead : lead + len(audio)], sample_rate)
    noise = audio[: len(is_pause)][is_pause]
    return np.concatenate([np.resize(noise[:lead], lead), audio, np.resize(noise[-tail:], tail)])


def _pauses(speech: Audio, sample_rate: int) -> NDArray[np.bool_]:
    """For each sample, whether its 20 ms are 35 dB under the loudest, or among the quietest."""
    frame = sample_rate // 50
    energy = np.add.reduceat(np.square(speech), np.arange(0, len(speech), frame))
    is_pause = energy <= max(energy.max() * 10**-3.5, np.quantile(energy, 0.1))
    return np.repeat(is_pause, frame)[: len(speech)]


def find_shift(anchors: list[Audio], audio: Audio, sample_rate: int) -> Shift | None:
    """The shift against the first anchor that the audio matches. None if it matches none."""
    start = max(int(np.abs(anchors[0]).argmax()) - _SEARCHED_S * sample_rate // 2, 0)
    *anchors, audio = (x[start : start + _SEARCHED_S * sample_rate] for x in (*anchors, audio))
    if not audio.any():
        return None
    steady = partial(_as_they_lie, least=_STEADY)
    for method in _by_waveform, steady, _by_envelopes, _as_they_lie:
        for anchor in filter(np.any, anchors):
            if shift := method(anchor / rms(anchor), audio / rms(audio), sample_rate):
                return shift
    return None


def _lags(anchor_length: int, length: int) -> NDArray[np.intp]:
    """Every lag at which a quarter of the shorter of the two overlaps the other."""
    overlap = min(anchor_length, length) // 4
    return np.arange(overlap - anchor_length + 1, length - overlap)


def _by_waveform(anchor: Audio, audio: Audio, sample_rate: int) -> Shift | None:
    import scipy.fft

    size = scipy.fft.next_fast_len(len(anchor) + len(audio), real=True)
    cross = scipy.fft.rfft(audio, size) * scipy.fft.rfft(anchor, size).conj()
    # Whitening, or the peaks one pitch period away would rival the true one.
    lags = _lags(len(anchor), len(audio))
    # At high rates most of the band may be empty, and its whitened rounding would tip the peak.
    floor = (1e-3 * np.abs(cross).mean()) ** 0.8 if sample_rate > 16000 else 1e-9
    whitened = np.abs(scipy.fft.irfft(cross / (np.abs(cross) ** 0.8 + floor), size))[lags]
    peak, width = int(whitened.argmax()), round(_PEAK_WIDTH_S * sample_rate)
    elsewhere = np.delete(whitened, slice(max(peak - width, 0), peak + width + 1))
    if not whitened[peak] > _CLEAR_PEAK * elsewhere.max(initial=0):
        return None
    plain, lag = scipy.fft.irfft(cross, size), int(lags[peak])
    if abs(plain[lag]) <= abs(plain[0]):
        lag = 0
    return Shift(lag, inverted=bool(plain[lag] < 0))


def _as_they_lie(
    anchor: Audio, audio: Audio, sample_rate: int, least: float = _SAME_WAVEFORM
) -> Shift | None:
    """A steady tone matches itself at many lags, so none is taken out."""
    length = min(len(anchor), len(audio))
    correlation = float(anchor[:length] @ audio[:length]) / length
    return Shift(0, inverted=correlation < 0) if abs(correlation) > least else None


def _by_envelopes(anchor: Audio, audio: Audio, sample_rate: int) -> Shift | None:
    """A vocoder keeps no waveform, and has no polarity to restore."""
    import scipy.fft

    if min(len(anchor), len(audio)) < 4 * _ENVELOPE_WINDOW_S * sample_rate:
        return None
    step = round(_ENVELOPE_SHIFT_S * sample_rate)
    first, second = (_band_envelopes(x, step, sample_rate) for x in (anchor, audio))
    size = len(first) + len(second)
    cross = scipy.fft.rfft(second, size, axis=0) * scipy.fft.rfft(first, size, axis=0).conj()
    correlation = scipy.fft.irfft(cross.sum(axis=1), size)
    lags = _lags(len(first), len(second))
    lag = int(lags[correlation[lags].argmax()])
    if correlation[lag] < _SAME_ENVELOPES:
        return None
    if abs(lag) > 2:  # Less is within the method's error.
        return Shift(lag * step)
    return _as_they_lie(anchor, audio, sample_rate) or Shift()


def _band_envelopes(audio: Audio, step: int, sample_rate: int) -> Matrix:
    """Frames x bands up to 4 kHz: compressed levels, less each band's mean, with a norm of 1."""
    window = round(_ENVELOPE_WINDOW_S * sample_rate)
    frames = np.lib.stride_tricks.sliding_window_view(audio, window)[::step]
    power = np.abs(np.fft.rfft(frames * np.hanning(window).astype(np.float32))) ** 2
    top = min(round(4000 * _ENVELOPE_WINDOW_S), power.shape[1])
    edges = np.unique(np.geomspace(4, top, _ENVELOPE_BANDS + 1).astype(int))
    levels = np.add.reduceat(power[:, :top], edges[:-1], axis=1) ** 0.25
    levels -= levels.mean(axis=0)
    envelopes: Matrix = levels / (np.linalg.norm(levels) + 1e-20)
    return envelopes
