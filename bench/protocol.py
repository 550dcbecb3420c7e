"""A protocol is everything but the denoiser: the audio, the training data and the scores."""

from collections import defaultdict
from dataclasses import dataclass, fields, replace
from functools import cached_property
from math import inf, isnan
from pathlib import Path
from typing import Any, Literal

from bench.audio import working_rate
from bench.cache import Cache
from bench.corpus.manifest import Manifest, Mixture, Recordings, Signal, Utterance, check, spread
from bench.corpus.mixing import mix
from bench.corpus.noise import Generated, Noises
from bench.errors import BenchError
from bench.execution import Execution
from bench.fingerprint import code_fingerprint, fingerprint
from bench.metrics import Metric, Score
from bench.recognizers import Listener, Recognizer
from bench.settings import Config, build, construct
from bench.systems import System
from bench.training_data import TrainingData
from bench.work import Model
from denoisers.base import NOISE_TYPE, SPEAKER, Training, require

MAX_MIXTURES = 2_000_000
#: The default `snrs_db`. It leaves a ready-made corpus whole, whatever SNRs that has.
STANDARD_SNRS_DB = {-5, 0, 5, 10, 15, 20}


def metrics_of(configs: list[Config]) -> tuple[Metric, ...]:
    if not configs:
        raise BenchError("metrics=[] leaves nothing to score")
    return tuple(
        Metric(
            metric["name"],
            metric.get("_target_", ""),
            {name: construct(Score, score, f"{name}.") for name, score in metric["scores"].items()},
            metric.get("any_length", False),
            metric.get("options", {}),
        )
        for metric in configs
    )


