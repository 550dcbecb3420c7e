"""A Python object that the user hands over, such as a closure around a model in a notebook."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from bench.corpus.manifest import Mixture
from bench.settings import SAMPLE_RATE, check_signature
from bench.systems import Lookup, System
from bench.systems.checks import as_long_as
from denoisers.base import Audio

LIVE_TARGET = f"{__name__}.LiveFunction"


@dataclass(eq=False)
class LiveFunction(Lookup):
    """It is called in the user's own process, so what it holds is never copied or pickled."""

    function: Callable[[Audio, int], Any]
    #: Kept for its traceback, which leads into the user's code.
    last_error: Exception | None = None

    def identity(self, mixture: Mixture) -> None:
        """Nothing shows what a closure holds, so it is called again in every run."""

    def output(self, mixture: Mixture, noisy: Audio, sample_rate: int) -> Audio:
        try:
            returned = self.function(noisy.copy(), sample_rate)
        except Exception as error:
            self.last_error = error
            raise
        return as_long_as(noisy, returned)


def live_system(label: str, function: Callable[..., Any], sample_rate: int | None) -> System:
    """It hears the rate that it declares, or else `sample_rate`, or else the run's."""
    check_signature(function, label, {})
    if getattr(function, SAMPLE_RATE, None) is not None:
        sample_rate = None  # The system reads and checks that attribute.
    config = {"name": label, "_target_": LIVE_TARGET, SAMPLE_RATE: sample_rate}
    return System(label, config, in_process=LiveFunction(function))
