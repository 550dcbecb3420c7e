"""Any Python function `f(noisy, sample_rate) -> audio`."""

import inspect
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from bench.errors import BenchError
from bench.settings import locate
from denoisers.base import Denoiser, Enhancer, Training


@dataclass(frozen=True)
class Function(Denoiser):
    """`options` reach the function as keyword arguments."""

    target: str
    options: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_signature(locate(self.target, "denoiser.target"), self.target, self.options)

    def fit(self, training: Training) -> Enhancer:
        function = locate(self.target, "denoiser.target")
        return lambda noisy: function(noisy, training.sample_rate, **self.options)


def check_signature(function: Any, name: str, options: dict[str, Any]) -> None:
    try:
        with suppress(ValueError):  # Compiled functions may have no signature.
            inspect.signature(function).bind("noisy", "sample_rate", **options)
    except TypeError as error:
        call = ", ".join(["noisy", "sample_rate", *(f"{option}=..." for option in options)])
        raise BenchError(f"cannot call {name}({call}): {error}") from error
