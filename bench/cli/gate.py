"""The commands of the regression gate: `compare` and `accept`."""

from dataclasses import dataclass, field
from pathlib import Path

from rich.console import Console

from bench import gate, store
from bench.config.arguments import Arguments
from bench.errors import BenchError
from bench.files import write_file
from bench.gate import baseline
from bench.report import regressions
from bench.report.markup import one_line

COMPARE_USAGE = "python -m bench compare BASELINE RUN [min_effect.SCORE=SIZE] [floor.SCORE=VALUE]"


@dataclass(frozen=True)
class CompareOptions:
    min_effect: dict[str, float] = field(default_factory=dict)
    floor: dict[str, float] = field(default_factory=dict)
    max_slowdown: float | None = None
    resample: str | None = None
    markdown: Path | None = None


def compare(words: list[str]) -> int:
    arguments = Arguments.parse(words)
    old, new = arguments.expect(COMPARE_USAGE, 2)
    options = arguments.options(CompareOptions)
    page = options.markdown or new / "regression.md"
    if page.is_dir() or page.name in baseline.FILES:
        raise BenchError(f"markdown={page} must name a file of its own, such as gate.md")

    result = gate.compare(
        store.open_run(old),
        store.open_run(new),
        min_effect=options.min_effect,
        floor=options.floor,
        max_slowdown=options.max_slowdown,
        resample=options.resample,
    )
    console = Console()
    regressions.show(result, console)
    write_file(page, regressions.markdown(result))
    for line in f"Markdown is in {page}", regressions.headline(result):
        print(one_line(line).encode(console.encoding, "replace").decode(console.encoding))
    return result.status


def accept(words: list[str]) -> int:
    arguments = Arguments.parse(words)
    source, target = arguments.expect("python -m bench accept RUN BASELINE", 2)
    if arguments.overrides:
        raise BenchError(f"accept takes no keys, and got {arguments.overrides[0]}")
    others = baseline.accept(source, target)
    print(f"{target} now holds {source} as the baseline.")
    if others:
        print(f"Other files there, such as {others[0]}, were kept and may describe the old one.")
    return 0
