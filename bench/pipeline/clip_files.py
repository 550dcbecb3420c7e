"""One clip for listening: its WAV file and its spectrogram.

All clips of one mixture share one gain and one colour scale, so a wrong level is heard and seen.
"""

import io
import json
from dataclasses import dataclass
from zipfile import ZipFile

import numpy as np

from bench.audio.writing import rounded
from bench.cache import Cache
from bench.corpus.manifest import Mixture
from bench.errors import ScoreError
from bench.pipeline.failures import Failure
from bench.pipeline.fitting import Model
from bench.pipeline.outputs import scored_audio
from denoisers.base import TINY, Audio
from denoisers.stft import Stft

MOST_SECONDS = 10
#: The gain of a mixture's clips brings the peak of its input to this.
INPUT_PEAK = 0.5
_HIGHEST_PEAK = 0.99
_WINDOW_S, _SHIFT_S, _MOST_FRAMES = 0.032, 0.008, 500
# Black through purple and orange to pale yellow: brightness rises all the way.
_COLOURS = [
    (0, 0, 4),
    (60, 15, 110),
    (140, 40, 130),
    (220, 75, 105),
    (255, 160, 110),
    (252, 252, 190),
]
_LEVELS = 48


@dataclass(frozen=True)
class ClipOrder:
    """The output with this hash or, without one, the clean speech. Its colours span `range_db`."""

    mixture: Mixture
    audio_key: str | None
    rate: int
    range_db: int


def make(order: ClipOrder, source: Model | Audio | Failure, cache: Cache) -> bytes:
    """The clip's archive. `source` serves if the cache has dropped the audio that was scored."""
    mixture, rate = order.mixture, order.rate
    noisy = mixture.audio.read(rate)
    clean = (mixture.reference or mixture.utterance.audio).read(rate)
    audio = cache.array("audio", order.audio_key) if order.audio_key else clean
    if audio is None:
        if isinstance(source, Failure):
            raise ScoreError(source.reason)
        audio = scored_audio(source, mixture) if isinstance(source, Model) else source
    gain = INPUT_PEAK / max(np.abs(clean).max(), np.abs(noisy).max())
    return encode(audio * gain, rate, order.range_db)


def encode(audio: Audio, rate: int, range_db: int) -> bytes:
    """An archive of "wav", "png" and "json". What would clip is turned down, and says so."""
    import soundfile

    part = audio[: MOST_SECONDS * rate]
    excess = max(float(np.abs(part).max()) / _HIGHEST_PEAK, 1)
    sound, buffer = io.BytesIO(), io.BytesIO()
    # Not FLAC: Chromium fails to seek in a short one that has no seek table.
    soundfile.write(sound, rounded(part / excess, "PCM_16"), rate, format="WAV", subtype="PCM_16")
    facts = {
        "seconds": len(part) / rate,
        "whole_seconds": len(audio) / rate,
        "sample_rate": rate,
        "turned_down_db": 20 * np.log10(excess),
    }
    with ZipFile(buffer, "w") as archive:
        archive.writestr("wav", sound.getvalue())
        archive.writestr("png", _spectrogram(part, rate, range_db))
        archive.writestr("json", json.dumps(facts))
    return buffer.getvalue()


def _spectrogram(audio: Audio, rate: int, range_db: int) -> bytes:
    """A pixel per bin and frame. The brightest colour is a sine of half the input's peak."""
    from PIL import Image

    window, shift = round(_WINDOW_S * rate), max(round(_SHIFT_S * rate), len(audio) // _MOST_FRAMES)
    magnitude = np.abs(Stft(window, shift).analyse(np.pad(audio, window // 2)))
    db = 20 * np.log10(magnitude / (INPUT_PEAK * window / 8) + TINY)
    image = Image.fromarray(((1 + db[::-1] / range_db).clip(0, 1) * (_LEVELS - 1)).astype(np.uint8))
    places = np.linspace(0, len(_COLOURS) - 1, _LEVELS)
    channels = [np.interp(places, range(len(_COLOURS)), c) for c in np.transpose(_COLOURS)]
    image.putpalette(np.transpose(channels).astype(np.uint8).tobytes())
    buffer = io.BytesIO()
    image.save(buffer, "PNG")
    return buffer.getvalue()
