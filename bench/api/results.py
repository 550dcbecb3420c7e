"""What a run gives back: its rows and statistics, as DataFrames, tables, figures and a folder."""

import io
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from rich.console import Console

from bench import report, store
from bench.cache import Cache
from bench.errors import BenchError
from bench.files import claimed, write_file
from bench.pipeline.options import RunOptions
from bench.pipeline.run import Finished
from bench.report import answer, dashboard, markup, notes, race, tables, which_setting
from bench.report.analysis import Analysis
from bench.report.made_worse import made_worse
from bench.scoring import Score
from bench.store.spreadsheet import csv_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Results:
    """The scores of one run. It prints as a table, in a terminal and in a notebook.

    Attributes
    ----------
    problems : why any setting could not be trained. Its rows have no scores.
    total_failures : each system that has no output at all, or no value of some score
    folder : where the run was last saved, if it was
    """

    def __init__(self, finished: Finished, options: RunOptions, command: str) -> None:
        self.run = finished.run
        self.run.meta["command"] = command
        self.problems, self.total_failures = finished.problems, finished.total_failures
        self.analysis = Analysis(self.run)
        self.folder: Path | None = None
        self._clips, self._cache = finished.clips, Cache(options.cache_folder)

    @property
    def rows(self) -> pd.DataFrame:
        """scores.csv: a row for each system and mixture."""
        return self.run.rows.copy()

    @property
    def summary(self) -> pd.DataFrame:
        """summary.csv: means and gains with their 95% intervals, by condition and score."""
        return self.analysis.summary.copy()

    @property
    def comparisons(self) -> pd.DataFrame:
        """comparisons.csv: a paired test for each pair of systems and each score."""
        return self.analysis.comparisons.copy()

    @property
    def dropped(self) -> pd.DataFrame:
        """dropped.csv: the settings that a race dropped, when, and how far behind they were."""
        return race.dropped(self.analysis)

    @property
    def answer(self) -> str:
        """Whether denoising helps, in a paragraph for each recognizer. Empty without words."""
        return "\n".join(answer.of(self.analysis).paragraphs)

    @property
    def made_worse(self) -> pd.DataFrame:
        """worse.csv: where a system added word errors, with the words before and after."""
        if (rows := made_worse(self.analysis)) is None:
            raise BenchError("this run has no recognized words of a noisy input")
        return rows

    def table(
        self,
        scores: str | Sequence[str] | None = None,
        *,
        gains: bool = False,
        out: str | Path | None = None,
    ) -> pd.DataFrame:
        """Systems by scores, as text with 95% intervals.

        Parameters
        ----------
        scores : such as ["pesq_raw", "stoi"]; by default all. A metric stands for all its scores.
        gains : give the gains over the noisy input in place of the means
        out : also write the table to this .md, .tex or .csv file
        """
        if gains and store.NOISY not in self.analysis.side_information:
            raise BenchError("this run has no noisy input, and so no gains over it")
        chosen = self._scores(scores) or [s for s in self.analysis.scores if gains or s.is_stored]
        build = tables.gains_table if gains else tables.means_table
        protocols = self.analysis.protocols
        texts = [build(self.analysis, protocol, chosen) for protocol in protocols]
        frames = [text.as_frame() for text in texts]
        frame = frames[0]
        if len(frames) > 1:
            frame = pd.concat(frames, keys=[each.label for each in protocols], names=["Protocol"])
        if out is not None:
            self._write_table(Path(out), texts, frame)
        return frame

    def _write_table(self, path: Path, texts: list[tables.TextTable], frame: pd.DataFrame) -> None:
        remarks = notes.beside(texts, notes.of(self.analysis))
        formats = {
            ".md": lambda: markup.markdown(texts, remarks),
            ".tex": lambda: markup.latex(texts, remarks),
            ".csv": lambda: csv_text(frame.reset_index()),
        }
        if path.suffix.lower() not in formats:
            raise BenchError(f"{path} must end in one of {', '.join(formats)}")
        write_file(path, formats[path.suffix.lower()]())

    def figure(self, score: str | Sequence[str] | None = None) -> "Figure":
        """A Matplotlib figure of a score, or of several, with 95% intervals. By default, the first.

        It is a curve against SNR if the run has several, and otherwise a point for each system.
        """
        from bench.report import figures  # Importing matplotlib takes half a second.

        return figures.of_scores(self.analysis, self._scores(score) or self.analysis.scores[:1])

    def _scores(self, names: str | Sequence[str] | None) -> list[Score]:
        return self.analysis.scores_named([names] if isinstance(names, str) else names or [])

    def save(self, folder: str | Path) -> Path:
        """Write a run's usual files, dashboard and all, into a new or empty folder."""
        folder = Path(folder).expanduser()
        with claimed(folder, self.run.meta["command"]):
            self.write(folder)
        return folder

    def write(self, folder: Path) -> None:
        """As `save`, in a folder that is claimed already."""
        store.write(self.run, folder)
        if self._clips is not None:
            self._clips.save(folder)
        report.write(self.analysis, folder, cache=self._cache)
        dashboard.write(self.analysis, folder)
        self.folder = folder

    def warn_of_failures(self) -> None:
        """For the caller of a function of the API, who sees no exit status."""
        for message in self.total_failures:
            warnings.warn(message, stacklevel=3)

    def __repr__(self) -> str:
        text = io.StringIO()
        report.show(self.analysis, Console(file=text, width=100, force_jupyter=False))
        return text.getvalue().strip("\n")

    def _repr_html_(self) -> str:
        plain = answer.of(self.analysis)
        shown = tables.for_terminal(self.analysis) + plain.tables
        return markup.html(
            shown,
            [
                *notes.beside(shown, notes.for_terminal(self.analysis)),
                *which_setting.of(self.analysis),
                *plain.paragraphs,
            ],
        )
