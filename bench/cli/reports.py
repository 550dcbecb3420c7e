"""The commands that make something of stored runs: `report`, `papers`, `table` and `figure`."""

from dataclasses import dataclass
from pathlib import Path

from rich.console import Console

import bench
from bench.api.reports import report_on_experiments, report_on_runs
from bench.config.arguments import Arguments
from bench.errors import BenchError
from bench.report import terminal

TABLE_USAGE = "python -m bench table RUN [scores=[...]] [against=SYSTEM] [systems=[...]] [out=FILE]"
FIGURE_USAGE = "python -m bench figure RUN [score=NAME] [x=snr_db] [width_mm=85] out=FILE"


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


def table(words: list[str]) -> int:
    arguments = Arguments.parse(words)
    [run] = arguments.expect(TABLE_USAGE, 1)
    made = bench.table(run, *arguments.settings)
    terminal.show([made.text], [], Console())
    if made.out:
        print(f"The table is in {made.out}")
    return 0


def figure(words: list[str]) -> int:
    arguments = Arguments.parse(words)
    [run] = arguments.expect(FIGURE_USAGE, 1)
    if "out" not in arguments.keys:
        raise BenchError(f"name the figure's file with out=FILE. Usage: {FIGURE_USAGE}")
    _, caption = bench.figure(run, *arguments.settings)
    print(f"A caption for it: {caption}")
    return 0
