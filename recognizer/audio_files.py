"""Decoding audio files of any kind with FFmpeg's libraries, through PyAV.

A length is what decodes, never what a header says: files that a pipe wrote, or that were joined
with `cat`, state none or a wrong one.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, groupby
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from recognizer.errors import RecognizerError
from recognizer.wav_header import WavHeader, read_wav_header

if TYPE_CHECKING:
    import av

#: Samples x channels, on the +-1 scale.
Samples = NDArray[np.float32]

SUFFIXES = {
    *(".wav", ".w64", ".rf64", ".aif", ".aiff", ".aifc", ".au", ".snd", ".caf"),
    *(".sph", ".nist", ".wv1", ".wv2", ".shn", ".flac", ".wv", ".ape"),
    *(".mp3", ".mp2", ".ogg", ".oga", ".opus", ".spx", ".m4a", ".m4b", ".mp4", ".aac"),
    *(".webm", ".weba", ".mka", ".wma", ".amr", ".3gp", ".ac3"),
}
_OPTIONS = {
    # No playlists, which would lead to other files and to the network.
    "format_whitelist": "wav,w64,aiff,au,caf,nistsphere,shn,flac,wv,ape,mp3,ogg,mov,aac,"
    "matroska,asf,amr,ac3,eac3",
    "protocol_whitelist": "file",
    # Or each WAV file is searched for DTS, which takes four times as long as to read it.
    "max_probe_packets": "1",
}
_BLOCK_SAMPLES = 2**16
#: A lossy decoder needs some audio before the part that is wanted.
_RUN_UP_S = 0.5
_OPUS_RATES = (8000, 12000, 16000, 24000)


class AudioFile:
    """An open file. Its rate and channels are those of its first part."""

    def __init__(self, container: av.container.InputContainer, header: WavHeader) -> None:
        if not container.streams.audio or not container.streams.audio[0].codec_context:
            raise RecognizerError("cannot be read as audio: it holds none that can be decoded")
        self._container, self._stream = container, container.streams.audio[0]
        self.container: str = container.format.name
        self.codec: str = self._stream.codec_context.codec.canonical_name
        self._decoder = self._right_decoder(header.is_big_endian_wav)
        #: Whether its header promises more than is there. Only WAV and AIFF files show that.
        self.is_truncated = header.is_truncated
        self.has_video = any(each.average_rate for each in container.streams.video)
        self.comment: str = container.metadata.get("comment", "")
        self._frames = self._decoded()
        if (first := next(self._frames, None)) is None:
            raise RecognizerError("holds no samples")
        self._frames = chain([first], self._frames)
        self._was_sought = False
        self._origin_s = first.time or 0.0
        self.channels: int = first.layout.nb_channels
        self.sample_bytes: int = first.format.bytes
        self.sample_rate: int = self._encoded_rate() or first.sample_rate

    def _right_decoder(self, is_rifx: bool) -> av.AudioCodecContext:
        """FFmpeg's own choice, but for three kinds of file that it would silently get wrong."""
        import av

        decoder = self._stream.codec_context
        if self.codec.startswith("adpcm_g726"):
            raise RecognizerError("cannot be read as audio: G.726 does not say its order of bits")
        if self.codec == "alac":  # In CAF, the last frame's padding would be cut off twice.
            decoder.options = {"flags2": "+skip_manual"}
        if is_rifx and self.codec.endswith("le"):  # A big-endian WAV file.
            swapped = av.CodecContext.create(f"{self.codec[:-2]}be", "r")
            assert isinstance(swapped, av.AudioCodecContext)
            swapped.sample_rate, swapped.layout = decoder.sample_rate, decoder.layout
            return swapped
        return decoder

    def _encoded_rate(self) -> int | None:
        """Opus always decodes at 48 kHz. Its header has the rate of the audio that went in."""
        header = (self._stream.codec_context.extradata or b"") if self.codec == "opus" else b""
        rate = int.from_bytes(header[12:16], "little")
        return next((each for each in _OPUS_RATES if 0 < rate <= each), None)

    @property
    def stated_length(self) -> int:
        """The header's word, which is 0 if it has none."""
        return round((self._container.duration or 0) * self.sample_rate / 1e6)

    def _decoded(self) -> Iterator[av.AudioFrame]:
        import av

        for packet in self._container.demux(self._stream):
            try:
                yield from self._decoder.decode(packet)
            except av.InvalidDataError:
                # A plain MP3 or AAC stream may hold tags anywhere, and PCM may end inside a sample.
                if self.container not in ("mp3", "aac", "wav") and self.codec[:3] != "pcm":
                    raise

    def blocks(self) -> Iterator[Samples]:
        """All of the audio. Later parts of a joined file get the first one's rate and channels."""
        length = 0
        for rate, frames in groupby(self._frames, lambda frame: frame.sample_rate):
            for block in self._resampled(_in_blocks(frames, self.channels), rate):
                length += len(block)
                yield block
        is_counted = self.container in ("flac", "nistsphere")  # The others' headers may be guesses.
        if is_counted and length < self.stated_length - 1 and not self._was_sought:
            raise RecognizerError("truncated or damaged: it holds fewer samples than it states")

    def _resampled(self, blocks: Iterator[Samples], rate: int) -> Iterator[Samples]:
        if rate == self.sample_rate:
            yield from blocks
            return
        import soxr

        stream = soxr.ResampleStream(rate, self.sample_rate, self.channels)
        yield from map(stream.resample_chunk, blocks)
        yield stream.resample_chunk(np.zeros((0, self.channels), np.float32), last=True)

    def is_one_part(self) -> bool:
        """Whether `seek` can be trusted, as in a joined file it cannot. This reads to the end.

        Ogg and FLAC parts each count their time from 0. Tags between MP3 parts are given a time.
        """
        has_plain_frames = self.container in ("mp3", "aac")
        time, durations = -inf, set()
        for packet in self._container.demux(self._stream):
            if packet.size and packet.pts is not None:
                if packet.pts <= time or (has_plain_frames and bytes(packet)[0] != 0xFF):
                    return False
                time = packet.pts
                durations.add(packet.duration)
        return bool(durations) and not (has_plain_frames and len(durations) > 1)

    def seek(self, sample: int) -> int:
        """Go to a place shortly before this sample. Returns where `blocks` will start."""
        time_s = sample / self.sample_rate - _RUN_UP_S
        if time_s <= 0:
            return 0
        assert self._stream.time_base
        place = int((self._origin_s + time_s) / self._stream.time_base)
        self._container.seek(place, stream=self._stream)
        self._was_sought, self._frames = True, self._decoded()
        if (first := next(self._frames, None)) is None:
            return sample
        self._frames = chain([first], self._frames)
        return round(((first.time or 0.0) - self._origin_s) * self.sample_rate)


