"""What a call gives in place of its result, so that one row's fault stops no other."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from bench.errors import CacheError, describe, is_full_disk, printable
from denoisers.base import DenoiserError

_LONGEST_REASON = 400


@dataclass(frozen=True)
class Failure:
    reason: str


def attempt[Result](function: Callable[..., Result], *arguments: Any) -> Result | Failure:
    """Call a function that may run the user's code, which may raise anything."""
    try:
        return function(*arguments)
    except (Exception, SystemExit) as error:
        if isinstance(error, CacheError) or is_full_disk(error):
            raise
        reason = str(error) if isinstance(error, DenoiserError) else describe(error)
        return Failure(printable(reason[:_LONGEST_REASON]))
