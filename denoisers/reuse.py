"""Work that the settings of a sweep share, and a clock that still charges it to each of them."""

import time
from collections.abc import Callable, Hashable
from functools import lru_cache, wraps

_spared_s = 0.0


def clock() -> float:
    """Seconds, as they would have passed had nothing been reused. Time a denoiser with it."""
    return time.perf_counter() + _spared_s


def reused[Result](latest: int) -> Callable[[Callable[..., Result]], Callable[..., Result]]:
    """A decorator that remembers a function's `latest` results. Callers must not change them."""

    def decorate(function: Callable[..., Result]) -> Callable[..., Result]:
        @lru_cache(maxsize=latest)
        def result_and_cost(*arguments: Hashable) -> tuple[Result, float]:
            started = clock()
            return function(*arguments), clock() - started

        @wraps(function)
        def remembering(*arguments: Hashable) -> Result:
            global _spared_s
            started = clock()
            result, cost_s = result_and_cost(*arguments)
            _spared_s += max(cost_s - (clock() - started), 0)
            return result

        return remembering

    return decorate
