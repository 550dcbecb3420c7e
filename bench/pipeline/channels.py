"""Denoising audio of any rate and any number of channels with a model that knows one of each."""

import librosa
import numpy as np

from bench.audio import resample
from bench.corpus.alignment import checked_shift
from bench.pipeline.fitting import Model, fitted
from bench.systems.mixing_back import mixed_back
from denoisers.base import TINY, Audio, Matrix
from denoisers.stft import Stft
from recognizer.audio_files import Samples


def enhance_channels(samples: Samples, rate: int, model: Model, heard: slice) -> Samples:
    """The denoised `samples[heard]`. The whole seconds around those spare the resampler an edge."""
    channels = [
        _enhance_channel(np.ascontiguousarray(each), rate, model, heard) for each in samples.T
    ]
    return np.column_stack(channels)


def _enhance_channel(channel: Audio, rate: int, model: Model, heard: slice) -> Audio:
    """One channel, denoised at the model's rate.

    What lies above that band is not thrown away: it follows the gain that the denoiser gave the
    octave below it.
    """
    model_rate = model.training.sample_rate
    start, stop = (-(-place * model_rate // rate) for place in (heard.start, heard.stop))
    noisy, narrow = channel[heard], resample(channel, rate, model_rate)[start:stop]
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
