"""What a room does to speech before the noise is added, and what a channel does to the sum.

Subclass either as a frozen dataclass whose fields are the keys of a file in conf/distortion.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from denoisers.base import Audio


class Response(Protocol):
    """A room's impulse response. An audio file is one."""

    @property
    def digest(self) -> str: ...

    @property
    def sample_rate(self) -> int: ...

    def read(self, sample_rate: int) -> Audio: ...


class Room(ABC):
    #: The reference has the direct sound, and the reflections within this time after it.
    early_ms: float = 50.0

    @abstractmethod
    def responses(self, split: str) -> Sequence[Response]:
        """Those for "dev" or for "test". No room may be in both."""


class Channel(ABC):
    @abstractmethod
    def __call__(self, audio: Audio, sample_rate: int, rng: np.random.Generator) -> Audio:
        """The audio after the channel: as long as before, and with no delay."""
