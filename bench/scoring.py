"""What a score is, and the one interface of the metrics and recognizers that give scores."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import inf
from typing import TYPE_CHECKING, Any, ClassVar

from bench.settings import Config, construct

if TYPE_CHECKING:
    from denoisers.base import Audio

#: What one scorer found for one row, by column.
Values = dict[str, Any]


@dataclass(frozen=True)
class Rate:
    """The columns of a score that is pooled from counts, since a mean of rates would be wrong.

    It is 100 errors / total if it `is_error_rate`, and otherwise what that leaves of 100.
    """

    total: str
    errors: tuple[str, ...]
    is_error_rate: bool = False

    @property
    def columns(self) -> list[str]:
        return [self.total, *self.errors]

    def terms(self, columns: Mapping[str, Any]) -> tuple[Any, Any]:
        """The numerator and the denominator, from one row's numbers or from arrays of them."""
        total, errors = columns[self.total], sum(columns[name] for name in self.errors)
        return 100 * (errors if self.is_error_rate else total - errors), total


#: For a score that comes with no word of its columns: from an early run.json, or as a bare name.
KNOWN_RATES = {"accuracy": Rate("words", ("substitutions", "deletions", "insertions"))}


@dataclass(frozen=True)
class Score:
    """One measure of quality. A change smaller than `min_effect` is never a regression.

    The fields after `name` are those of an entry under `scores`, in conf/metric and in run.json.
    """

    name: str
    label: str
    unit: str = ""
    range: tuple[float | None, ...] = (None, None)
    higher_is_better: bool = True
    min_effect: float = 0.0
    counts: Rate | None = None

    @property
    def columns(self) -> list[str]:
        """The columns of a row that it is made from. The first is empty if the row lacks it."""
        return self.counts.columns if self.counts else [self.name]

    @property
    def level_matched_column(self) -> str:
        """The column with a row's score once its output is brought to the reference's level."""
        return f"{self.name}_level_matched"

    @property
    def has_wild_values(self) -> bool:
        """PESQ misjudges the delay now and then, and so do the scores that are made from it."""
        return self.name.startswith(("pesq", "csig", "cbak", "covl"))

    @property
    def is_stored(self) -> bool:
        """Whether the rows hold it. Relative PESQ is a statistic of many rows."""
        return self != RELATIVE_PESQ

    @property
    def lowest(self) -> float:
        return -inf if self.range[0] is None else self.range[0]

    @property
    def highest(self) -> float:
        return inf if self.range[1] is None else self.range[1]

    @property
    def sign(self) -> int:
        """Multiply by this, and more is better."""
        return 1 if self.higher_is_better else -1

    @property
    def title(self) -> str:
        return f"{self.label} ({self.unit})" if self.unit else self.label

    @property
    def gain_title(self) -> str:
        """A difference between percentages is in points."""
        return f"{self.label} (points)" if self.unit == "%" and self.is_stored else self.title

    def pooled(self, rows: Sequence[Values]) -> float | None:
        """The score over those of the rows that have it, or None if none has."""
        scored = [row for row in rows if self.columns[0] in row]
        terms = [self.counts.terms(row) if self.counts else (row[self.name], 1) for row in scored]
        weight = sum(denominator for _, denominator in terms)
        return float(sum(numerator for numerator, _ in terms) / weight) if weight else None


RELATIVE_PESQ = Score("pesq_relative", "Relative PESQ", "%")


def declared_scores(metric: Config) -> tuple[Score, ...]:
    """The scores that a file in conf/metric lists."""
    entries = metric["scores"].items()
    return tuple(construct(Score, {**entry, "name": name}, f"{name}.") for name, entry in entries)


@dataclass(frozen=True)
class Sample:
    """All that a scorer is given of one row. The arrays are its own to change."""

    output: Audio
    sample_rate: int
    reference: Audio | None = None
    noisy: Audio | None = None


#: What a scorer measures in each sample of a batch.
Measure = Callable[[Sequence[Sample]], list[Values]]


class Scorer(ABC):
    """A metric or a recognizer. Subclass as a frozen dataclass, which is sent to the workers."""

    name: str
    scores: tuple[Score, ...]
    #: Unless a gain cannot change its scores, it also scores each output at a matched level.
    ignores_level: bool

    needs_reference: bool = False
    needs_noisy_input: bool = False
    #: The most samples that it measures in one call.
    batch_size: int = 1
    #: Whether it holds a model on a GPU. It then runs in the main process, so there is one copy.
    uses_gpu: bool = False

    #: Whether `fit` is slow or may fail, and so is tried once before any row is scored.
    trains: ClassVar[bool] = False
    #: Whether a run also measures it on the clean speech, as a yardstick for the rest.
    has_yardstick: ClassVar[bool] = False
    #: Columns that it adds to a row beside those of its scores.
    extra_columns: ClassVar[tuple[str, ...]] = ()

    @property
    @abstractmethod
    def digest(self) -> str:
        """A hash of all that we can see its measurements to depend on, the sample apart.

        Scorers with one digest share one measurement, as `wer` and `cer` do.
        """

    @property
    def is_cached(self) -> bool:
        """Whether its values serve later runs. A user's code may read weights unseen."""
        return True

    @abstractmethod
    def fit(self) -> Measure:
        """The function that measures samples, or raises `ScoreError` with the reason why not."""

    def rate(self, run_rate: int) -> int:
        """The rate at which it gets all the audio of a sample."""
        return run_rate

    def obstacle(self, transcript: tuple[str, ...] | None) -> str | None:
        """Why no output can be scored against this transcript, if none can."""
        return None

    def values(self, measured: Values, transcript: tuple[str, ...] | None) -> Values:
        """A row's columns from its measurement. This step is quick, and is never cached."""
        return measured

    @property
    def code(self) -> list[str]:
        """The dotted names of the code that it runs."""
        return [type(self).__module__]

    @property
    def learns_here(self) -> bool:
        """Whether it learns from the corpus's training split, in place of coming trained."""
        return False

    def provenance(self) -> dict[str, Any]:
        """What run.json should say of it."""
        return {}

    def notes(self, found: Sequence[Values]) -> list[str]:
        """What a reader should know, given what it found in the rows."""
        return []
