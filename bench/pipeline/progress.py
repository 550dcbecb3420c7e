"""One progress bar for a whole sweep, or a line now and then when the output is a log."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console

LOG_EVERY_S = 20


class Progress:
    def __init__(self, bar: progress.Progress) -> None:
        self._bar, self._task = bar, bar.add_task("Starting", total=None)
        self._logged = time.monotonic()

    def stage(self, name: str, total: int) -> None:
        self._bar.reset(self._task, description=name, total=total)
        if total and not self._bar.console.is_terminal:
            self._bar.console.print(f"{name}: {total} to do")

    def rename(self, name: str, left: int | None = None) -> None:
        """Go on with the same bar, which has `left` steps to go."""
        total = None if left is None else self._bar.tasks[0].completed + left
        self._bar.update(self._task, description=name, total=total)

    def advance(self) -> None:
        self._bar.advance(self._task)
        if not self._bar.console.is_terminal and time.monotonic() > self._logged + LOG_EVERY_S:
            self._logged, task = time.monotonic(), self._bar.tasks[0]
            left = f", about {task.time_remaining:.0f} s left" if task.time_remaining else ""
            self._bar.console.print(f"{task.description}: {task.completed}/{task.total}{left}")


@contextmanager
def showing() -> Iterator[Progress]:
    console = Console(stderr=True, highlight=False, markup=False)
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        yield Progress(bar)
