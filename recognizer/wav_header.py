"""What the size at the start of a WAV or AIFF file shows, and a decoder would pass over."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from recognizer.errors import RecognizerError

_ORDERS: dict[bytes, Literal["little", "big"]] = {b"RIFF": "little", b"RIFX": "big", b"FORM": "big"}
#: A file that was written to a pipe claims at least this size.
_STREAMED_BYTES = 0x7F000000
#: Padding and small tags may follow a file's stated end.
_MOST_SPARE_BYTES = 1024


@dataclass(frozen=True)
class WavHeader:
    """A header `is_stale` if samples follow its stated end, as when a recorder has crashed."""

    is_wav: bool = False
    is_big_endian_wav: bool = False
    is_truncated: bool = False
    is_stale: bool = False


def read_wav_header(path: Path) -> WavHeader:
    with path.open("rb", buffering=0) as file:
        head = file.read(12)
        if head[:4] not in _ORDERS:
            return WavHeader()
        stated, size = int.from_bytes(head[4:8], _ORDERS[head[:4]]) + 8, file.seek(0, 2)
        beyond = b""
        if stated > 8 and size > stated + _MOST_SPARE_BYTES:
            file.seek(stated)
            beyond = file.read(64)
    if beyond.lstrip(b"\0").startswith(head[:4]):
        raise RecognizerError("holds several files, one after the other: join them with sox")
    is_a_tag = re.match(rb"\0?(ID3|TAG|APETAG|LIST|id3 |iXML|bext|cue |JUNK)", beyond)
    return WavHeader(
        is_wav=head[8:] == b"WAVE",
        is_big_endian_wav=head[:4] == b"RIFX",
        is_truncated=size + 8 < stated < _STREAMED_BYTES,
        is_stale=head[:4] == b"RIFF" and any(beyond) and not is_a_tag,
    )
