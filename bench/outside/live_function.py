"""A Python object that the user hands over, such as a closure around a model in a notebook."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from bench.audio import resample
from bench.corpus.manifest import Mixture
from bench.settings import check_signature
from bench.systems import Lookup, System
from bench.systems.checks import as_long_as
from denoisers.base import Audio

LIVE_TARGET = f"{__name__}.LiveFunction"


@dataclass(eq=False)
class LiveFunction(Lookup):
    """It is called in the user's own process, so what it holds is never copied or pickled.

    With a `sample_rate` it hears the mixture at that rate, whatever rate the scores need.
    """

    function: Callable[[Audio, int], Any]
    sample_rate: int | None = None
    #: Kept for its traceback, which leads into the user's code.
    last_error: Exception | None = None

    def identity(self, mixture: Mixture) -> None:
        """Nothing shows what a closure holds, so it is called again in every run."""

    def output(self, mixture: Mixture, noisy: Audio, sample_rate: int) -> Audio:
        own_rate = self.sample_rate or sample_rate
        heard = noisy if own_rate == sample_rate else mixture.audio.read(own_rate)
        try:
            returned = self.function(heard.copy(), own_rate)
        except Exception as error:
            self.last_error = error
            raise
        return resample(as_long_as(heard, returned), own_rate, sample_rate)


def live_system(label: str, function: Callable[..., Any], sample_rate: int | None) -> System:
    check_signature(function, label, {})
    config = {"name": label, "_target_": LIVE_TARGET}
    return System(label, config, in_process=LiveFunction(function, sample_rate))
