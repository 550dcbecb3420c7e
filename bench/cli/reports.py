"""The commands that make pages over stored runs: `report` and `papers`."""

from dataclasses import dataclass
from pathlib import Path

from bench.api.reports import report_on_experiments, report_on_runs
from bench.config.arguments import Arguments


@dataclass(frozen=True)
class ReportOptions:
    out: Path | None = None


def report(words: list[str]) -> int:
    arguments = Arguments.parse(words)
    page = report_on_runs(arguments.paths, arguments.options(ReportOptions).out)
    print(f"The dashboard is {page}")
    return 0


def papers(words: list[str]) -> int:
    arguments = Arguments.parse(words)
    page = report_on_experiments(arguments.paths, arguments.options(ReportOptions).out)
    print(f"The report is {page}")
    return 0
