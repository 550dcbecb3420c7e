"""Work that the settings of a sweep share, which is done once and timed as if each had done it."""

from collections.abc import Callable, Hashable
from contextvars import ContextVar
from functools import lru_cache, wraps
from time import perf_counter

#: Inside `timed`, the seconds that each reuse has saved.
_savings_s: ContextVar[list[float] | None] = ContextVar("savings_s", default=None)


def timed[Result](function: Callable[..., Result], *arguments: object) -> tuple[Result, float]:
    """The call's result, and the seconds that it would have taken had nothing been reused."""
    savings_s: list[float] = []
    with _savings_s.set(savings_s):
        started = perf_counter()
        return function(*arguments), perf_counter() - started + sum(savings_s)


def reused[Result](latest: int) -> Callable[[Callable[..., Result]], Callable[..., Result]]:
    """A decorator that remembers a function's `latest` results. Callers must not change them.

    It acts only inside `timed`, as any other clock would show a denoiser to be faster than it is.
    """

    def decorate(function: Callable[..., Result]) -> Callable[..., Result]:
        @lru_cache(maxsize=latest)
        def result_and_cost(*arguments: Hashable) -> tuple[Result, float]:
            return timed(function, *arguments)

        @wraps(function)
        def remembering(*arguments: Hashable) -> Result:
            if (savings_s := _savings_s.get()) is None:
                return function(*arguments)
            started = perf_counter()
            result, cost_s = result_and_cost(*arguments)
            savings_s.append(cost_s - (perf_counter() - started))
            return result

        return remembering

    return decorate
