"""Any Python function `f(noisy, sample_rate) -> audio`."""

from dataclasses import dataclass, field
from typing import Any

from bench.settings import check_signature, locate
from denoisers.base import Denoiser, Enhancer, Training


@dataclass(frozen=True)
class Function(Denoiser):
    """`options` reach the function as keyword arguments."""

    target: str
    options: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_signature(self.function, self.target, self.options)

    @property
    def function(self) -> Any:
        return locate(self.target, "denoiser.target")

    def fit(self, training: Training) -> Enhancer:
        function = self.function
        return lambda noisy: function(noisy, training.sample_rate, **self.options)
