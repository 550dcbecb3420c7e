"""A benchmark harness for speech denoisers. docs/python.md describes these functions."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bench.api.enhance import enhance
    from bench.api.evaluate import evaluate
    from bench.api.export import export
    from bench.api.for_paper import figure, table
    from bench.api.mix import mix
    from bench.api.results import Results
    from bench.api.run import run
    from bench.api.score import score
    from bench.api.train import train
    from bench.api.tune import tune
    from bench.store import load

__all__ = [
    "Results",
    "enhance",
    "evaluate",
    "export",
    "figure",
    "load",
    "mix",
    "run",
    "score",
    "table",
    "train",
    "tune",
]
_HOMES = {
    "Results": "bench.api.results",
    "enhance": "bench.api.enhance",
    "evaluate": "bench.api.evaluate",
    "export": "bench.api.export",
    "figure": "bench.api.for_paper",
    "load": "bench.store",
    "mix": "bench.api.mix",
    "run": "bench.api.run",
    "score": "bench.api.score",
    "table": "bench.api.for_paper",
    "train": "bench.api.train",
    "tune": "bench.api.tune",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `--help` and `list` answer at once."""
    if name in ("cli", "errors"):
        return resolve_name(f"{__name__}.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'bench' has no attribute {name!r}")
    return resolve_name(f"{_HOMES[name]}:{name}")


def __dir__() -> list[str]:
    return __all__
