"""The label by which the files that `mix` writes go on saying that they are synthetic.

It is a comment inside each WAV file, so it is not lost when they are moved or renamed.
"""

from collections.abc import Iterable, Sequence

from bench.audio.reading import Clip, read_header
from bench.corpus.manifest import Mixture
from bench.corpus.ready_made import ReadyMade

SYNTHETIC_SPEECH = "denoise-bench: synthetic speech"
SYNTHETIC_NOISE = "denoise-bench: from a test with synthetic noise"


def are_synthetic(mixtures: Sequence[Mixture], *, with_own_noise: bool) -> bool:
    """Whether their files say so. A clean file's label of noise counts only `with_own_noise`."""
    clean = _labels(mixture.utterance.audio for mixture in mixtures)
    noisy = _labels(m.audio.noisy for m in mixtures if isinstance(m.audio, ReadyMade))
    labels = noisy | (clean if with_own_noise else clean - {SYNTHETIC_NOISE})
    return bool(labels & {SYNTHETIC_SPEECH, SYNTHETIC_NOISE})


def _labels(signals: Iterable[object]) -> set[str]:
    paths = {signal.path for signal in signals if type(signal) is Clip}
    return {read_header(path).comment for path in paths}
