"""Rooms: simulated ones with a stated reverberation time, or a folder of measured responses."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from bench.audio import Clip, audio_files
from bench.distortions import Response, Room
from bench.errors import BenchError
from bench.fingerprint import fingerprint, seeded
from denoisers.base import Audio, require

#: The range of length, width and height for a reverberation time of 0.5 s. They grow with it.
_SMALLEST_M, _LARGEST_M, _SIZED_FOR_S = (4, 3.5, 2.6), (7, 5.5, 3.4), 0.5
_DISTANCES_M, _FROM_WALLS_M = (1, 2.5), 0.5
#: The walls absorb as if for this much longer a time, and the air then shortens it.
_SURPLUS = 1.1


@dataclass(frozen=True)
class Reverb(Room):
    """Below `root`, each folder and each loose file is a room. Every third is for development."""

    rt60_s: float = 0.5
    rooms: int = 6
    root: Path | None = None
    early_ms: float = Room.early_ms

    def __post_init__(self) -> None:
        require(self, "rt60_s", 0.15, 3)
        require(self, "rooms", 1, 1000)
        require(self, "early_ms", 1, 200)
        if self.root is not None and (self.rt60_s, self.rooms) != (Reverb.rt60_s, Reverb.rooms):
            raise BenchError("rt60_s and rooms are for simulated rooms: leave them out with root")
        if self.root is None and not find_spec("pyroomacoustics"):
            raise BenchError('simulated rooms need their extra: pip install -e ".[rooms]"')

    def responses(self, split: str) -> Sequence[Response]:
        if self.root is None:
            return [Simulated(self.rt60_s, split, number) for number in range(self.rooms)]
        by_room: dict[str, list[Clip]] = defaultdict(list)
        for path in audio_files(self.root):
            by_room[(path.relative_to(self.root).parts or [path.name])[0]].append(Clip(path))
        rooms = [by_room[name] for name in sorted(by_room)]
        development = [clip for room in rooms[1::3] for clip in room]
        if split == "dev" and not development:
            raise BenchError(f"{self.root} has one room, which is kept for the test")
        taken = {clip.digest for clip in development}
        test = [clip for room in rooms for clip in room if clip.digest not in taken]
        return development if split == "dev" else test


@dataclass(frozen=True)
class Simulated:
    """A box by the image method, with a talker and a microphone at random places in it."""

    rt60_s: float
    split: str
    number: int
    #: It can be made at any rate of a run.
    sample_rate: int = 48000

    @property
    def digest(self) -> str:
        return fingerprint("simulated room", self.rt60_s, self.split, self.number)

    def read(self, sample_rate: int) -> Audio:
        return _simulate(self, sample_rate)


@lru_cache(maxsize=64)
def _simulate(room: Simulated, rate: int) -> Audio:
    import pyroomacoustics as pra

    rng = seeded(room.split, room.number)
    size = rng.uniform(_SMALLEST_M, _LARGEST_M) * max(room.rt60_s / _SIZED_FOR_S, 0.8)
    while True:
        talker, microphone = rng.uniform(_FROM_WALLS_M, size - _FROM_WALLS_M, (2, 3))
        if _DISTANCES_M[0] < np.linalg.norm(talker - microphone) < _DISTANCES_M[1]:
            break
    pra.constants.set("num_threads", 1)
    absorption, order = pra.inverse_sabine(_SURPLUS * room.rt60_s, size)
    box = pra.ShoeBox(size, rate, materials=pra.Material(absorption), max_order=order)
    box.add_source(talker).add_microphone(microphone).compute_rir()
    return _with_decay(np.asarray(box.rir[0][0], np.float32), rate, room.rt60_s)


def _with_decay(response: Audio, rate: int, rt60_s: float) -> Audio:
    """Sabine's formula misses a box's time by up to a half. A loss in the air makes up for that."""
    seconds = (np.arange(len(response)) / rate).astype(np.float32)
    for _ in range(5):
        excess_db_per_s = 60 / rt60_s - _decay_db_per_s(response, rate)
        response = response * np.float32(10) ** (-excess_db_per_s / 20 * seconds)
    return response


def _decay_db_per_s(response: Audio, rate: int) -> float:
    """T30's slope (ISO 3382): a line through the energy that remains, from -5 to -35 dB."""
    remaining = np.cumsum(np.square(response[::-1], dtype=np.float64))[::-1] + 1e-300
    level_db = 10 * np.log10(remaining / remaining[0])
    fitted = np.flatnonzero((level_db < -5) & (level_db > -35))
    return float(-np.polyfit(fitted / rate, level_db[fitted], 1)[0])
