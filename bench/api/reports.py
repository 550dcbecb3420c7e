"""`report` and `papers`: pages over runs that are stored already."""

from collections.abc import Sequence
from pathlib import Path

from bench import report, store
from bench.errors import BenchError
from bench.files import check_free
from bench.report import dashboard
from bench.report.analysis import Analysis


def report_on_runs(folders: Sequence[Path], out: Path | None = None) -> Path:
    """Write a dashboard over runs, and return its page. One run is rebuilt in its own folder."""
    # `report results/*` also names the last report, and may name a run twice.
    runs = {path.resolve(): path for path in folders if not (path / dashboard.MARK).is_file()}
    if not runs:
        raise BenchError("name at least one run's folder")
    if len(runs) == 1 and (out is None or out.resolve() in runs):
        [out] = runs.values()
        analysis = Analysis(store.open_run(out))
        report.write(analysis, out)
        dashboard.write(analysis, out)
    else:
        out = out or Path("results", "report")
        check_free(out, mark=dashboard.MARK)
        dashboard.write_over({path: store.open_run(path) for path in runs.values()}, out)
    return out / dashboard.PAGE


def report_on_experiments(folders: Sequence[Path], out: Path | None = None) -> Path:
    """Write one report over experiments that were run separately, and return its page."""
    from bench.papers import report as papers  # It imports matplotlib.
    from bench.papers.record import FILE, Record

    records: dict[Path, Record] = {}
    for folder in folders:
        files = [*folder.glob(FILE)] or sorted(folder.glob(f"*/{FILE}"))
        if not files and not (folder / papers.MARK).is_file():
            raise BenchError(f"{folder} is not an experiment's folder: it has no {FILE}")
        records |= {file.parent.resolve(): Record.open(file.parent) for file in files}
    if not records:
        raise BenchError("name at least one experiment's folder")
    out = out or Path("results", "papers")
    check_free(out, mark=papers.MARK)
    papers.write(records, out)
    return out / papers.PAGE
