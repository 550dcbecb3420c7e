"""What the files that `mix` writes say of themselves: if they are synthetic, and of which sentence.

It is a comment inside each WAV file, so it is not lost when they are moved or renamed.
"""

from collections.abc import Iterable, Sequence

from bench.audio.reading import Clip, read_header
from bench.corpus.manifest import Mixture, Utterance
from bench.corpus.ready_made import ReadyMade

SYNTHETIC_SPEECH = "denoise-bench: synthetic speech"
SYNTHETIC_NOISE = "denoise-bench: from a test with synthetic noise"
_UTTERANCE = "denoise-bench: utterance "
_SEPARATOR = "; "


def are_synthetic(mixtures: Sequence[Mixture], *, with_own_noise: bool) -> bool:
    """Whether their files say so. A clean file's label of noise counts only `with_own_noise`."""
    clean = _labels(mixture.utterance.audio for mixture in mixtures)
    noisy = _labels(m.audio.noisy for m in mixtures if isinstance(m.audio, ReadyMade))
    labels = noisy | (clean if with_own_noise else clean - {SYNTHETIC_NOISE})
    return bool(labels & {SYNTHETIC_SPEECH, SYNTHETIC_NOISE})


def with_utterance(label: str, utterance: Utterance) -> str:
    """For a reference. One sentence has another in each room, and they are still one sample."""
    return _SEPARATOR.join(filter(None, [label, _UTTERANCE + utterance.audio.digest]))


def stated_utterance(reference: object) -> str | None:
    """The digest of the dry speech that a reference was made from, if its file says."""
    stated = (label for label in _labels([reference]) if label.startswith(_UTTERANCE))
    return next((label.removeprefix(_UTTERANCE) for label in stated), None)


def _labels(signals: Iterable[object]) -> set[str]:
    paths = {signal.path for signal in signals if type(signal) is Clip}
    return {label for path in paths for label in read_header(path).comment.split(_SEPARATOR)}
