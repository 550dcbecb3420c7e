"""Denoising audio of any rate and any number of channels with a model that knows one of each."""

import numpy as np

from bench.audio import resample
from bench.corpus.alignment import checked_shift
from bench.pipeline.fitting import Model, fitted
from bench.systems.mixing_back import mixed_back
from bench.systems.rates import restored
from denoisers.base import Audio
from recognizer.audio_files import Samples


def enhance_channels(samples: Samples, rate: int, model: Model, heard: slice) -> Samples:
    """The denoised `samples[heard]`. The whole seconds around those spare the resampler an edge."""
    channels = [
        _enhance_channel(np.ascontiguousarray(each), rate, model, heard) for each in samples.T
    ]
    return np.column_stack(channels)


def _enhance_channel(channel: Audio, rate: int, model: Model, heard: slice) -> Audio:
    """One channel, denoised at the model's rate."""
    model_rate = model.training.sample_rate
    start, stop = (-(-place * model_rate // rate) for place in (heard.start, heard.stop))
    noisy, narrow = channel[heard], resample(channel, rate, model_rate)[start:stop]
    if not narrow.any():
        return noisy
    output = fitted(model)(narrow, None)
    if model.system.may_shift and (shift := checked_shift([narrow], output, model_rate)):
        output = np.pad(shift.undo(output), (max(-shift.lag, 0), 0))
    is_plain = model.system.wanted_rate is not None
    enhanced = restored(output, narrow, model_rate, noisy, rate, with_upper_band=not is_plain)
    return mixed_back(enhanced, noisy, model.system.mix_back)
