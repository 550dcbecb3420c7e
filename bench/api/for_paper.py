"""`table` and `figure`: one of each for a paper, from a stored run."""

import io
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from bench import store
from bench.config.arguments import Arguments, as_path, key_of
from bench.errors import BenchError, unknown
from bench.files import RUN_FILE, write_file
from bench.report import markup, race
from bench.report.analysis import Analysis
from bench.report.chosen_rows import chosen_rows, split_list
from bench.report.paper_table import PaperTable
from bench.report.tables import TextTable
from bench.report.wording import display_name, key_name, listed
from bench.scoring import Score
from bench.settings import NO_DISTORTION
from bench.store import NOISY
from bench.store.run import DISTORTION
from bench.store.spreadsheet import csv_text
from denoisers.base import require

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FIGURE_FORMATS = (".pdf", ".png", ".svg", ".eps")


@dataclass(frozen=True, kw_only=True)
class _Options:
    """Any other key is a column of scores.csv, and chooses the rows."""

    systems: str | None = None
    names: str | None = None
    out: Path | None = None


@dataclass(frozen=True, kw_only=True)
class _TableOptions(_Options):
    scores: str | None = None
    against: str | None = None


@dataclass(frozen=True, kw_only=True)
class _FigureOptions(_Options):
    score: str | None = None
    x: str | None = None
    width_mm: float = 85

    def __post_init__(self) -> None:
        require(self, "width_mm", 40, 400)


@dataclass(frozen=True)
class Table:
    """`text` is the printed table with its caption, and `numbers` what a CSV file gets."""

    text: TextTable
    numbers: pd.DataFrame
    out: Path | None


def table(run: str | Path, *overrides: str) -> Table:
    """Systems by scores. With `out=FILE` it is written as .tex, .md or .csv.

    >>> table("my-run", "scores=[pesq_wb,stoi]", "against=logmmse", "out=t.tex")  # doctest: +SKIP
    """
    arguments = Arguments.of_call("table", overrides)
    options = arguments.only(*_keys(_TableOptions)).options(_TableOptions)
    analysis = _chosen(run, arguments.without(*_keys(_TableOptions)), _keys(_TableOptions))
    scores = (
        analysis.scores_named(_items("scores", options.scores), one_pesq=True)
        if options.scores
        else analysis.main_scores
    )
    names = _names(analysis, options)
    reference = NOISY if NOISY in names and len(names) > 1 else None
    if options.against:
        by_name = {shown: system for system, shown in names.items()}
        reference = by_name.get(options.against) or _system(options.against, analysis)
        if list(names) == [reference]:
            raise BenchError(f"the table has no other system to compare with {options.against}")
    built = PaperTable(analysis, scores, names, reference)
    found = Table(built.text(), built.frame(), options.out)
    if options.out:
        formats = {".tex": markup.latex_table(found.text), ".md": markup.markdown_table(found.text)}
        formats[".csv"] = csv_text(found.numbers, whole=["parameters"])
        write_file(options.out, formats[_checked_suffix(options.out, list(formats))])
    return found


def figure(run: str | Path, *overrides: str) -> tuple["Figure", str]:
    """One score as a Matplotlib figure with no title, and a caption for it. `out=FILE` saves it.

    >>> figure("my-run", "score=stoi", "out=stoi.pdf")  # doctest: +SKIP
    """
    from bench.report import paper_figure  # It imports matplotlib.

    arguments = Arguments.of_call("figure", overrides)
    options = arguments.only(*_keys(_FigureOptions)).options(_FigureOptions)
    suffix = options.out and _checked_suffix(options.out, list(_FIGURE_FORMATS))
    analysis = _chosen(run, arguments.without(*_keys(_FigureOptions)), _keys(_FigureOptions))
    asked = analysis.scores_named([options.score], one_pesq=True) if options.score else None
    score, rows = (asked or analysis.main_scores)[0], analysis.run.rows
    names = _names(analysis, options)
    analysis = Analysis(store.Run(rows[rows["system"].isin([NOISY, *names])], analysis.run.meta))
    x = _x(analysis, options, score)
    if x == "system" and list(names) == [NOISY]:
        raise BenchError("there is no system to draw beside the noisy input")
    drawn, caption = paper_figure.draw(analysis, score, x, names, options.width_mm)
    if options.out and suffix:
        content = io.BytesIO()
        drawn.savefig(content, format=suffix[1:])
        write_file(options.out, content.getvalue())
    return drawn, caption


