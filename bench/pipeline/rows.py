"""A row: one system on one mixture, and what is known of it so far."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from math import inf

from bench.corpus.manifest import Mixture
from bench.errors import BenchError
from bench.pipeline.failures import Failure, attempt
from bench.pipeline.fitting import Model
from bench.pipeline.measuring import LEVEL_MATCHED
from bench.pipeline.outputs import OutputFacts
from bench.pipeline.protocol import Protocol
from bench.pipeline.tasks import Result, look_up
from bench.scoring import Scorer, Values
from bench.systems import System
from denoisers.base import NOISE_TYPE, SPEAKER


@dataclass
class Outcome:
    """A row's output, or the `fault` that left it without one.

    `values` and `failures` are by scorer: each has its values or a reason of its own. Those that
    are `unscorable` would fail on any output. The last two fields are as in a `Result`.
    """

    output: OutputFacts | None = None
    fault: str = ""
    values: dict[str, Values] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    unscorable: list[str] = field(default_factory=list)
    was_denoised: bool = False
    was_scored: bool = False


@dataclass(eq=False)
class Row:
    """`key` is its output's. Its scorers are the protocol's, unless one is retrained for it."""

    protocol: Protocol
    model: Model
    mixture: Mixture
    scorers: list[Scorer]
    key: str | None = None
    outcome: Outcome = field(default_factory=Outcome)
    is_resumed: bool = False
    #: Whether its output must stay in the cache until the run ends, whatever room that has.
    must_keep_audio: bool = False

    @property
    def system(self) -> System:
        return self.model.system

    def look_up(self, kind: str = "outputs") -> None:
        """Take what the cache has of this row."""
        self.key = self.key or self.model.output_key(self.mixture)
        self.take(look_up(kind, self.key, self.protocol.cache))

    def take(self, result: Result) -> None:
        """Turn what was measured into the row's values."""
        self.outcome = outcome = Outcome(
            result.output,
            result.fault,
            was_denoised=result.was_denoised,
            was_scored=result.was_scored,
        )
        for scorer in self.scorers if result.output else ():
            obstacle, found = self.obstacle(scorer), result.measured.get(scorer.digest)
            if obstacle or scorer.digest in result.unscorable:
                outcome.unscorable.append(scorer.name)
            if obstacle:
                found = Failure(obstacle)
            elif isinstance(found, dict):
                found = attempt(self._values, scorer, found)
            if isinstance(found, Failure):
                outcome.failures[scorer.name] = found.reason
            elif found is not None:
                outcome.values[scorer.name] = found

    def obstacle(self, scorer: Scorer) -> str | None:
        """Why this scorer can score no output for this mixture, if it cannot."""
        if scorer.needs_reference and self.mixture.reference is None:
            return "no clean reference"
        return scorer.obstacle(self.mixture.utterance.words)

    def _values(self, scorer: Scorer, measured: Values) -> Values:
        own, words = dict(measured), self.mixture.utterance.words
        if (matched := own.pop(LEVEL_MATCHED, None)) is None:
            return scorer.values(own, words)
        rows = [scorer.values(matched, words)]
        at_level = {score.level_matched_column: score.pooled(rows) for score in scorer.scores}
        return scorer.values(own, words) | at_level

    @property
    def has_new_output(self) -> bool:
        """Whether this run made its output, or the interrupted run that this one completes."""
        return self.outcome.output is not None and (self.outcome.was_denoised or self.is_resumed)

    def lacks(self, scorer: Scorer) -> bool:
        return scorer.name not in self.outcome.values and scorer.name not in self.outcome.failures

    @property
    def is_done(self) -> bool:
        if self.outcome.fault:
            return True
        return self.outcome.output is not None and not any(map(self.lacks, self.scorers))

    @property
    def values(self) -> Values:
        """All that its scorers found, by column."""
        found = self.outcome.values.values()
        return {column: value for values in found for column, value in values.items()}

    @property
    def failure(self) -> str:
        failures = self.outcome.failures
        names = [scorer.name for scorer in self.scorers if scorer.name in failures]
        return self.outcome.fault or "; ".join(f"{name}: {failures[name]}" for name in names)


def rows_of(protocol: Protocol, systems: Iterable[System]) -> list[Row]:
    """Every row of a protocol, system by system. This reads and checks the training audio."""
    return [
        row
        for system in systems
        for part in protocol.parts or [protocol]
        for row in _rows_of_system(part, system)
    ]


def _rows_of_system(protocol: Protocol, system: System) -> list[Row]:
    """A system has a model for each speaker and noise type that it is told of."""
    dataset, denoiser = protocol.dataset, system.denoiser
    if system.needs_reference and not all(each.is_clean for each in dataset.utterances):
        raise BenchError(f"{system.label} needs the clean speech, and there is none")
    knows_speaker = SPEAKER in denoiser.side_information
    knows_noise = NOISE_TYPE in denoiser.side_information

    models: dict[tuple[str | None, str | None], Model] = {}
    rows, data = [], dataset.training_data
    for mixture in dataset.mixtures:
        own = mixture.utterance if knows_speaker and "speech" in denoiser.learns_from else None
        noise = mixture.noise if knows_noise and mixture.noise and mixture.snr_db != inf else None
        # Sentences that may learn from the same recordings share one model.
        key = (None if own is None else data.speech(own).digest), noise
        if key not in models:
            learning = data, dataset.seed, protocol.cache
            models[key] = Model.of(system, *learning, speaker_of=own, noise=noise)
        rows.append(Row(protocol, models[key], mixture, protocol.scorers))
    return rows
