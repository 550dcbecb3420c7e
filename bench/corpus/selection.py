"""From the keys that choose a run's audio, such as `corpus` and `snrs_db`, to its dataset."""

from collections import defaultdict
from dataclasses import dataclass, replace
from math import inf, isnan
from pathlib import Path
from typing import Literal

from bench.audio.signals import HIGHEST_RUN_RATE, LOWEST_RUN_RATE, is_narrower
from bench.corpus.dataset import READY_MADE, Dataset, Origin, by_speaker, unmixed
from bench.corpus.distorted import Chain
from bench.corpus.folds import in_folds
from bench.corpus.labels import are_synthetic
from bench.corpus.manifest import Manifest, Mixture, Signal, Utterance, check, spread
from bench.corpus.mixing import Mixed, mix
from bench.corpus.noise import Noises
from bench.corpus.ready_made import check_pairs
from bench.corpus.training_data import TrainingData
from bench.errors import BenchError
from bench.settings import Config, build
from denoisers.base import require

MAX_MIXTURES = 2_000_000
_FULL_BAND_RATE = 44100
#: The default `snrs_db`. It leaves a ready-made corpus whole, whatever SNRs that has.
STANDARD_SNRS_DB = {-5, 0, 5, 10, 15, 20}


@dataclass(frozen=True, kw_only=True)
class Selection:
    """The fields are keys of conf/config.yaml. Making one checks them, and reads no audio."""

    corpus: Config
    noise: Config
    snrs_db: tuple[float, ...]
    distortions: tuple[str, ...]
    #: The settings of each distortion that `distortions` names.
    distortion: Config
    test_noises: tuple[str, ...] | None
    split: Literal["test", "dev"]
    limit: int | None
    folds: int | None
    seed: int
    sample_rate: int | None
    training_speech: Path | None

    def __post_init__(self) -> None:
        require(self, "seed", 0, 2**32 - 1)
        if self.limit is not None:
            require(self, "limit", 1)
        if self.sample_rate is not None:
            require(self, "sample_rate", LOWEST_RUN_RATE, HIGHEST_RUN_RATE)
        if self.folds is not None:
            require(self, "folds", 2, 1000)
        if not self.snrs_db or any(isnan(s) or (abs(s) > 100 and s != inf) for s in self.snrs_db):
            raise BenchError("snrs_db needs values from -100 to 100, or inf for clean speech")
        build(self.corpus, "corpus")
        build(self.noise, "noise")
        if not self._chains():
            raise BenchError("distortions=[] leaves nothing to score. For none, say [none]")

    def _chains(self) -> list[Chain]:
        chains = (Chain.of(text, self.distortion) for text in self.distortions)
        return list({chain.name: chain for chain in chains}.values())

    def _distorted(self, mixtures: list[Mixture], rate: int) -> list[Mixture]:
        """Ordered as before, with each utterance's distortions next to each other."""
        chains = self._chains()
        _check_count(len(mixtures) * len(chains))
        each = [chain.applied(mixtures, self.split, self.seed, rate) for chain in chains]
        return [mixture for alike in zip(*each, strict=True) for mixture in alike]

    @property
    def code(self) -> tuple[str, ...]:
        """The dotted names of the code that reads the audio."""
        return __name__, self.corpus["_target_"], self.noise["_target_"]

    def load(self) -> Dataset:
        """Choose the utterances, and mix them with the noises unless the corpus is ready-made."""
        data = self.training_data()
        manifest, utterances = data.manifest, data.held_out
        if manifest.mixtures:
            mixtures, noise = self._ready_made(manifest, utterances), READY_MADE
            check_pairs(mixtures, data.sample_rate)
            if mixtures and not self.sample_rate:
                _shared_rate("noisy", {each.name: each.audio for each in mixtures})
        else:
            mixtures, noise = self._mixed(data.noises, utterances), self.noise["name"]
        if self.corpus.get("add_noise") is False and not data.noises.synthetic:
            note = "No noise was added: `noise` only trains. To add it, set corpus.add_noise=true."
            data.manifest = replace(manifest, notes=(*manifest.notes, note))
        if narrow := _narrow_noises(mixtures, data.sample_rate):
            note = f"These noises lack the top of the run's band: {', '.join(narrow)}."
            data.manifest = replace(data.manifest, notes=(*data.manifest.notes, note))
        if not any(each.is_clean for each in utterances) and inf in self.snrs_db:
            raise BenchError("inf in snrs_db stands for the clean speech, and this corpus has none")
        if self.folds and not all(each.is_clean for each in manifest.utterances):
            raise BenchError("folds train on other speakers' clean speech, which this corpus lacks")
        if inf in self.snrs_db:
            mixtures += unmixed(utterances)
        heard = {mixture.utterance.name for mixture in mixtures}
        data.held_out = utterances = [each for each in utterances if each.name in heard]
        folds = tuple(in_folds(data, self.split, self.folds)) if self.folds else ()
        synthetic = manifest.synthetic or (not manifest.mixtures and data.noises.synthetic)
        synthetic = synthetic or are_synthetic(mixtures, with_own_noise=False)
        origin = Origin(self.corpus["name"], noise, self.split, synthetic)
        rate = data.sample_rate
        mixtures = self._distorted(mixtures, rate)
        return Dataset(mixtures, utterances, rate, self.seed, data, origin, self.code, folds)

    def given(self, mixtures: list[Mixture], origin: Origin) -> Dataset:
        """A dataset of the user's own mixtures, in their order, in place of a corpus."""
        utterances = [mixture.utterance for mixture in mixtures]
        data = self._training_data(Manifest(()), utterances)
        check_pairs(mixtures, data.sample_rate)
        origin = replace(origin, synthetic=are_synthetic(mixtures, with_own_noise=True))
        mixtures = self._distorted(mixtures, data.sample_rate)
        return Dataset(mixtures, utterances, data.sample_rate, self.seed, data, origin, self.code)

    def training_data(self) -> TrainingData:
        """What models may learn from, with the utterances of `split` held out."""
        manifest: Manifest = build(self.corpus, "corpus").load()
        utterances = spread(manifest.split(self.split), self.limit)
        if not utterances:
            keys = [f"corpus.{key}" for key in self.corpus if key.startswith(self.split)]
            remedy = f": set {keys[0]}" if keys else ""
            raise BenchError(f"corpus={self.corpus['name']} has no {self.split} utterances{remedy}")
        return self._training_data(manifest, utterances)

    def _training_data(self, manifest: Manifest, held_out: list[Utterance]) -> TrainingData:
        check(utterance.audio for utterance in held_out)
        side = "clean" if any(each.is_clean for each in held_out) else "noisy"
        rate = self.sample_rate or _shared_rate(side, {u.name: u.audio for u in held_out})
        noises = build(self.noise, "noise")
        return TrainingData(manifest, noises, self.training_speech, rate, held_out)

    def _mixed(self, noises: Noises, utterances: list[Utterance]) -> list[Mixture]:
        """Ordered by noise and speaker, so that a worker keeps one set of models for long."""
        snrs = [snr for snr in dict.fromkeys(self.snrs_db) if snr != inf]
        stretches = self._test_noise(noises) if snrs else {}
        _check_count(len(stretches) * len(utterances) * len(snrs))
        has_subsets = any(utterance.subset for utterance in utterances)
        kinds = list(noises.available() if has_subsets and stretches else stretches)
        return [
            mix(utterance, name, stretch, snr, self.seed)
            for name, stretch in stretches.items()
            for utterance in by_speaker(_subset(utterances, kinds.index(name)))
            for snr in snrs
        ]

    def _test_noise(self, noises: Noises) -> dict[str, Signal]:
        """Training hears `noise.types`. `test_noises` may be among them, or new to it."""
        if self.test_noises is not None:
            noises = replace(noises, types=self.test_noises)
        try:
            stretches = noises.stretches(self.split)
        except BenchError as error:
            key = "noise.types" if self.test_noises is None else "test_noises"
            raise BenchError(str(error).replace("noise.types", key)) from error
        check(stretches.values())
        return stretches

    def _ready_made(self, manifest: Manifest, utterances: list[Utterance]) -> list[Mixture]:
        names = {utterance.name for utterance in utterances}
        found = [mixture for mixture in manifest.mixtures if mixture.utterance.name in names]
        noises = self._tested(list(dict.fromkeys(mixture.noise for mixture in found)))
        found = [mixture for mixture in found if mixture.noise in noises]
        whole = set(self.snrs_db) - {inf} == STANDARD_SNRS_DB
        if not whole and all(m.snr_db is None and m.reference is None for m in found):
            remedy = ". If they are clean speech, add corpus.add_noise=true"
            raise BenchError(
                "snrs_db has no effect, as these recordings are heard as they are"
                + (remedy if "add_noise" in self.corpus else "")
            )
        chosen = [m for m in found if whole or m.snr_db is None or m.snr_db in self.snrs_db]
        if not chosen and inf not in self.snrs_db:
            snrs = sorted({m.snr_db for m in found if m.snr_db is not None})
            raise BenchError(f"the corpus has none of snrs_db; choose from {snrs}")
        check(mixture.audio for mixture in chosen)
        return sorted(chosen, key=lambda mixture: (mixture.noise, mixture.utterance.speaker))

    def _tested(self, noises: list[str]) -> set[str]:
        """Those of a ready-made corpus's noise types that are scored."""
        if self.test_noises is None or not noises:
            return set(noises)
        wanted = {name.lower() for name in self.test_noises}
        missing = sorted(wanted - {name.lower() for name in noises})
        if missing or not wanted:
            raise BenchError(f"test_noises: no {missing}; choose from {', '.join(noises)}")
        return {name for name in noises if name.lower() in wanted}