def _items(key: str, text: str) -> list[str]:
    if not (items := split_list(text)):
        raise BenchError(f"{key}={text} names nothing")
    return items


def _keys(options: type[_Options]) -> list[str]:
    return [field.name for field in fields(options)]


def _chosen(run: str | Path, filters: Arguments, own_keys: list[str]) -> Analysis:
    """The run with only the rows that the filters choose, which must be of one protocol."""
    analysis = Analysis(store.open_run(as_path("run", run)))
    columns = {key_name(key): key for key in analysis.run.swept}
    values = {columns.get(key_of(w), key_of(w)): w.partition("=")[2] for w in filters.overrides}
    if DISTORTION not in analysis.run.rows:  # It is from before distortions, and had none.
        rows = analysis.run.rows.assign(**{DISTORTION: NO_DISTORTION})
        analysis = Analysis(store.Run(rows, analysis.run.meta))
    for key in values.keys() - set(analysis.run.rows.columns):
        raise unknown("key", key, [*own_keys, "noise", "snr_db", "distortion", *analysis.run.swept])
    if values:
        # The input has none of a denoiser's settings, and is kept whatever they are.
        of_input = {
            k: v for k, v in values.items() if k.partition(".")[0] not in ("denoiser", "system")
        }
        inputs, rows = (chosen_rows(analysis, each) for each in (of_input, values))
        rows = pd.concat([inputs[inputs["system"] == NOISY], rows[rows["system"] != NOISY]])
        analysis = Analysis(store.Run(rows, analysis.run.meta))
    if len(protocols := analysis.run.protocols) > 1:
        raise BenchError(
            f"the run holds several tests. Add one of: {listed((p.label for p in protocols), '; ')}"
        )
    return analysis


def _names(analysis: Analysis, options: _Options) -> dict[str, str]:
    """The systems to show, in their order, each with the name to show."""
    chosen = (
        [_system(name, analysis) for name in _items("systems", options.systems)]
        if options.systems
        else list(analysis.run.rows["system"].unique())
    )
    names = split_list(options.names) if options.names else [display_name(name) for name in chosen]
    if len(names) != len(chosen) or len(set(names)) < len(names):
        raise BenchError(f"names needs a name of its own for each of: {listed(chosen, '; ')}")
    return dict(zip(chosen, names, strict=True))


def _system(name: str, analysis: Analysis) -> str:
    systems: list[str] = list(analysis.run.rows["system"].unique())
    by_any_name = {display_name(each).lower(): each for each in systems} | {s: s for s in systems}
    if not (system := by_any_name.get(name) or by_any_name.get(name.lower())):
        race.refuse_dropped(analysis, name)
        raise unknown("system", name, systems)
    return system


def _x(analysis: Analysis, options: _FigureOptions, score: Score) -> str:
    """By default a swept key, or else the SNR if there are several, or else the systems."""
    choices = [key for sweep in analysis.sweeps for key in sweep.keys]
    raced = set(analysis.run.swept) - set(analysis.run.protocol_keys) if analysis.raced else ()
    if key_name(options.x or "") in map(key_name, raced):
        raise BenchError(f"a figure along {options.x} needs every setting: sweep without race")
    if options.names or not score.is_stored:
        if options.x and key_name(options.x) in map(key_name, choices):
            why = "its points have no names" if options.names else "choose score=pesq_raw"
            raise BenchError(f"a figure along {options.x} cannot be drawn like this: {why}")
        choices = []
    choices += ["snr_db"] if analysis.protocols[0].lines("snr")["snr_db"].nunique() > 1 else []
    by_name = {key_name(key): key for key in (*choices, "system")}
    if (name := key_name(options.x or next(iter(by_name)))) not in by_name:
        raise unknown("x for this figure", name, by_name)
    return by_name[name]


def _checked_suffix(out: Path, suffixes: list[str]) -> str:
    if out.suffix.lower() not in suffixes:
        raise BenchError(f"out={out.name} must end in one of {', '.join(suffixes)}")
    if out.name == store.ROWS_FILE and out.with_name(RUN_FILE).exists():
        raise BenchError(f"{out} holds a run's rows: choose another name")
    return out.suffix.lower()
