"""Tables and figures. Everything here is a pure function of a run's rows and run.json."""

import io
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from rich.console import Console

from bench.cache import Cache
from bench.cache.sources import code_fingerprint
from bench.files import write_file
from bench.fingerprint import fingerprint
from bench.report import answer, made_worse, markup, notes, race, tables, terminal, which_setting
from bench.report.analysis import Analysis
from bench.store import Run
from bench.store.spreadsheet import csv_text


def write(run: Run | Analysis, folder: str | Path, *, cache: Cache | None = None) -> None:
    """Write the CSV files beside the rows, tables.md, tables.tex and the figures.

    Drawing takes most of the time. With a cache, figures of the same numbers are drawn once.
    """
    analysis = Analysis(run) if isinstance(run, Run) else run
    plain = answer.of(analysis)
    all_tables, all_notes = plain.tables + tables.for_files(analysis), notes.of(analysis)
    texts = {
        "tables.md": markup.markdown(
            all_tables, all_notes, which_setting.of(analysis) + plain.paragraphs
        ),
        "tables.tex": markup.latex(all_tables, all_notes),
        "summary.csv": csv_text(analysis.summary, whole=analysis.run.swept),
        "comparisons.csv": csv_text(analysis.comparisons, whole=analysis.run.swept),
    }
    if (worse := made_worse.made_worse(analysis)) is not None:
        texts[made_worse.FILE] = csv_text(worse, whole=analysis.run.swept)
    if (settings := which_setting.every_setting(analysis)) is not None:
        texts[which_setting.FILE] = csv_text(settings)
    if "race" in analysis.run.meta:
        texts[race.FILE] = csv_text(race.dropped(analysis))
    for name, text in texts.items():
        write_file(Path(folder, name), text)
    if not _has_figures(analysis):
        return
    with ZipFile(io.BytesIO(_figures(analysis, texts["summary.csv"], cache))) as archive:
        for name in archive.namelist():
            write_file(Path(folder, Path(name).name), archive.read(name))


def show(run: Run | Analysis, console: Console | None = None) -> None:
    """Print the means, the gains over the noisy input, the notes, and the run's answers."""
    analysis = Analysis(run) if isinstance(run, Run) else run
    console, plain = console or Console(), answer.of(analysis)
    shown = tables.for_terminal(analysis)
    terminal.show(shown, notes.beside(shown + plain.tables, notes.for_terminal(analysis)), console)
    if settings := which_setting.of(analysis):
        terminal.show([], settings, console, heading=which_setting.QUESTION)
    if plain.paragraphs:
        terminal.show(plain.tables, plain.paragraphs, console, heading=answer.QUESTION)


def _has_figures(analysis: Analysis) -> bool:
    """One system with no SNR, as in `score`, has nothing to draw, and need not load Matplotlib."""
    rows = analysis.run.rows
    return bool(rows["system"].nunique() > 1 or rows["snr_db"].notna().any() or analysis.run.swept)


def _figures(analysis: Analysis, summary: str, cache: Cache | None) -> bytes:
    """The figures' files in one archive."""
    if cache is None:
        return _drawn(analysis)
    units = [protocol.unit for protocol in analysis.protocols]
    # A sweep's figures also show paired differences, which the summary does not hold.
    paired = analysis.comparisons[["low", "high"]].to_numpy() if analysis.sweeps else None
    key = fingerprint(code_fingerprint(__name__), summary, repr(analysis.scores), units, paired)
    if (archive := cache.array("figures", key)) is None:
        archive = np.frombuffer(_drawn(analysis), np.uint8)
        cache.keep_array("figures", key, archive)
    return archive.tobytes()


def _drawn(analysis: Analysis) -> bytes:
    from bench.report import figures  # Importing matplotlib takes half a second.

    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, content in figures.files(analysis).items():
            archive.writestr(name, content)
    return buffer.getvalue()
