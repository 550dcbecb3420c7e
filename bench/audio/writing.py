"""Writing audio files: with libsndfile where it knows the format, and else with FFmpeg."""

import io
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from bench.errors import BenchError
from bench.files import replacing
from denoisers.base import Audio
from recognizer.audio_files import AudioFile, Samples

_SNDFILE_FORMATS = {
    ".wav": "WAV",
    **dict.fromkeys((".aif", ".aiff", ".aifc"), "AIFF"),
    **dict.fromkeys((".au", ".snd"), "AU"),
    **dict.fromkeys((".sph", ".nist", ".wv1", ".wv2"), "NIST"),
    **dict.fromkeys((".ogg", ".oga"), "OGG"),
    **{f".{name.lower()}": name for name in ("W64", "RF64", "CAF", "FLAC", "MP3")},
}
#: FFmpeg's container and encoder.
_FFMPEG_FORMATS = {
    **dict.fromkeys((".m4a", ".m4b", ".mp4"), ("mp4", "aac")),
    **dict.fromkeys((".webm", ".weba"), ("webm", "libopus")),
    ".mka": ("matroska", "flac"),
    ".opus": ("ogg", "libopus"),
    ".wv": ("wv", "wavpack"),
}
WRITABLE = {*_SNDFILE_FORMATS, *_FFMPEG_FORMATS}
_SUBTYPES = {"u8": "PCM_U8", "s8": "PCM_S8", "f32": "FLOAT", "f64": "DOUBLE"}
_SUBTYPES |= {"s24": "PCM_24", "s32": "PCM_32", "alaw": "ALAW", "mulaw": "ULAW"}
_LOSSLESS = ("flac", "alac", "wavpack", "ape")
_BITS = {"PCM_U8": 8, "PCM_S8": 8, "PCM_16": 16, "ALAW": 16, "ULAW": 16, "PCM_24": 24}
#: Vorbis crashes on one long write.
_SAMPLES_PER_WRITE = 65536
#: For each count of channels, the order in which Vorbis wants those of a WAV file.
_VORBIS_ORDERS = {3: [0, 2, 1], 5: [0, 2, 1, 3, 4], 6: [0, 2, 1, 4, 5, 3]}
_VORBIS_ORDERS |= {7: [0, 2, 1, 5, 6, 4, 3], 8: [0, 2, 1, 6, 7, 4, 5, 3]}
_LARGEST_WAV_BYTES = 2**32 - 2**12


@dataclass(frozen=True)
class Encoding:
    """`format` and `subtype` are libsndfile's or, with `by_ffmpeg`, a container and an encoder."""

    format: str
    subtype: str
    sample_rate: int
    channels: int
    by_ffmpeg: bool = False

    @property
    def can_pass_full_scale(self) -> bool:
        return self.subtype in ("FLOAT", "DOUBLE")

    @property
    def written_rate(self) -> int:
        """Opus and AAC know only some rates. Any other is raised to the next of them."""
        if not self.by_ffmpeg:
            return self.sample_rate
        import av

        rates = sorted(av.Codec(self.subtype, "w").audio_rates or [self.sample_rate])
        return next((rate for rate in rates if rate >= self.sample_rate), rates[-1])


def encoding_like(source: AudioFile, target: Path) -> Encoding:
    """For `target`'s suffix, the encoding nearest to the source's. Raises if there is none."""
    suffix, shape = target.suffix.lower(), (source.sample_rate, source.channels)
    if suffix not in WRITABLE:
        raise BenchError(f"{target} needs the extension of audio that can be written, such as .wav")
    if suffix in (".ogg", ".oga") and source.codec == "opus":
        suffix = ".opus"
    if suffix in _FFMPEG_FORMATS:
        container, encoder = _FFMPEG_FORMATS[suffix]
        encoder = "alac" if container == "mp4" and source.codec == "alac" else encoder
        encoding = Encoding(container, encoder, *shape, by_ffmpeg=True)
    else:
        name, subtype = _SNDFILE_FORMATS[suffix], _subtype_of(source)
        if not soundfile.check_format(name, subtype):
            is_fine = subtype in ("PCM_32", "FLOAT", "DOUBLE") and name in ("FLAC", "NIST")
            subtype = "PCM_24" if is_fine else soundfile.default_subtype(name)
        encoding = Encoding(name, subtype, *shape)
    try:
        _encode(io.BytesIO(), encoding, [np.zeros((2048, source.channels), np.float32)])
    except Exception as error:  # The two libraries' errors share no base.
        raise BenchError(
            f"{target} cannot be written: {suffix} does not take {source.channels} channel(s) at "
            f"{source.sample_rate} Hz. Choose another extension, such as .wav"
        ) from error
    return encoding


