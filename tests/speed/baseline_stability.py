"""Whether FSDD's word accuracy without denoising depends on how its training strings are made.

python tests/speed/baseline_stability.py corpus.root=DIR noise.root=DIR [split=dev]
"""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

from bench.cache import Cache
from bench.config.arguments import Arguments
from bench.config.sweep import single_job
from bench.corpus.fsdd import DIGITS_PER_STRING
from bench.corpus.manifest import Recordings
from bench.corpus.selection import Selection
from bench.corpus.strings import Joined
from bench.recognizers.hmm import Hmm
from bench.settings import from_config
from recognizer.scoring import count


def reshuffled(train, rng):
    """Each speaker's recordings in other strings."""
    said, strings = defaultdict(list), []
    for utterance in train:
        said[utterance.speaker] += zip(utterance.audio.clips, utterance.words, strict=True)
    for own in said.values():
        for string in np.array_split(rng.permutation(len(own)), len(own) // DIGITS_PER_STRING):
            clips, words = zip(*(own[index] for index in string), strict=True)
            strings.append((Joined(clips), words))
    return strings


def main(overrides):
    arguments = Arguments.parse(["corpus=fsdd", "noise=folder", *overrides])
    dataset = from_config(Selection, single_job(arguments, "this").config).load()
    train, rng = dataset.manifest.split("train"), np.random.default_rng(0)
    shipped = [(utterance.audio, utterance.words) for utterance in train]
    variants = {"as shipped": shipped}
    for number in 1, 2, 3:
        variants[f"reshuffled {number}"] = reshuffled(train, rng)
        kept = sorted(rng.permutation(len(shipped))[len(shipped) // 10 :])
        variants[f"a tenth dropped {number}"] = [shipped[index] for index in kept]
    heard = [(mixture, mixture.audio.read(dataset.rate)) for mixture in dataset.mixtures]
    for name, strings in variants.items():
        signals, transcripts = zip(*strings, strict=True)
        with tempfile.TemporaryDirectory() as folder:
            training = Recordings(signals, dataset.rate, transcripts)
            transcribe = Hmm().fit(training, Cache(Path(folder)))
        by_snr = defaultdict(list)
        for mixture, audio in heard:
            by_snr[mixture.snr_db].append(count(mixture.utterance.words, transcribe(audio)))
        accuracy = {snr: sum(counts).accuracy_percent for snr, counts in by_snr.items()}
        print(f"{name:20} 20 dB: {accuracy[20]:.1f}  mean: {np.mean([*accuracy.values()]):.1f}")


if __name__ == "__main__":
    main(sys.argv[1:])
