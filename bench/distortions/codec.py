"""Real codecs, through FFmpeg."""

import io
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from bench.audio import resample
from bench.distortions import Channel
from bench.errors import BenchError
from denoisers.base import Audio, require, rms

#: Codecs depend on the level, so they hear speech at the usual -26 dBFS, unclipped.
_LEVEL, _HIGHEST_PEAK = 0.05, 0.9
_LONGEST_DELAY_S = 0.1

Options = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Coded:
    """The decoded audio at the rate and level that it had, and the bit rate of its packets."""

    audio: Audio
    kbps: float


def through_codec(
    audio: Audio, rate: int, container: str, encoder: str, options: Options = ()
) -> Coded:
    import av

    gain = np.float32(min(_LEVEL / rms(audio), _HIGHEST_PEAK / np.abs(audio).max(initial=1e-20)))
    file = io.BytesIO()
    with av.open(file, "w", container) as output:
        stream = output.add_stream(encoder, rate, dict(options), layout="mono")
        assert isinstance(stream, av.AudioStream)
        frame = av.AudioFrame.from_ndarray((gain * audio)[None], "flt", "mono")
        frame.sample_rate, frame.pts = rate, 0
        packets = stream.encode(frame) + stream.encode(None)
        if unused := stream.codec_context.options:
            raise BenchError(f"{encoder} has no option {', '.join(unused)}")
        first = packets[0]
        assert first.duration and first.time_base
        kbps = 8 * first.size / float(first.duration * first.time_base) / 1000
        output.mux(packets)
    file.seek(0)
    with av.open(file, "r", container) as source:
        to_floats, frames = av.AudioResampler("flt"), list(source.decode(audio=0))
    blocks = [each.to_ndarray()[0] for frame in frames for each in to_floats.resample(frame)]
    decoded = resample(np.concatenate(blocks, dtype=np.float32), frames[0].sample_rate, rate)
    return Coded(np.pad(decoded, (0, max(len(audio) - len(decoded), 0)))[: len(audio)] / gain, kbps)


@dataclass(frozen=True)
class Codec(Channel):
    """An encoder at a constant bit rate. It hears the first of `rates` that is high enough."""

    encoder: str
    container: str
    rates: tuple[int, ...]
    kbps: float
    options: dict[str, str]

    def __post_init__(self) -> None:
        require(self, "kbps", 6, 320)

    def __call__(self, audio: Audio, sample_rate: int, rng: np.random.Generator) -> Audio:
        rate = next((each for each in self.rates if each >= sample_rate), self.rates[-1])
        options = {**self.options, "b": round(1000 * self.kbps)}
        settings = (
            rate,
            self.container,
            self.encoder,
            tuple((k, str(v)) for k, v in options.items()),
        )
        heard, padding = resample(audio, sample_rate, rate), round(_LONGEST_DELAY_S * rate)
        coded = through_codec(np.pad(heard, (0, padding)), *settings)
        if abs(coded.kbps - self.kbps) > 0.04 * self.kbps:  # Encoders pick another without a word.
            raise BenchError(f"it has no {self.kbps:g} kbit/s at {rate} Hz. Try {coded.kbps:.0f}")
        aligned = np.roll(coded.audio, -_delay(*settings))
        return resample(aligned, rate, sample_rate)[: len(audio)]


@lru_cache
def _delay(rate: int, container: str, encoder: str, options: Options) -> int:
    """Measured on noise with the slope of speech. A container records only a part of it."""
    from scipy.signal import correlate, lfilter

    white = np.random.default_rng(0).normal(size=8000)
    probe = resample(lfilter([1, -1], [1, -1.6, 0.68], white).astype(np.float32), 8000, rate)
    coded = through_codec(probe, rate, container, encoder, options).audio
    return int(correlate(coded, probe).argmax()) - (len(probe) - 1)
