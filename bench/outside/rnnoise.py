"""RNNoise (Valin, 2018), a pretrained recurrent network, through the `pyrnnoise` package."""

from dataclasses import dataclass
from importlib.util import find_spec

import numpy as np

from bench.errors import BenchError
from denoisers.base import Audio, rms
from denoisers.muting import skipping_mutes

#: The network's output lags by two frames.
DELAY_FRAMES = 2


@dataclass(frozen=True)
class RnNoise:
    sample_rate: int = 48000

    def __post_init__(self) -> None:
        if self.sample_rate != RnNoise.sample_rate:
            raise BenchError("it works at 48000 Hz alone, so leave denoiser.sample_rate out")
        if not find_spec("pyrnnoise"):
            raise BenchError('needs the rnnoise extra: pip install -e ".[rnnoise]"')

    def __call__(self, noisy: Audio, sample_rate: int) -> Audio:
        return skipping_mutes(self._denoise, sample_rate)(noisy)

    def _denoise(self, noisy: Audio) -> Audio:
        from pyrnnoise import rnnoise

        # It works on 16-bit samples and depends on their level: give it -26 dBFS, unclipped.
        gain = min(0.05 / rms(noisy), 0.5 / (np.abs(noisy).max() + 1e-20))
        size, audio = rnnoise.FRAME_SIZE, gain * noisy
        frames = np.pad(audio, (0, -len(audio) % size + (DELAY_FRAMES + 1) * size)).reshape(
            -1, size
        )
        state = rnnoise.create()
        try:
            output = [rnnoise.process_mono_frame(state, frame)[0] for frame in frames]
        finally:
            rnnoise.destroy(state)
        audio = np.concatenate(output[DELAY_FRAMES:], dtype=np.float32) / np.float32(32767 * gain)
        return audio[: len(noisy)]
