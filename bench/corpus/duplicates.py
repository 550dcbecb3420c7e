"""Finding clean recordings that are one sentence under several names. They are one sample."""

from collections import defaultdict
from collections.abc import Sequence

from bench.corpus.labels import stated_utterance
from bench.corpus.manifest import Signal, Utterance
from denoisers.base import Audio, rms

_SAME = 0.99


def originals(utterances: Sequence[Utterance]) -> dict[str, str]:
    """For each recording's digest, that of the first one that is the same but for its gain.

    Sets that have a clean copy beside each mixture often scale the two together. Such copies share
    their length and their file's name, so only those that do are compared. A reference that `mix`
    wrote says which sentence it is.
    """
    namesakes: dict[object, dict[str, Signal]] = defaultdict(dict)
    found: dict[str, str] = {}
    for each in utterances:
        if stated := stated_utterance(each.audio):
            found[each.audio.digest] = stated
        key = each.name.rpartition("/")[2], getattr(each.audio, "duration_s", each.name)
        namesakes[key][each.audio.digest] = each.audio
    for signals in namesakes.values():
        firsts: dict[str, Audio] = {}
        for digest, signal in signals.items():
            original = digest
            if len(signals) > 1:
                shape = _shape(signal)
                original = next((d for d, s in firsts.items() if s @ shape > _SAME), digest)
                firsts.setdefault(original, shape)
            found.setdefault(digest, original)
    return found


def _shape(signal: Signal) -> Audio:
    """Samples from all over the recording, with a norm of 1."""
    audio = signal.read(8000)
    part = audio[:: len(audio) // 2000 + 1]
    shape: Audio = part / (rms(part) * len(part) ** 0.5)
    return shape
