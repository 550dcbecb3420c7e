"""`python -m bench experiment=NAME`: run named sweeps, lay them out and judge their claims."""

import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from bench import sweep
from bench.cli import benchmark, config, launcher
from bench.cli.arguments import Arguments, names_experiment, read_yaml, unknown
from bench.corpus.manifest import check
from bench.errors import BenchError, is_full_disk, refuse
from bench.execution import Execution
from bench.listening import Playlist
from bench.papers import record, report
from bench.papers.experiment import Experiment, listed
from bench.protocol import Protocol
from bench.settings import Job, construct, describe, locate
from bench.store import Run

#: Keys that change no score, and so are left out of the command that a report shows.
_UNSHOWN = re.compile(r"\+*(out|cache|cache_audio_gb|workers|dask|shards|hydra[./][^=]*)=")
_OPTIONS = ("--config-dir", "-cd")


def load(arguments: Arguments, names: list[str], parents: tuple[str, ...] = ()) -> list[Experiment]:
    """The named experiments, each once. A file with `experiments` stands for those."""
    files, found = arguments.choices("experiment"), []
    for name in (str(name) for each in names for name in listed(each)):
        if name not in files:
            raise unknown("experiment", name, files)
        if name in parents:
            raise BenchError(f"{files[name]} includes itself")
        values = read_yaml(files[name])
        if values.get("experiments"):
            found += load(arguments, listed(values["experiments"]), (*parents, name))
        else:
            found.append(construct(Experiment, values | {"name": name}, "", str(files[name])))
    return list({experiment.name: experiment for experiment in found}.values())


def shown_command(words: list[str]) -> str:
    """The command as a report shows it, with each path as its last name under DATA."""

    def short(paths: str) -> str:
        names = (Path(path).resolve().name for path in paths.strip("'\"").split(","))
        return ",".join(f"DATA/{name}" for name in names)

    shown = []
    for before, word in zip(["", *words], words, strict=False):
        key, _, value = word.partition("=")
        literal = re.fullmatch(config.LITERAL, key.lstrip("+")) and not key.endswith("command")
        is_path = literal or key in _OPTIONS
        if before in _OPTIONS:
            shown.append(short(word))
        elif not _UNSHOWN.match(word):
            named = is_path and value not in ("", "null")
            shown.append(f"{key}={short(value)}" if named else record.without_paths(word))
    return shlex.join(["python", "-m", "bench", *shown])


@dataclass
class _Study:
    """An experiment on its way from jobs to files. `reduced` is a remark for its captions."""

    experiment: Experiment
    jobs: list[Job]
    reduced: str
    run: Run | None = None
    playlist: Playlist = field(default_factory=Playlist)
    problems: list[str] = field(default_factory=list)

    @contextmanager
    def surviving(self) -> Iterator[None]:
        """Note a failure and go on, so that the other experiments are not lost."""
        try:
            yield
        except Exception as error:  # a layout is the user's code, and may raise anything
            if is_full_disk(error):
                raise
            self.problems.append(describe(error))

    def check(self) -> None:
        if self.experiment.layout:
            locate(self.experiment.layout, "layout")
        if self.experiment.sweeps:
            sweep.check(self.jobs)
            return
        protocol, *others = (Protocol.of(job.config) for job in self.jobs)
        if any(other != protocol for other in others):
            raise BenchError("it draws one set of training audio, so it takes no sweep of the data")
        check([*protocol.noises.stretches("train").values()])
        check(utterance.audio for utterance in protocol.training_data.general_speech)

    def compute(self, launcher_words: list[str]) -> None:
        if self.experiment.sweeps:
            if launcher_words:
                launcher.launch(self.jobs, launcher_words)
            self.run, self.problems = sweep.execute(self.jobs, self.playlist)

    def write(self, folder: Path, words: list[str]) -> record.Record:
        experiment, settings = self.experiment, self.jobs[0].config
        summary = record.Record(experiment.name, experiment.about, shown_command(words))
        with self.surviving():
            if self.run:
                benchmark.publish(self.run, folder, Execution.of(settings), words, self.playlist)
                record.add_verdicts(summary, experiment, self.run)
                record.lay_out_run(summary, experiment, self.run, self.reduced, folder)
            elif not experiment.sweeps:
                record.lay_out_audio(summary, experiment, settings, folder)
        summary.notes += [f"Failed: {record.without_paths(text)}" for text in self.problems]
        if self.run or not self.problems:
            summary.save(folder)
            if experiment.claims or experiment.layout:
                report.write_claims([summary], folder)
        return summary


def _own(arguments: Arguments) -> dict[str, list[Any]]:
    return {axis.key: axis.values for axis in map(config.parse_override, arguments.overrides)}


def expand(arguments: Arguments) -> tuple[list[Experiment], list[list[Job]]]:
    """The experiments that the arguments name, and the jobs of each."""
    experiments = load(arguments, _own(arguments)["experiment"])
    others = [word for word in arguments.overrides if not names_experiment(word)]
    plans = [e.plan(embedded=_is_embedded(e, others)) for e in experiments]
    return experiments, config.runs(replace(arguments, overrides=others), plans)


def main(arguments: Arguments, words: list[str]) -> int:
    own, (experiments, runs) = _own(arguments), expand(arguments)
    if arguments.show_config:
        benchmark.show_config([job for jobs in runs for job in jobs])
        return 0
    name = "_".join(str(name) for each in own["experiment"] for name in listed(each))
    out = Execution.of(runs[0][0].config).out
    benchmark.folder_for(out, name, words)

    studies = []
    for experiment, jobs in zip(experiments, runs, strict=True):
        sizes = [w for w in shlex.split(experiment.embedded) if w.partition("=")[0] not in own]
        small = sizes and _is_embedded(experiment, arguments.overrides)
        remark = f" Reduced for this corpus: {', '.join(sizes).replace('denoiser.', '')}."
        studies.append(_Study(experiment, jobs, remark if small else ""))
        with studies[-1].surviving():
            studies[-1].check()
    refuse(_problems(studies))
    for study in studies:
        print(f"Experiment {study.experiment.name}", file=sys.stderr)
        with study.surviving():
            study.compute(arguments.launcher)
    if len(studies) == 1:
        refuse([] if studies[0].run else _problems(studies))
    with benchmark.writing(out, name, words) as folder:
        if len(studies) == 1:
            records = {folder: studies[0].write(folder, words)}
        else:
            places = {folder / study.experiment.name: study for study in studies}
            records = {place: study.write(place, words) for place, study in places.items()}
            report.write(records, folder)

    for summary in records.values():
        for claim in summary.claims:
            print(f"{claim['verdict']:14}{summary.name}: {claim['statement']}")
    if len(studies) > 1 or (folder / "claims.md").exists():
        print(f"The report is {folder / (report.PAGE if len(studies) > 1 else 'claims.md')}")
    for problem in _problems(studies):
        print(f"error: {problem}", file=sys.stderr)
    return 1 if _problems(studies) else 0


def _is_embedded(experiment: Experiment, overrides: list[str]) -> bool:
    """Whether every sweep scores the embedded corpus alone."""
    for sweep_words in experiment.plan(embedded=False):
        axes = {
            axis.key: axis.values for axis in map(config.parse_override, sweep_words + overrides)
        }
        if axes.get("corpus", ["embedded"]) != ["embedded"]:
            return False
    return True


def _problems(studies: list[_Study]) -> list[str]:
    return [f"{study.experiment.name}: {text}" for study in studies for text in study.problems]
