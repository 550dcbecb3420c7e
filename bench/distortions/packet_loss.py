"""Packets that never arrive, with no concealment."""

from dataclasses import dataclass

import numpy as np

from bench.distortions import Channel
from denoisers.base import Audio, require


@dataclass(frozen=True)
class PacketLoss(Channel):
    """In each recording, `share` of the packets, chosen at random, become zeros."""

    share: float
    packet_ms: float

    def __post_init__(self) -> None:
        require(self, "share", 0, 0.9)
        require(self, "packet_ms", 1, 1000)

    def __call__(self, audio: Audio, sample_rate: int, rng: np.random.Generator) -> Audio:
        size = round(self.packet_ms / 1000 * sample_rate)
        count = -(-len(audio) // size)
        is_lost = rng.permutation(count) < round(self.share * count)
        return np.where(np.repeat(is_lost, size)[: len(audio)], np.float32(0), audio)
