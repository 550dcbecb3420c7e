"""What a worker does for `enhance`: denoise a file, and keep its rate, length and format."""

from pathlib import Path

import librosa
import numpy as np
import soundfile

from bench.audio import read, resample
from bench.corpus.alignment import checked_shift
from bench.errors import BenchError
from bench.files import replacing
from bench.pipeline.fitting import Model, fitted
from bench.systems.mixing_back import mixed_back
from denoisers.base import TINY, Audio, Matrix
from denoisers.stft import Stft

FORMATS = {".sph": "NIST", ".aif": "AIFF", ".oga": "OGG", ".opus": "OGG"}
_HIGHEST_PEAK = 0.99
#: Vorbis crashes on one long write.
_FRAMES_PER_WRITE = 65536


def format_of(path: Path) -> str:
    name = FORMATS.get(path.suffix.lower(), path.suffix[1:].upper())
    if name not in soundfile.available_formats():
        raise BenchError(f"{path} needs an audio file's extension, such as .wav or .flac")
    return name


def enhance_file(source: Path, target: Path, model: Model) -> float:
    """Write `target`. Returns the dB by which it had to be lowered so as not to clip."""
    samples, rate = read(source)
    for channel in samples.T:
        channel[:] = _enhance_channel(np.ascontiguousarray(channel), rate, model)

    container, subtype = _encoding(source, target)
    peak, lowered_db = max(samples.max(), -samples.min()), 0.0
    if peak > 1 and subtype not in ("FLOAT", "DOUBLE"):
        samples *= _HIGHEST_PEAK / peak
        lowered_db = float(20 * np.log10(peak / _HIGHEST_PEAK))
    with (
        replacing(target) as partial,
        soundfile.SoundFile(
            partial, "w", rate, samples.shape[1], subtype, format=container
        ) as file,
    ):
        for start in range(0, len(samples), _FRAMES_PER_WRITE):
            file.write(samples[start : start + _FRAMES_PER_WRITE])
    return lowered_db


def _encoding(source: Path, target: Path) -> tuple[str, str | None]:
    """The container and the sample format to write. None is the container's default."""
    info = soundfile.info(source)
    if source.suffix.lower() == target.suffix.lower():
        return info.format, info.subtype
    container = format_of(target)
    is_lossless = info.subtype.startswith(("PCM", "FLOAT", "DOUBLE"))
    if is_lossless and soundfile.check_format(container, info.subtype):
        return container, info.subtype
    return container, "OPUS" if target.suffix.lower() == ".opus" else None


def _enhance_channel(noisy: Audio, rate: int, model: Model) -> Audio:
    """One channel, denoised at the model's rate.

    What lies above that band is not thrown away: it follows the gain that the denoiser gave the
    octave below it.
    """
    model_rate = model.training.sample_rate
    narrow = resample(noisy, rate, model_rate)
    if not narrow.any():
        return noisy
    output = fitted(model)(narrow, None)
    if model.system.may_shift and (shift := checked_shift([narrow], output, model_rate)):
        output = np.pad(shift.undo(output), (max(-shift.lag, 0), 0))
    output = librosa.util.fix_length(output, size=len(narrow))

    def at_own_rate(audio: Audio) -> Audio:
        return librosa.util.fix_length(resample(audio, model_rate, rate), size=len(noisy))

    enhanced = at_own_rate(output)
    if rate > model_rate:
        stft = Stft(model_rate // 50, model_rate // 100)
        kept_share = _top_octave_energy(output, stft) / (_top_octave_energy(narrow, stft) + TINY)
        gain = np.sqrt(np.minimum(kept_share, 1))
        frame_centres = stft.centres(len(narrow)) * (rate / model_rate)
        upper_band = noisy - at_own_rate(narrow)
        enhanced += upper_band * np.interp(np.arange(len(noisy)), frame_centres, gain)
    return mixed_back(enhanced, noisy, model.system.mix_back)


def _top_octave_energy(audio: Audio, stft: Stft) -> Matrix:
    """One value for each frame."""
    return np.hstack([np.sum(m[len(m) // 2 :] ** 2, axis=0) for m in stft.magnitudes(audio)])
