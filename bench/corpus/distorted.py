"""Mixtures under distortions, in the physical order: the room, the noise, then the channels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from bench.audio import is_narrower
from bench.cache.sources import code_fingerprint
from bench.corpus.manifest import Mixture, Signal
from bench.corpus.mixing import Mixed
from bench.distortions import Channel, Response, Room
from bench.errors import BenchError, describe
from bench.fingerprint import file_digests, fingerprint, seeded
from bench.settings import NO_DISTORTION, Config, build, parameters
from denoisers.base import Audio, rms

#: The direct sound is the first sample of a response that reaches this share of its peak.
_DIRECT = 0.25


@dataclass(frozen=True)
class InRoom:
    """Speech as a microphone in the room hears it or, if `is_reference`, its early part alone.

    Both start with the direct sound and end with the dry speech. They share one gain, which keeps
    the whole as loud as the dry speech.
    """

    speech: Signal
    response: Response
    early_ms: float
    is_reference: bool = False

    @cached_property
    def digest(self) -> str:
        return fingerprint(self.speech, self.response, self.early_ms, self.is_reference)

    @property
    def sample_rate(self) -> int:
        return self.speech.sample_rate

    def read(self, sample_rate: int) -> Audio:
        whole = replace(self, is_reference=False)
        return _whole_and_early(whole, self.speech.digest, sample_rate)[self.is_reference].copy()


@lru_cache(maxsize=1)
def _whole_and_early(signal: InRoom, digest: str, rate: int) -> tuple[Audio, Audio]:
    """`digest` is for the cache alone: a file that has changed still equals its old self."""
    from scipy.signal import oaconvolve

    dry, response = signal.speech.read(rate), signal.response.read(rate)
    direct = int(np.argmax(np.abs(response) >= _DIRECT * np.abs(response).max()))
    early_part = response[: direct + round(signal.early_ms / 1000 * rate)]
    whole, early = (oaconvolve(dry, h)[direct : direct + len(dry)] for h in (response, early_part))
    gain = np.float32(rms(dry) / rms(whole))
    return gain * whole, gain * early


@dataclass(frozen=True)
class Stage:
    """One distortion of a chain. `digest` is of its settings, and `code` of what runs them."""

    name: str
    effect: Room | Channel
    digest: str
    code: str

    @classmethod
    def of(cls, config: Config) -> Stage:
        name, effect = config["name"], build(config, f"distortion.{config['name']}")
        if not isinstance(effect, Room | Channel):
            raise BenchError(f"distortion {name} must subclass bench.distortions.Room or Channel")
        digest = fingerprint(config["_target_"], parameters(config), file_digests(effect))
        return cls(name, effect, digest, code_fingerprint(config["_target_"]))


@dataclass(frozen=True)
class Transmitted:
    """Audio that has passed through channels. `luck` seeds their chance."""

    source: Signal
    channels: tuple[Stage, ...]
    luck: str

    @cached_property
    def digest(self) -> str:
        return fingerprint(self.source, self.channels, self.luck)

    @property
    def sample_rate(self) -> int:
        return self.source.sample_rate

    def read(self, sample_rate: int) -> Audio:
        return self.transmit(self.source.read(sample_rate), sample_rate)

    def transmit(self, audio: Audio, sample_rate: int) -> Audio:
        """What `read` gives, for a caller that already has the samples of `source`."""
        for stage in self.channels:
            assert isinstance(stage.effect, Channel)
            try:
                given = stage.effect(audio.copy(), sample_rate, seeded(self.luck, stage.name))
                output = np.asarray(given, np.float32)
            except Exception as error:  # It may be a user's.
                cause = error if isinstance(error, BenchError) else describe(error)
                raise BenchError(f"distortion {stage.name}: {cause}") from error
            if output.shape != audio.shape or not np.isfinite(output).all() or not output.any():
                wanted = f"{len(audio)} finite samples that are not all zero"
                raise BenchError(f"distortion {stage.name} must return {wanted}")
            audio = output
        return audio


@dataclass(frozen=True)
class Chain:
    """One value of `distortions`, such as reverb+opus. Channels keep the order that they have."""

    room: Stage | None
    channels: tuple[Stage, ...]

    @classmethod
    def of(cls, text: str, configs: Config) -> Chain:
        stages = [Stage.of(configs[name]) for name in text.split("+") if name != NO_DISTORTION]
        rooms = [stage for stage in stages if isinstance(stage.effect, Room)]
        if len(rooms) > 1:
            raise BenchError(f"{text} has two rooms, and a chain can have one")
        return cls(next(iter(rooms), None), tuple(s for s in stages if s not in rooms))

    @property
    def stages(self) -> list[Stage]:
        return [*filter(None, [self.room]), *self.channels]

    @property
    def name(self) -> str:
        return "+".join(stage.name for stage in self.stages) or NO_DISTORTION

    def applied(
        self, mixtures: Sequence[Mixture], split: str, seed: int, rate: int
    ) -> list[Mixture]:
        """An utterance has one room and one luck in each noise, so that only the SNR differs."""
        if not self.stages:
            return list(mixtures)
        responses, distorted = self._responses(split, rate), []
        code = fingerprint([stage.code for stage in self.stages])
        for mixture in mixtures:
            luck = fingerprint(seed, mixture.utterance.name, mixture.noise)
            if responses:
                mixture = self._in_room(mixture, responses[int(luck, 16) % len(responses)])
            audio = (
                Transmitted(mixture.audio, self.channels, luck) if self.channels else mixture.audio
            )
            name = f"{mixture.distortion}+{self.name}".removeprefix(f"{NO_DISTORTION}+")
            distorted.append(replace(mixture, audio=audio, distortion=name, code=code))
        if self.channels and distorted:
            distorted[0].audio.read(rate)  # A setting that cannot work is refused before the run.
        return distorted

    def _responses(self, split: str, rate: int) -> Sequence[Response]:
        if self.room is None:
            return []
        assert isinstance(self.room.effect, Room)
        if not (responses := self.room.effect.responses(split)):
            raise BenchError(f"distortion {self.room.name} has no room for split={split}")
        narrowest = min(responses, key=lambda response: response.sample_rate)
        if is_narrower(narrowest.sample_rate, than=rate):
            raise BenchError(
                f"{narrowest} would cut the top off the speech at {rate} Hz. "
                f"Add sample_rate={narrowest.sample_rate}"
            )
        return responses

    def _in_room(self, mixture: Mixture, response: Response) -> Mixture:
        assert self.room is not None and isinstance(self.room.effect, Room)
        speech = InRoom(mixture.utterance.audio, response, self.room.effect.early_ms)
        audio: Signal = speech
        if isinstance(mixture.audio, Mixed):
            audio = replace(mixture.audio, speech=speech)
        elif mixture.audio is not mixture.reference:
            raise BenchError(
                f"{self.room.name} comes before the noise, and these recordings are noisy already"
            )
        return replace(mixture, audio=audio, early=replace(speech, is_reference=True))
