"""From files on disk to features: audio with or without a header, or HTK parameter files."""

import math
import re
from pathlib import Path

import numpy as np

from recognizer.audio_files import SUFFIXES as AUDIO_SUFFIXES
from recognizer.audio_files import opened
from recognizer.config import HEADERED_FORMATS, Config
from recognizer.errors import RecognizerError, about
from recognizer.features import TICKS_PER_MS, TICKS_PER_S, Features, extract, finish
from recognizer.parameters import Parameters, parse_parameters
from recognizer.text_files import FilePath

TEXT_SUFFIXES = {".txt", ".md", ".lab", ".rec", ".mlf", ".wrd", ".phn", ".scp", ".conf", ".cfg"}


def find_sources(folder: FilePath, config: Config) -> dict[str, Path]:
    """The source files in and below a folder, by utterance name."""
    sources: dict[str, Path] = {}
    with about(folder):
        if not Path(folder).is_dir():
            raise RecognizerError("no such folder")
        for path in sorted(Path(folder).rglob("[!.]*")):
            suffix = path.suffix.lower()
            if config.source_format in HEADERED_FORMATS and suffix not in AUDIO_SUFFIXES:
                continue
            if suffix in TEXT_SUFFIXES or path.is_dir():
                continue
            if (other := sources.setdefault(path.stem, path)) != path:
                raise RecognizerError(f"{other} and {path} would share one name in an MLF")
        if not sources:
            raise RecognizerError(f"no {config.source_format or 'source'} files in it")
    return sources


def load_features(path: FilePath, config: Config) -> Parameters:
    """A source file's features, of the configured kind."""
    path = path if isinstance(path, Path) else Path(path)
    with about(path):
        source_format = config.source_format or (
            "WAV" if path.suffix.lower() in AUDIO_SUFFIXES else "HTK"
        )
        if source_format == "HTK":
            stored = parse_parameters(path.read_bytes(), little_endian=config.read_little_endian)
            if stored.kind != "WAVEFORM":
                return _convert(stored, config)
            samples, rate = stored.values[:, 0], TICKS_PER_S / stored.period_ticks
        elif source_format == "NOHEAD":
            samples, rate = _read_headerless(path, config), config.source_rate_hz or 0
        else:
            samples, rate = _read_headered(path)
        if not math.isclose(rate, config.source_rate_hz or rate, rel_tol=0.005):
            raise RecognizerError(f"recorded at {rate:g} Hz, which SOURCERATE contradicts")
        values = extract(samples, config.source_rate_hz or rate, config.features)
    return Parameters(values, round(config.features.shift_ms * TICKS_PER_MS), config.features.kind)


def _read_headerless(path: Path, config: Config) -> Features:
    content = path.read_bytes()
    if content.startswith((b"RIFF", b"NIST_1A", b"fLaC")):
        raise RecognizerError("it has a header, but SOURCEFORMAT is NOHEAD")
    if len(content) % 2:
        raise RecognizerError("truncated: an odd number of bytes cannot be 16-bit samples")
    return np.frombuffer(content, ">i2" if config.big_endian_samples else "<i2").astype(np.float32)


def _read_headered(path: Path) -> tuple[Features, float]:
    with opened(path) as audio:
        if audio.is_truncated:
            raise RecognizerError("truncated: it holds fewer samples than its header promises")
        samples = np.concatenate(list(audio.blocks())) * np.float32(32768)
        return samples[:, 0] if audio.channels == 1 else samples, audio.sample_rate


def _convert(stored: Parameters, config: Config) -> Parameters:
    """Stored features as they are, or static ones less any _0 or _E and with _D, _A and _Z."""
    wanted = config.features
    if stored.kind == wanted.kind:
        return stored
    base, *has = stored.kind.split("_")
    wanted_base, *needs = re.sub("_[DAZ]", "", wanted.kind).split("_")
    if base != wanted_base or not set(needs) <= set(has) <= {"0", "E"}:
        raise RecognizerError(f"cannot make {wanted.kind} from {stored.kind}; start from the audio")
    # A frame ends in C0 and then the energy.
    ends = [letter for letter in "0E" if letter in has]
    unwanted = [index - len(ends) for index, letter in enumerate(ends) if letter not in needs]
    static = np.delete(stored.values, unwanted, axis=1)
    return Parameters(finish(static, wanted), stored.period_ticks, wanted.kind)