@contextmanager
def opened(path: Path) -> Iterator[AudioFile]:
    """Whatever goes wrong is a `RecognizerError`, whose text does not name the file."""
    import av

    try:
        header = read_wav_header(path)
        options = _OPTIONS | ({"ignore_length": "1"} if header.is_stale else {})
        # To guess the container would take a fifth of a short file's time.
        container = "wav" if header.is_wav else None
        # Without the prefix, a name such as 12:30.wav would be taken for an address.
        address = f"file:{os.fspath(path)}"
        with av.open(address, format=container, container_options=options) as source:
            yield AudioFile(source, header)
    except av.error.PatchWelcomeError as error:
        cause = "FFmpeg lacks this kind of file, or its joined parts differ in rate or channels"
        raise RecognizerError(f"cannot be read as audio: {cause}") from error
    except av.FFmpegError as error:
        raise RecognizerError(f"cannot be read as audio: {error.strerror}") from error


def _in_blocks(frames: Iterable[av.AudioFrame], channels: int) -> Iterator[Samples]:
    """Frames are small, and are converted many at a time."""
    for (_, own), alike in groupby(frames, lambda f: (f.format.name, f.layout.nb_channels)):
        arrays, count = [], 0
        for frame in alike:
            array = frame.to_ndarray()
            arrays.append(array.T if frame.format.is_planar else array.reshape(-1, own))
            if (count := count + frame.samples) >= _BLOCK_SAMPLES:
                yield _as_floats(np.concatenate(arrays), channels)
                arrays, count = [], 0
        if arrays:
            yield _as_floats(np.concatenate(arrays), channels)


def _as_floats(samples: NDArray[Any], channels: int) -> Samples:
    floats = samples.astype(np.float32, order="C")
    if samples.dtype.kind != "f":
        floats *= 2.0 ** (1 - 8 * samples.itemsize)
        if samples.dtype.kind == "u":
            floats -= 1
    if floats.shape[1] != channels:
        floats = np.repeat(floats.mean(axis=1, keepdims=True), channels, axis=1)
    return floats
