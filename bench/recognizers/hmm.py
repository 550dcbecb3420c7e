"""Whole-word HMMs trained on the corpus itself, by the AURORA-2 recipe."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle, product
from math import inf
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from bench.cache import Cache
from bench.corpus.manifest import (
    Manifest,
    Mixture,
    Recordings,
    Signal,
    Utterance,
    without_reference,
)
from bench.corpus.mixing import mix
from bench.corpus.text import plain_words
from bench.recognizers import Recognizer, Transcribe, Words
from denoisers.base import Audio
from recognizer.recipe import Recipe

#: Beyond this a corpus is sentences, for which whole-word models have too few examples.
MOST_WORDS = 200
_PRETRAINED = ("whisper", "transformers", "function", "command")


def _features(audio: Audio, sample_rate: int, kind: str) -> NDArray[np.float32]:
    from recognizer.features import AURORA, extract

    return extract(audio * 32768, sample_rate, replace(AURORA, kind=kind))


def _train(training: Recordings, recipe: Recipe, kind: str) -> NDArray[Any]:
    """The models' MMF text, as bytes."""
    from recognizer.mmf import format_mmf
    from recognizer.training import train

    features = [_features(audio, training.sample_rate, kind) for audio in training]
    models = train(features, training.transcripts, recipe).models
    return np.frombuffer(format_mmf(models).encode(), np.uint8)


@dataclass(frozen=True)
class Hmm(Recognizer):
    """`training=multi` shares the strings out over the training noises and `multi_snrs_db`.

    With `training=enhanced`, each system denoises those mixtures and gets models of its own.
    """

    training: Literal["clean", "multi", "enhanced"] = "clean"
    multi_snrs_db: tuple[float, ...] = (inf, 20, 15, 10, 5)
    mean_normalisation: bool = True
    insertion_penalty: float = 0.0
    recipe: Recipe = field(default_factory=Recipe)

    def obstacle(self, train: list[Utterance], test: list[Utterance]) -> str | None:
        known, needed = ({word for u in part for word in u.words or ()} for part in (train, test))
        if not known or len(known) > MOST_WORDS:
            cause = f"a training split with transcripts of at most {MOST_WORDS} different words"
            return f"recognizer=hmm needs {cause}. Choose recognizer={' or '.join(_PRETRAINED)}"
        if missing := sorted(needed - known):
            return f"the training split never says {', '.join(missing[:5])}"
        return None

    def own_training_set(self, manifest: Manifest) -> list[tuple[Signal, Words]]:
        noisy = manifest.multi_condition if self.training != "clean" else ()
        return [(utterance.audio, utterance.words) for utterance in noisy if utterance.words]

    def training_set(
        self, train: list[Utterance], noises: Callable[[], dict[str, Signal]], seed: int
    ) -> list[tuple[Signal, Words]]:
        if self.training == "clean":
            return [(u.audio, u.words) for u in train if u.words]
        return [(m.audio, m.utterance.words or ()) for m in self._mixed(train, noises(), seed)]

    def mixtures_to_denoise(
        self, manifest: Manifest, noises: Callable[[], dict[str, Signal]], seed: int
    ) -> list[Mixture]:
        if self.training != "enhanced":
            return []
        own = [without_reference(each, "") for each in manifest.multi_condition if each.words]
        return own or self._mixed(manifest.split("train"), noises(), seed)

    def _mixed(self, train: list[Utterance], noises: dict[str, Signal], seed: int) -> list[Mixture]:
        conditions = cycle(product(noises.items(), self.multi_snrs_db))
        return [
            Mixture(u, "clean", inf, u.audio) if snr == inf else mix(u, name, noise, snr, seed)
            for u, ((name, noise), snr) in zip(train, conditions, strict=False)
            if u.words
        ]

    def normalise(self, words: Sequence[str], transcript: Words) -> Words:
        """These models know only the transcripts' own words, and must tell oh from zero."""
        return plain_words(words)

    def fit(self, training: Recordings, cache: Cache) -> Transcribe:
        from recognizer.decoding import Decoder
        from recognizer.mmf import parse_mmf

        kind = "MFCC_E_D_A_Z" if self.mean_normalisation else "MFCC_E_D_A"
        models = parse_mmf(cache.once(_train, training, self.recipe, kind).tobytes().decode())
        decoder = Decoder(models, insertion_penalty=self.insertion_penalty)
        return lambda audio: decoder.words(_features(audio, training.sample_rate, kind))
