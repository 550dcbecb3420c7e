"""`python -m bench experiment=NAME`: run named sweeps, lay them out and judge their claims."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from bench.api.destination import destination
from bench.api.results import Results
from bench.api.sweeps import run_jobs
from bench.config.arguments import Arguments
from bench.corpus.dataset import Dataset
from bench.corpus.manifest import check
from bench.corpus.selection import Selection
from bench.errors import BenchError, describe, is_full_disk, refuse
from bench.files import claimed
from bench.papers import record, report
from bench.papers.loading import Study, named_experiments, studies_of
from bench.papers.paths import shown_command, without_paths
from bench.papers.record import Record
from bench.pipeline.options import RunOptions
from bench.pipeline.plan import plan_run
from bench.settings import from_config, locate


@dataclass(frozen=True)
class Experiments:
    """What was written. `page` is the report to read, if there is more than a run's own files."""

    results: list[Results]
    records: list[Record]
    page: Path | None
    problems: list[str]


def run_experiments(arguments: Arguments) -> Experiments:
    """All are checked before any is run. One that fails later does not lose the others."""
    if "race" in arguments.keys:
        raise BenchError("an experiment's figures and claims need every setting: leave race out")
    attempts = [_Attempt(study) for study in studies_of(arguments)]
    name = "_".join(named_experiments(arguments))
    place = destination(attempts[0].study.jobs[0], arguments.command(), name)
    assert place is not None
    for attempt in attempts:
        attempt.check()
    refuse(_problems(attempts))
    for attempt in attempts:
        print(f"Experiment {attempt.name}", file=sys.stderr)
        attempt.run(arguments)
    if len(attempts) == 1 and attempts[0].results is None:
        refuse(_problems(attempts))

    folder, command = place.path(), shown_command(arguments.settings)
    with claimed(folder, arguments.command()):
        if len(attempts) == 1:
            records, page = {folder: attempts[0].write(folder, command)}, folder / "claims.md"
        else:
            records = {
                folder / each.name: each.write(folder / each.name, command) for each in attempts
            }
            report.write(records, folder)
            page = folder / report.PAGE
    results = [attempt.results for attempt in attempts if attempt.results]
    return Experiments(
        results, list(records.values()), page if page.exists() else None, _problems(attempts)
    )


@dataclass
class _Attempt:
    """A study on its way from jobs to files."""

    study: Study
    results: Results | None = None
    dataset: Dataset | None = None
    problems: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.study.experiment.name

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        """Note a failure and go on, so that the other experiments are not lost."""
        try:
            yield
        except Exception as error:  # A layout is the user's code, and may raise anything.
            if is_full_disk(error):
                raise
            self.problems.append(describe(error))

    def check(self) -> None:
        experiment, jobs = self.study.experiment, self.study.jobs
        with self._surviving():
            if experiment.layout:
                locate(experiment.layout, "layout")
            if experiment.sweeps:
                plan_run(jobs, from_config(RunOptions, jobs[0].config))
            else:
                self.dataset = _training_audio(self.study)

    def run(self, arguments: Arguments) -> None:
        if self.study.experiment.sweeps:
            with self._surviving():
                self.results = run_jobs(self.study.jobs, arguments, with_clips=True)
                self.problems += self.results.problems

    def write(self, folder: Path, command: str) -> Record:
        experiment, config = self.study.experiment, self.study.jobs[0].config
        summary = Record(experiment.name, experiment.about, command, experiment.paper)
        with self._surviving():
            if self.results:
                self.results.write(folder)
                analysis = self.results.analysis
                record.add_verdicts(summary, experiment, analysis)
                record.lay_out_run(summary, experiment, analysis, self.study.reduced, folder)
            elif self.dataset:
                record.lay_out_audio(summary, experiment, config, self.dataset, folder)
        summary.notes += [f"Failed: {without_paths(text)}" for text in self.problems]
        if self.results or not self.problems:
            summary.save(folder)
            if experiment.claims or experiment.layout:
                report.write_claims([summary], folder)
        return summary


def _training_audio(study: Study) -> Dataset:
    """The checked data of an experiment that has no sweeps, and only draws its training audio."""
    selection, *others = (from_config(Selection, job.config) for job in study.jobs)
    if any(other != selection for other in others):
        raise BenchError("it draws one set of training audio, so it takes no sweep of the data")
    dataset = selection.load()
    check(dataset.noises.stretches("train").values())
    check(utterance.audio for utterance in dataset.training_data.general_speech)
    return dataset


def _problems(attempts: list[_Attempt]) -> list[str]:
    return [f"{attempt.name}: {text}" for attempt in attempts for text in attempt.problems]