def _subtype_of(source: AudioFile) -> str:
    """Audio from a lossy codec gets 16 bits, also where its container could hold that codec."""
    if source.codec.startswith("pcm_"):
        return _SUBTYPES.get(source.codec[4:].removesuffix("le").removesuffix("be"), "PCM_16")
    return "PCM_24" if source.codec in _LOSSLESS and source.sample_bytes > 2 else "PCM_16"


def write(
    path: Path, encoding: Encoding, blocks: Iterable[Samples], length: int = 0, comment: str = ""
) -> None:
    """The file appears whole or not at all. `length` tells whether WAV's 4 GB will do."""
    width = _BITS.get(encoding.subtype, 64 if encoding.subtype == "DOUBLE" else 32) // 8
    if encoding.format == "WAV" and length * encoding.channels * width > _LARGEST_WAV_BYTES:
        encoding = replace(encoding, format="RF64")
    try:
        with replacing(path) as partial, _Sink(partial, "w+") as sink:
            try:
                _encode(sink, encoding, blocks, comment)
            finally:
                if sink.error:
                    raise sink.error
    except OSError as error:
        raise BenchError(f"cannot write {path}: {error.strerror}") from error


def write_float(path: Path, audio: Audio, sample_rate: int, comment: str = "") -> None:
    """Write a 32-bit float WAV, which neither clips nor rounds."""
    write(path, Encoding("WAV", "FLOAT", sample_rate, 1), [audio[:, None]], len(audio), comment)


def rounded(samples: Samples, subtype: str) -> Samples:
    """To the nearest value that the format has. libsndfile would take the one below."""
    if subtype not in _BITS:
        return samples
    scale = 2 ** (_BITS[subtype] - 1)
    nearest: Samples = np.rint(samples * scale).clip(-scale, scale - 1) / scale
    return nearest


class _Sink(io.FileIO):
    """A file that remembers why a write failed. libsndfile would ignore that, or not say why."""

    error: OSError | None = None

    def write(self, data: Any) -> int:
        rest = memoryview(data).cast("B")
        try:
            while rest:
                rest = rest[super().write(rest) :]
        except OSError as error:
            self.error = error
        return len(data)


def _encode(file: Any, encoding: Encoding, blocks: Iterable[Samples], comment: str = "") -> None:
    parts = (
        block[start : start + _SAMPLES_PER_WRITE]
        for block in blocks
        for start in range(0, len(block), _SAMPLES_PER_WRITE)
    )
    if encoding.by_ffmpeg:
        _encode_with_ffmpeg(file, encoding, parts)
        return
    layout = encoding.sample_rate, encoding.channels, encoding.subtype
    with soundfile.SoundFile(file, "w", *layout, format=encoding.format) as sound:
        if comment:
            sound.comment = comment
        order = _VORBIS_ORDERS.get(encoding.channels) if encoding.subtype == "VORBIS" else None
        for part in parts:
            sound.write(rounded(part[:, order] if order else part, encoding.subtype))


def _encode_with_ffmpeg(file: Any, encoding: Encoding, parts: Iterable[Samples]) -> None:
    import av

    layout, place = f"{encoding.channels}c", 0
    with av.open(file, "w", format=encoding.format) as container:
        stream = container.add_stream(encoding.subtype, encoding.written_rate, layout=layout)
        assert isinstance(stream, av.AudioStream)
        for part in parts:
            frame = av.AudioFrame.from_ndarray(np.ravel(part)[None], format="flt", layout=layout)
            frame.sample_rate, frame.pts = encoding.sample_rate, place
            place += len(part)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
