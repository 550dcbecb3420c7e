"""What an experiment's YAML file holds."""

import shlex
from dataclasses import dataclass
from typing import Any, Literal

from bench.errors import BenchError

Relation = Literal["better", "much_better", "no_worse", "similar"]
#: Keys, each with one value or a list of them.
Filter = dict[str, Any]


def listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _require_mappings(what: str, *values: Any) -> None:
    for value in values:
        if not isinstance(value, dict):
            raise BenchError(f"{what} must hold keys and values, as in {{a: 1}}, not {value!r}")


@dataclass(frozen=True, kw_only=True)
class Claim:
    """Every system of `first` stands in `relation` to every system of `second`.

    It must hold for each combination of the values in `each`, on the mean over those in `over`.
    Only systems that agree in the keys `alike` are compared.
    """

    statement: str
    section: str = ""
    relation: Relation = "better"
    first: tuple[Filter, ...]
    second: tuple[Filter, ...]
    alike: tuple[str, ...] = ()
    each: Filter | None = None
    over: Filter | None = None

    def __post_init__(self) -> None:
        _require_mappings("a claim's sides", *self.first, *self.second)
        _require_mappings("each and over", self.each or {}, self.over or {})
        if not self.first or not self.second:
            raise BenchError("a claim needs systems in both first and second")
        if others := {*(self.each or {}), *(self.over or {})} - {"noise", "snr_db", "speaker"}:
            raise BenchError(f"each and over take noise, snr_db and speaker, not {others.pop()}")


@dataclass(frozen=True, kw_only=True)
class Experiment:
    """Overrides are written as on the command line. docs/papers.md describes each field."""

    name: str
    about: str = ""
    paper: str = ""
    overrides: str = ""
    sweeps: tuple[str, ...] = ()
    embedded: str = ""
    layout: str | None = None
    centre: Filter | None = None
    printed: dict[str, dict[Any, float]] | None = None
    margins: dict[str, float] | None = None
    claims: tuple[Claim, ...] = ()

    def __post_init__(self) -> None:
        _require_mappings("centre and margins", self.centre or {}, self.margins or {})
        if not self.sweeps and (self.claims or not self.layout):
            raise BenchError('it needs sweeps, such as sweeps: ["denoiser=ss,ond"]')
        if self.claims and not self.margins:
            raise BenchError("claims need their scores, as in margins: {pesq_raw: 0.05}")
        for score, margin in (self.margins or {}).items():
            if type(margin) not in (int, float) or not margin > 0:
                raise BenchError(f"the margin of {score} must be a number above 0, not {margin!r}")
        for word in shlex.split(" ".join([self.overrides, self.embedded, *self.sweeps])):
            if "=" not in word:
                raise BenchError(f"'{word}' is not KEY=VALUE: write lists without spaces")

    def plan(self, *, embedded: bool) -> list[list[str]]:
        """The overrides of each sweep. Later ones win."""
        last = self.embedded if embedded else ""
        return [shlex.split(f"{self.overrides} {sweep} {last}") for sweep in self.sweeps or [""]]
