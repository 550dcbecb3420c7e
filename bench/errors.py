"""Exceptions whose message is written for the user."""

import errno
import re
from collections.abc import Iterable
from difflib import get_close_matches


class BenchError(Exception):
    """Bad input or settings. The command line prints the message alone."""


class ScoreError(BenchError):
    """One score of one row cannot be had. The run goes on, and the row keeps the reason."""


class NotScorable(BenchError):
    """A scorer does not suit the data at all. The run goes on without it, and says why."""


class NoReference(NotScorable):
    """A scorer needs audio that the data lacks, such as the clean speech."""


class CacheError(BenchError):
    """Results cannot be kept, or not safely. This stops the run: it is no fault of one row."""


def is_full_disk(error: BaseException | None) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return error is not None and is_full_disk(error.__cause__)


def refuse(problems: list[str], most: int = 20) -> None:
    """Raise one error that lists all the problems, if there are any."""
    problems = list(dict.fromkeys(problems))
    if len(problems) == 1:
        raise BenchError(problems[0])
    if problems:
        more = [f"and {len(problems) - most} more"] if len(problems) > most else []
        raise BenchError("\n  ".join([f"{len(problems)} problems:", *problems[:most], *more]))


def unknown(what: str, name: str, choices: Iterable[str]) -> BenchError:
    """The error for a name that is not among the choices, with the nearest of them."""
    choices = list(choices)
    guess = "".join(f" Did you mean {close}?" for close in get_close_matches(name, choices, 1))
    return BenchError(f"unknown {what} '{name}'.{guess} Choose from: {', '.join(choices)}")


def describe(error: BaseException) -> str:
    """An exception on one line."""
    text = " ".join(str(error).split())
    return text if isinstance(error, BenchError) else f"{type(error).__name__}: {text}"


def printable(name: str) -> str:
    """A name from the disk as text. A byte that is not UTF-8 is spelled as in an address: %E9."""
    return re.sub("[\udc80-\udcff]", lambda byte: f"%{ord(byte[0]) - 0xDC00:02X}", name)