def _check_count(mixtures: int) -> None:
    if mixtures > MAX_MIXTURES:
        raise BenchError(f"this is over the limit of {MAX_MIXTURES:,} mixtures: set a limit")


def _narrow_noises(mixtures: list[Mixture], rate: int) -> list[str]:
    rates = {m.noise: m.audio.noise.sample_rate for m in mixtures if isinstance(m.audio, Mixed)}
    return [f"{name} ({own / 1000:g} kHz)" for name, own in rates.items() if is_narrower(own, rate)]


def _subset(utterances: list[Utterance], noise_number: int) -> list[Utterance]:
    """In a corpus with subsets, each noise has its own utterances, as in AURORA-2."""
    subsets = sorted({utterance.subset for utterance in utterances})
    own = subsets[noise_number % len(subsets)]
    return [utterance for utterance in utterances if utterance.subset == own]


def _shared_rate(side: str, recordings: dict[str, Signal]) -> int:
    """The rate of all of them. 44.1 and 48 kHz count as one, since both hold all that is audible.

    Scores at different rates are not comparable, and one stray file must not move all others.
    """
    by_rate = defaultdict(list)
    for name, recording in recordings.items():
        by_rate[min(max(recording.sample_rate, LOWEST_RUN_RATE), HIGHEST_RUN_RATE)].append(name)
    if min(by_rate) < min(max(by_rate), _FULL_BAND_RATE):
        groups = [
            f"{len(group)} at {rate} Hz, such as {group[0]}"
            for rate, group in sorted(by_rate.items())
        ]
        raise BenchError(
            f"the {side} recordings have mixed sample rates: {', and '.join(groups)}. "
            f"Choose one for all, as with sample_rate={min(by_rate)}"
        )
    return min(by_rate)
