"""The file behind a shell pipe in Kaldi's wav.scp. The pipe is never run.

A pipe is plain if it only decodes one file. Any other may change the speed, the level or the noise,
and to score the file in its place would give numbers for other audio.
"""

import re
import shlex
from dataclasses import dataclass
from pathlib import PurePath

from bench.errors import BenchError

#: For each program, the options that only choose the format, each with a pattern for its value.
_OPTIONS: dict[str, dict[str, str | None]] = {
    "cat": {},
    "flac": dict.fromkeys(("--decode", "--stdout", "--silent", "--totally-silent")),
    "sph2pipe": {"-f": "wav|rif", "-p": None, "-c": "[12]"},
    "sox": {"-t": r"\.?(wav|flac|sph|mp3|ogg)", "-r": r"\d+k?", "-c": "1", "-b": "16|24|32"}
    | {"-e": "signed(-integer)?", "-G": None, "-R": None, "-q": None, "remix": r"\d+", "-": None}
    | {"rate": r"\d+k?", "channels": "1"},
    "ffmpeg": {"-f": "wav", "-ar": r"\d+k?", "-ac": "1", "-v": r"\w+", "-loglevel": r"\w+"}
    | {"-acodec": "pcm_s16le", "-c:a": "pcm_s16le", "-ab": r"\d+k?"}
    | dict.fromkeys(("-i", "-", "pipe:1", "pipe:", "-nostdin", "-hide_banner", "-vn", "-y")),
}
_NOT_PLAIN = (
    "this is a shell pipe that may do more than decode a file, and pipes are never run. "
    "Save what it gives as a file, and name that"
)


@dataclass(frozen=True)
class Source:
    """`channel` counts from 0, and is None for the average. Kaldi itself reads the first."""

    file: str
    channel: int | None = 0
    sample_rate: int | None = None


def source_of(entry: str) -> Source:
    """What the rest of a line of wav.scp stands for."""
    if entry.endswith("|"):
        return _piped(entry.removesuffix("|"))
    if re.search(r"\.ark:\d+$", entry):
        raise BenchError("audio inside an archive cannot be read: extract it with wav-copy")
    return Source(re.sub(r"^([\"'])(.*)\1$", r"\2", entry))


def _piped(command: str) -> Source:
    """The first program reads the file, and any others only convert what it gives them."""
    files, channels, rates = [], [], []
    for place, stage in enumerate(command.split("|")):
        program, own_files, options = _parsed(stage)
        if len(own_files) != (0 if place else 1):
            raise BenchError(_NOT_PLAIN)
        files += own_files
        channels += _channels(program, options)
        rates += [
            int(options[n].replace("k", "000")) for n in ("rate", "-r", "-ar") if n in options
        ]
    return Source(files[0], channels[0] if channels else 0, min(rates, default=None))


def _parsed(stage: str) -> tuple[str, list[str], dict[str, str]]:
    """One command's program, its files, and those of its options that have values."""
    try:
        program, *words = shlex.split(stage)
    except ValueError as error:
        raise BenchError(_NOT_PLAIN) from error
    program = PurePath(program).name
    if program not in _OPTIONS or re.search(r"[;`$<>]|&(?!\w)", stage):
        raise BenchError(_NOT_PLAIN)
    files, options, remaining = list[str](), dict[str, str](), iter(words)
    has_input = False
    for word in remaining:
        if pattern := _OPTIONS[program].get(word):
            options[word] = next(remaining, "")
            # In sox, a rate before the input says how to take it, and so changes its speed.
            if not re.fullmatch(pattern, options[word]) or (word == "-r" and not has_input):
                raise BenchError(_NOT_PLAIN)
        elif word not in _OPTIONS[program] and not _is_flag(program, word):
            files.append(word)
        has_input = has_input or bool(files) or word == "-"
    return program, files, options


def _is_flag(program: str, word: str) -> bool:
    return program == "flac" and bool(re.fullmatch("-[cds]+", word))


def _channels(program: str, options: dict[str, str]) -> list[int | None]:
    """The channel that a command chooses, if it does."""
    if chosen := options.get("-c" if program == "sph2pipe" else "remix"):
        return [int(chosen) - 1]
    return [None] if {"-c", "-ac", "channels"} & set(options) else []
