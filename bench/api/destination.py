"""The folder that a run goes into."""

from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

from bench.files import check_free
from bench.pipeline.options import RunOptions
from bench.settings import Job, from_config


@dataclass(frozen=True)
class Destination:
    """The user's `out`, or else a new folder under results/ that is named after `stem`."""

    out: Path | None
    stem: str

    def path(self) -> Path:
        """Ask when the run is about to be written, since another may take a name meanwhile."""
        if self.out:
            return self.out
        name = f"{datetime.now():%Y-%m-%d_%H-%M-%S}_{self.stem[:40]}"
        paths = (Path("results", f"{name}_{n}" if n > 1 else name) for n in count(1))
        return next(path for path in paths if not path.exists())


def destination(job: Job, command: str, stem: str | None = None) -> Destination | None:
    """Where a run will be saved, checked before the work. With no `out` and no `stem`, nowhere."""
    out = from_config(RunOptions, job.config).out
    if out is None and stem is None:
        return None
    found = Destination(out, stem or "")
    check_free(found.path(), command=command)
    return found
