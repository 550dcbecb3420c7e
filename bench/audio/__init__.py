"""Audio: finding, reading and writing its files, and resampling and cutting it."""

from bench.audio.listing import EXTENSIONS, audio_files, relative_name
from bench.audio.reading import MAX_DURATION_S, Clip
from bench.audio.signals import LENGTH_TOLERANCE_S, is_narrower, pieces, working_rate
from bench.audio.writing import write_float
from denoisers.resampling import resample

__all__ = [
    "EXTENSIONS",
    "LENGTH_TOLERANCE_S",
    "MAX_DURATION_S",
    "Clip",
    "audio_files",
    "is_narrower",
    "pieces",
    "relative_name",
    "resample",
    "working_rate",
    "write_float",
]