@dataclass(frozen=True, kw_only=True)
class Protocol:
    corpus: Config
    noise: Config
    recognizer: Config
    metrics: tuple[Metric, ...]
    snrs_db: tuple[float, ...]
    test_noises: tuple[str, ...] | None
    split: Literal["test", "dev"]
    limit: int | None
    seed: int
    sample_rate: Literal[8000, 16000] | None
    training_speech: Path | None
    cache: Path

    def __post_init__(self) -> None:
        require(self, "seed", 0, 2**32 - 1)
        if self.limit is not None:
            require(self, "limit", 1)
        if not self.snrs_db or any(isnan(s) or (abs(s) > 100 and s != inf) for s in self.snrs_db):
            raise BenchError("snrs_db needs values from -100 to 100, or inf for clean speech")
        for group in ("corpus", "noise", "recognizer"):
            build(getattr(self, group), group)

    @classmethod
    def of(cls, config: Config) -> "Protocol":
        values = {field.name: config[field.name] for field in fields(cls)}
        values["metrics"] = metrics_of(config["metrics"])
        protocol: Protocol = construct(
            cls, values | {"cache": Execution.of(config).cache_folder}, ""
        )
        return protocol

    @property
    def code(self) -> list[str]:
        """Dotted names of what workers run for this protocol."""
        scorers = [metric.target for metric in self.metrics if metric.target]
        return [*self._readers, *scorers, self.recognizer["_target_"]]

    @property
    def _readers(self) -> list[str]:
        return [
            "bench.work",
            "bench.corpus.strings",
            self.corpus["_target_"],
            self.noise["_target_"],
        ]

    @cached_property
    def manifest(self) -> Manifest:
        manifest: Manifest = build(self.corpus, "corpus").load()
        return manifest

    @cached_property
    def noises(self) -> Noises:
        noises: Noises = build(self.noise, "noise")
        return noises

    @cached_property
    def storage(self) -> Cache:
        return Cache(self.cache, fingerprint([code_fingerprint(name) for name in self._readers]))

    @cached_property
    def utterances(self) -> list[Utterance]:
        chosen = spread(self.manifest.split(self.split), self.limit)
        if not chosen:
            keys = [f"corpus.{key}" for key in self.corpus if key.startswith(self.split)]
            remedy = f": set {keys[0]}" if keys else ""
            raise BenchError(f"corpus={self.corpus['name']} has no {self.split} utterances{remedy}")
        check(utterance.audio for utterance in chosen)
        return chosen

    @cached_property
    def rate(self) -> int:
        return self.sample_rate or working_rate(min(u.audio.sample_rate for u in self.utterances))

    @cached_property
    def mixtures(self) -> list[Mixture]:
        """Ordered by noise and speaker, so that a worker keeps one set of models for long."""
        utterances = sorted(self.utterances, key=lambda u: (u.speaker, u.name))
        snrs = [snr for snr in dict.fromkeys(self.snrs_db) if snr != inf]
        clean = [Mixture(u, "clean", inf, u.audio) for u in utterances if inf in self.snrs_db]
        if self.manifest.mixtures:
            return self._ready_made() + clean
        noises = self._test_noise() if snrs else {}
        if len(noises) * len(utterances) * len(snrs) > MAX_MIXTURES:
            raise BenchError(f"this is over the limit of {MAX_MIXTURES:,} mixtures: set a limit")
        return [
            mix(utterance, name, noise, snr, self.seed)
            for name, noise in noises.items()
            for utterance in utterances
            for snr in snrs
        ] + clean

    def _test_noise(self) -> dict[str, Signal]:
        """Training hears `noise.types`. `test_noises` may be among them, or new to it."""
        source = self.noises
        if self.test_noises is not None:
            source = replace(source, types=self.test_noises)
        try:
            stretches = source.stretches(self.split)
        except BenchError as error:
            key = "noise.types" if self.test_noises is None else "test_noises"
            raise BenchError(str(error).replace("noise.types", key)) from error
        check(stretches.values())
        return stretches

    def _tested(self, noises: list[str]) -> list[str]:
        """Those of a ready-made corpus's noise types that are scored."""
        if self.test_noises is None or not noises:
            return noises
        wanted = {name.lower() for name in self.test_noises}
        missing = sorted(wanted - {name.lower() for name in noises})
        if missing or not wanted:
            raise BenchError(f"test_noises: no {missing}; choose from {', '.join(noises)}")
        return [name for name in noises if name.lower() in wanted]

    def _ready_made(self) -> list[Mixture]:
        names = {utterance.name for utterance in self.utterances}
        found = [m for m in self.manifest.mixtures if m.utterance.name in names]
        noises = set(self._tested(list(dict.fromkeys(m.noise for m in found))))
        found = [m for m in found if m.noise in noises]
        whole = set(self.snrs_db) - {inf} == STANDARD_SNRS_DB
        chosen = [m for m in found if whole or m.snr_db is None or m.snr_db in self.snrs_db]
        if not chosen and inf not in self.snrs_db:
            snrs = sorted({m.snr_db for m in found if m.snr_db is not None})
            raise BenchError(f"the corpus has none of snrs_db; choose from {snrs}")
        check(mixture.audio for mixture in chosen)
        return sorted(chosen, key=lambda m: (m.noise, m.utterance.speaker))

    @cached_property
    def probe(self) -> Mixture:
        """A mixture that stays the same when SNRs, noises or utterances are added."""
        return mix(self.utterances[0], "probe", Generated("car"), 5, 0)

    @cached_property
    def training_data(self) -> TrainingData:
        sources = self.manifest, self.noises, self.training_speech
        return TrainingData(*sources, self.rate, held_out=self.utterances)

    def training(self, system: System, speaker: str | None, noise: str | None) -> Training:
        """What a system may learn from, given what it is told of the test audio."""
        data, kinds = self.training_data, system.denoiser.learns_from
        audio: dict[str, Any] = {"speech": data.speech(speaker)} if "speech" in kinds else {}
        audio |= {"noise": data.noise(noise)} if "noise" in kinds else {}
        return Training(self.rate, seed=self.seed, once=self.storage.once, **audio)

    def models(self, system: System) -> list[tuple[Model, list[Mixture]]]:
        """The models that a system needs, each with the mixtures that it will hear."""
        told = system.denoiser.side_information
        groups = defaultdict(list)
        for mixture in self.mixtures:
            speaker = mixture.utterance.speaker if SPEAKER in told else None
            noise = mixture.noise if NOISE_TYPE in told and mixture.snr_db != inf else None
            groups[speaker, noise].append(mixture)
        return [(Model(system, self.training(system, *key)), each) for key, each in groups.items()]

    @cached_property
    def no_accuracy(self) -> str | None:
        """Why word accuracy was asked for and cannot be had."""
        if all(metric.name != "accuracy" for metric in self.metrics):
            return None
        if all(utterance.words is None for utterance in self.utterances):
            return "the corpus has no transcripts"
        recognizer: Recognizer = build(self.recognizer, "recognizer")
        return recognizer.obstacle(self.manifest.split("train"), self.utterances)

    @cached_property
    def _multi_condition(self) -> list[tuple[Signal, tuple[str, ...]]]:
        """The corpus's own noisy training set, if the recognizer asks for one."""
        own = self.manifest.multi_condition if self.recognizer.get("training") == "multi" else ()
        return [(utterance.audio, utterance.words) for utterance in own if utterance.words]

    @cached_property
    def scorers(self) -> dict[str, Metric | Listener]:
        scorers: dict[str, Metric | Listener] = {metric.name: metric for metric in self.metrics}
        if scorers.pop("accuracy", None) and not self.no_accuracy:
            pairs = self._multi_condition or build(self.recognizer, "recognizer").training_set(
                self.manifest.split("train"), self.training_data.noise_types, self.seed
            )
            check(getattr(signal, "speech", signal) for signal, _ in pairs)
            signals, transcripts = tuple(p[0] for p in pairs), tuple(p[1] for p in pairs)
            training = Recordings(signals, self.rate, transcripts)
            scorers["accuracy"] = Listener(self.recognizer, training)
        return scorers

    def clean_check(self) -> "Protocol":
        """The protocol that measures the recognizer on clean speech, beyond this run's limit."""
        limit = max(build(self.recognizer, "recognizer").clean_check, self.limit or 0)
        check = replace(self, snrs_db=(inf,), limit=limit, sample_rate=self.rate)  # type: ignore[arg-type]
        vars(check).update(
            manifest=replace(self.manifest, mixtures=()),
            scorers={"accuracy": self.scorers["accuracy"]},
        )
        return check

    def record(self) -> tuple[dict[str, Any], list[str]]:
        """What run.json says of this protocol, and notes for the reader."""
        notes = [f"No word accuracy: {self.no_accuracy}."] if self.no_accuracy else []
        notes += self.training_data.notes()
        added, listener = not self.manifest.mixtures, self.scorers.get("accuracy")
        if "accuracy" in self.scorers and self._multi_condition:
            notes += ["The recognizer learned from the corpus's own multi-condition files."]
        return {
            "corpus": self.corpus["name"],
            "noise": self.noise["name"] if added else "ready-made",
            "split": self.split,
            "sample_rate": self.rate,
            "synthetic": self.manifest.synthetic or (added and self.noises.synthetic),
            "speakers_shared": self.training_data.shares_speakers("accuracy" in self.scorers),
            "recognizer_identity": listener.identity if isinstance(listener, Listener) else "",
            "fingerprint": fingerprint(sorted(m.digest for m in self.mixtures), self.rate),
        }, notes
