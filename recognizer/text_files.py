"""What HTK's text formats share: how they are read and saved, and how names are quoted."""

import re
from collections.abc import Callable
from os import PathLike
from pathlib import Path

from recognizer.errors import RecognizerError, about

FilePath = str | PathLike[str]

MAX_BYTES = 256 << 20
QUOTED = r'"(?:[^"\\\n]|\\.)*"' + r"|'(?:[^'\\\n]|\\.)*'(?!\S)"
NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")
TOKEN = re.compile(rf"{QUOTED}|\S+")


def parse_file[T](path: FilePath, parse: Callable[[str], T]) -> T:
    """Parse a text file; any error names it."""
    with about(path):
        if Path(path).stat().st_size > MAX_BYTES:
            raise RecognizerError(f"larger than the limit of {MAX_BYTES >> 20} MB for text files")
        return parse(Path(path).read_text(encoding="utf-8-sig"))


def save(path: FilePath, content: bytes) -> None:
    """Write a file, making its folder if need be."""
    with about(path):
        try:
            Path(path).write_bytes(content)
        except FileNotFoundError:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            Path(path).write_bytes(content)


def quote(name: str) -> str:
    """A name in double quotes."""
    return '"' + re.sub(r'(["\\])', r"\\\1", name) + '"'


def unquote(token: str) -> str:
    """A name without its quotes and escapes. HTK writes bytes beyond ASCII as octal escapes."""
    if re.fullmatch(QUOTED, token):
        token = token[1:-1]
    return re.sub(rb"\\([0-3][0-7]{2}|.)", _unescape, token.encode()).decode()


def _unescape(match: re.Match[bytes]) -> bytes:
    return bytes([int(match[1], 8)]) if len(match[1]) == 3 else match[1]
