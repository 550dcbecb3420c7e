"""One progress bar for a whole sweep, or a line now and then when the output is a log."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from time import monotonic

from rich import progress
from rich.console import Console

LOG_EVERY_S = 20
#: The pace is trusted after this long, and after this many steps.
_SETTLED_S, _SETTLED_STEPS = 5, 10


@dataclass
class Stage:
    """Only a stage whose steps take about equally long, one that `is_even`, has a time left."""

    name: str
    total: int
    is_even: bool = True
    done: int = 0
    #: The time and the steps done when the pace began to be measured.
    _start: tuple[float, int] | None = None

    def advance(self, now: float) -> None:
        """The first steps wait for imports and loading, so they do not count towards the pace.

        Nor do any that arrive with them, as the rows of one task do.
        """
        self.done += 1
        if self._start is None:
            self._start = now, self.done
        elif now < self._start[0] + 0.1:
            self._start = self._start[0], self.done

    def seconds_left(self, now: float) -> float | None:
        if not (self.is_even and self._start):
            return None
        seconds, steps = now - self._start[0], self.done - self._start[1]
        if seconds < _SETTLED_S or steps < _SETTLED_STEPS:
            return None
        return (self.total - self.done) * seconds / steps


class Progress:
    def __init__(self, bar: progress.Progress) -> None:
        self._bar, self._task = bar, bar.add_task("Starting", total=None, left="")
        self._stage, self._logged, self._is_counting = Stage("Starting", 0), monotonic(), True
        self._announced = set[str]()

    def stage(self, name: str, total: int, *, is_even: bool = True) -> None:
        self._stage, self._logged = Stage(name, total, is_even), monotonic()
        self._bar.reset(self._task, description=name, total=total, left="")
        if total and not self._bar.console.is_terminal and name not in self._announced:
            self._announced.add(name)  # Each trial of a search has the same stages.
            self._bar.console.print(f"{name}: {total} to do")

    @contextmanager
    def uncounted(self) -> Iterator[None]:
        """For work that fills a wait, and is no step of this stage."""
        self._is_counting = False
        yield
        self._is_counting = True

    def advance(self) -> None:
        if not self._is_counting:
            return
        stage, now = self._stage, monotonic()
        stage.advance(now)
        seconds = stage.seconds_left(now)
        left = "" if seconds is None else f"about {_duration(seconds)} left"
        self._bar.update(self._task, completed=stage.done, left=left)
        if not self._bar.console.is_terminal and now > self._logged + LOG_EVERY_S:
            self._logged = now
            self._bar.console.print(f"{stage.name}: {stage.done}/{stage.total}, {left}".strip(", "))


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 180 else f"{seconds / 60:.0f} min"


@contextmanager
def showing() -> Iterator[Progress]:
    console = Console(stderr=True, highlight=False, markup=False)
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.fields[left]}", markup=False),
    )
    with progress.Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        yield Progress(bar)
