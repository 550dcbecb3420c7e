"""Descriptions of audio. They are small and frozen; samples are read only when needed."""

import pickle
import re
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextvars import ContextVar
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain, islice, zip_longest
from typing import Any, Protocol, overload

from bench.audio import Clip
from bench.corpus.text import plain_words
from bench.errors import BenchError, refuse
from bench.fingerprint import fingerprint
from bench.settings import NO_DISTORTION
from denoisers.base import Audio

#: `adapt` holds recordings of test speakers that only speaker-dependent models may train on.
SPLITS = ("train", "adapt", "dev", "test")
MAX_UTTERANCES = 1_000_000


class Signal(Hashable, Protocol):
    """Audio that can be read at any sample rate."""

    @property
    def digest(self) -> str:
        """A hash of the content, whatever the file is called."""

    @property
    def sample_rate(self) -> int:
        """The rate at which it is stored."""

    def read(self, sample_rate: int) -> Audio: ...


@dataclass(frozen=True)
class Utterance:
    """Clean speech. `words` is None without a transcript.

    Where each noise has utterances of its own, `subset` tells these groups apart. If only a noisy
    recording of it exists, `audio` is that, and `is_clean` is false.
    """

    name: str
    speaker: str
    split: str
    audio: Signal
    words: tuple[str, ...] | None = None
    subset: str = ""
    is_clean: bool = True

    def in_plain_words(self) -> Utterance:
        """As a recognizer learns it: "One," and "one" are one word."""
        return replace(self, words=plain_words(self.words or ()) or None)


@dataclass(frozen=True)
class Mixture:
    """What a denoiser hears. `snr_db` is infinite for clean speech and None when unknown.

    In a room, `early` is the speech with its early reflections. `code` is a hash of the code of the
    distortions, which the cache must know of, and which is no part of the mixture's name.
    """

    utterance: Utterance
    noise: str
    snr_db: float | None
    audio: Signal
    _: KW_ONLY
    distortion: str = NO_DISTORTION
    early: Signal | None = None
    code: str = ""

    @cached_property
    def digest(self) -> str:
        return fingerprint(self.utterance.audio, self.audio)

    @property
    def reference(self) -> Signal | None:
        """What an output should be, if that is known."""
        return (self.early or self.utterance.audio) if self.utterance.is_clean else None

    @property
    def name(self) -> str:
        """A relative path, without a suffix, that is unique within a run."""
        level = "" if self.snr_db in (None, float("inf")) else f"_{self.snr_db:g}dB"
        distortion = "" if self.distortion == NO_DISTORTION else f"_{self.distortion}"
        return f"{self.noise}{level}{distortion}/{self.utterance.name}".removeprefix("/")


def without_reference(utterance: Utterance, noise: str = "noisy") -> Mixture:
    """A noisy recording whose clean speech is not known. If it is muted, only its rows fail."""
    audio = utterance.audio
    audio = replace(audio, may_be_silent=True) if isinstance(audio, Clip) else audio
    return Mixture(replace(utterance, audio=audio, is_clean=False), noise, None, audio)


@dataclass(frozen=True)
class Manifest:
    """A corpus. With `mixtures` it is ready-made, and no noise is added to it.

    `multi_condition` is its own noisy training set for a recognizer, if it has one. `notes` say
    what the loader chose for the user. Without `names_speakers`, folders stand in for them.
    """

    utterances: tuple[Utterance, ...]
    mixtures: tuple[Mixture, ...] = ()
    synthetic: bool = False
    multi_condition: tuple[Utterance, ...] = ()
    notes: tuple[str, ...] = ()
    names_speakers: bool = True

    def __post_init__(self) -> None:
        if len(self.utterances) + len(self.mixtures) > MAX_UTTERANCES:
            raise BenchError(f"the corpus is over the limit of {MAX_UTTERANCES:,} recordings")
        names = Counter([u.name for u in self.utterances] + [m.name for m in self.mixtures])
        refuse(
            [f"{name} is in the corpus {n} times" for name, n in names.items() if n > 1]
            + [
                f"'{name}' cannot serve as a relative file name"
                for name in names
                if not is_safe(name)
            ]
            + ["no noise may be named clean" for m in self.mixtures if m.noise == "clean"]
        )

    def split(self, *splits: str) -> list[Utterance]:
        return [utterance for utterance in self.utterances if utterance.split in splits]


def is_safe(name: str) -> bool:
    """Whether a name, taken as a path on any system, stays below the folder that it is put in."""
    return not re.search(r"(^|[/\\])\.{0,2}([/\\]|$)|^[A-Za-z]:|[\0-\x1f]", name)


class Corpus(ABC):
    """Subclass as a frozen dataclass whose fields are the keys of a file in conf/corpus."""

    @abstractmethod
    def load(self) -> Manifest: ...


def parts(signal: Signal) -> Iterable[Signal]:
    """The recordings of speech that a string was joined from, or a mixture made of."""
    speech = getattr(signal, "speech", signal)
    return getattr(speech, "clips", [speech])


#: If it is set, `check` first gives it all the clips, which it may read on several cores.
read_ahead: ContextVar[Callable[[list[Clip]], None] | None] = ContextVar("read_ahead", default=None)


def check(signals: Iterable[Signal]) -> None:
    """Read every file once, before the long work, and name all the bad ones together."""
    recordings = [part for signal in signals for part in parts(signal)]
    if read := read_ahead.get():
        read([each for each in recordings if isinstance(each, Clip)])
    problems = []
    for recording in recordings:
        try:
            fingerprint(recording)  # To hash a recording is to read all of it.
        except BenchError as error:
            problems.append(str(error))
    refuse(problems)


def spread(utterances: Iterable[Utterance], limit: int | None) -> list[Utterance]:
    """Up to `limit` utterances of each subset, from each speaker in turn.

    A larger limit only adds to them.
    """
    subsets: dict[str, dict[str, list[Utterance]]] = defaultdict(lambda: defaultdict(list))
    for utterance in utterances:
        subsets[utterance.subset][utterance.speaker].append(utterance)
    turns = (chain(*zip_longest(*by_speaker.values())) for by_speaker in subsets.values())
    return [utterance for turn in turns for utterance in islice(filter(None, turn), limit)]


@dataclass(frozen=True)
class Recordings(Sequence[Audio]):
    """Training audio as a sequence that reads each item on demand."""

    signals: tuple[Signal, ...]
    sample_rate: int
    transcripts: tuple[tuple[str, ...], ...] = ()

    @cached_property
    def digest(self) -> str:
        return fingerprint(self.signals, self.sample_rate, self.transcripts)

    def at(self, sample_rate: int) -> Recordings:
        return self if sample_rate == self.sample_rate else replace(self, sample_rate=sample_rate)

    def __len__(self) -> int:
        return len(self.signals)

    @overload
    def __getitem__(self, index: int) -> Audio: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Audio]: ...
    def __getitem__(self, index: int | slice) -> Audio | Sequence[Audio]:
        if isinstance(index, slice):
            return Recordings(self.signals[index], self.sample_rate, self.transcripts[index])
        return self.signals[index].read(self.sample_rate)

    # Thousands of descriptions travel with every task: pack and unpack them once per process.
    @cached_property
    def _packed(self) -> bytes:
        return pickle.dumps((self.signals, self.sample_rate, self.transcripts))

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, (self._packed,)


@lru_cache(maxsize=16)
def _unpack(packed: bytes) -> Recordings:
    return Recordings(*pickle.loads(packed))
