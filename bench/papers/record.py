"""An experiment's own files in its run's folder, and experiment.json, which sums them up."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from bench.corpus.dataset import READY_MADE, Dataset
from bench.errors import BenchError
from bench.files import write_file
from bench.papers import claims
from bench.papers.experiment import Experiment
from bench.papers.layout import Exhibit, View
from bench.papers.paths import without_paths
from bench.papers.selection import settings_of
from bench.report import markup, notes, style
from bench.report.analysis import Analysis, ProtocolSummary
from bench.report.tables import TextTable
from bench.report.wording import counted
from bench.settings import Config, locate
from bench.store import Run
from bench.store.spreadsheet import csv_text

FILE = "experiment.json"


@dataclass
class Record:
    """All that the report needs of one experiment. It names no path of the machine."""

    name: str
    about: str
    command: str
    paper: str = ""
    corpus: str = ""
    data: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    margins: dict[str, float] = field(default_factory=dict)
    files: list[str] = field(default_factory=list)
    tables: list[dict[str, Any]] = field(default_factory=list)
    claims: list[dict[str, Any]] = field(default_factory=list)
    comparisons: list[dict[str, Any]] = field(default_factory=list)

    def save(self, folder: Path) -> None:
        write_file(folder / FILE, json.dumps(asdict(self), indent=1))

    @classmethod
    def open(cls, folder: Path) -> Record:
        try:
            record = cls(**json.loads((folder / FILE).read_bytes()))
            for name in record.files:
                path = folder / name
                if Path(name).name != name or path.is_symlink() or not path.is_file():
                    raise ValueError(f"{name} is not a file in that folder")
        except (ValueError, TypeError) as error:
            raise BenchError(f"{folder / FILE} is damaged: {error}") from error
        return record


def add_verdicts(record: Record, experiment: Experiment, analysis: Analysis) -> None:
    run = analysis.run
    record.notes += map(without_paths, notes.of(analysis))
    record.margins = experiment.margins or {}
    for number, finding in enumerate(claims.judge(run, experiment), 1):
        claim, place = finding.claim, {"experiment": experiment.name, "claim": number}
        deciding = asdict(finding.deciding) if finding.deciding else {}
        line = place | {
            "statement": " ".join(claim.statement.split()),
            "section": claim.section,
            "relation": claim.relation,
            "verdict": finding.verdict,
            "p_adjusted": finding.p,
            "evidence": finding.evidence,
            **{key: deciding.get(key) for key in ("score", "difference", "low", "high")},
            "synthetic": run.synthetic,
        }
        record.claims.append(_plain(line))
        record.comparisons += [_plain(place | asdict(each)) for each in finding.comparisons]


def _plain(line: dict[str, Any]) -> dict[str, Any]:
    """Fit for JSON, with four digits."""

    def plain(value: Any) -> Any:
        if isinstance(value, float):
            return None if pd.isna(value) else float(f"{value:.4g}")
        return without_paths(value) if isinstance(value, str) else value

    return {key: plain(value) for key, value in line.items()}


def lay_out_run(
    record: Record, experiment: Experiment, analysis: Analysis, reduced: str, folder: Path
) -> None:
    """Write the layout's files, numbered if the run has several protocols."""
    corpora = (_source(each.source.record["config"]["corpus"]) for each in analysis.protocols)
    record.corpus = " and ".join(dict.fromkeys(corpora))  # A verdict must hold on all of them.
    for number, protocol in enumerate(analysis.protocols, 1):
        data = _data_sentence(analysis.run, protocol) + reduced
        record.data.append(data)
        record.notes += _credits(protocol.source.record["config"])
        if experiment.layout:
            suffix = f"_{number}" if len(analysis.protocols) > 1 else ""
            with style.styled():
                layout = locate(experiment.layout, experiment.name)
                exhibits = layout(View(experiment, analysis.run, protocol, data))
                _write(record, exhibits, suffix, protocol.synthetic, folder)


def _data_sentence(run: Run, protocol: ProtocolSummary) -> str:
    facts = protocol.source.record
    config, split = facts["config"], "development" if facts["split"] == "dev" else "test"
    utterances = counted(protocol.pooled["utterances"].max(), f"{split} utterance")
    noise = READY_MADE if facts["noise"] == READY_MADE else _source(config["noise"])
    sentence = (
        f"Data: {utterances} of the {_source(config['corpus'])} corpus "
        f"at {facts['sample_rate'] // 1000} kHz; noise: {noise}"
    )
    general = any(own.get("supervision") in ("none", "noise") for own in settings_of(run).values())
    if config["training_speech"] and general:
        sentence += f"; training speech: {Path(config['training_speech']).resolve().name}"
    if protocol.label:
        sentence += f" ({without_paths(protocol.label)})"
    unit = "resample speakers" if protocol.unit == "speaker" else "hold for these speakers only"
    return f"{sentence}. Intervals {unit}."


def lay_out_audio(
    record: Record, experiment: Experiment, config: Config, dataset: Dataset, folder: Path
) -> None:
    """Write the files of a layout that looks at the training audio, and needs no run."""
    if own_speech := dataset.training_data.folder:
        speech, synthetic = own_speech.name, False
    elif dataset.manifest.split("train"):
        speech, synthetic = _source(config["corpus"]), dataset.manifest.synthetic
    else:
        speech, synthetic = "embedded", True
    data = f"Data: training speech of the {speech} corpus; noise: {_source(config['noise'])}."
    synthetic = synthetic or dataset.noises.synthetic
    record.data.append(data)
    if synthetic:
        record.notes.append("The data is synthetic.")
    record.notes += _credits(config)
    with style.styled():
        layout = locate(str(experiment.layout), experiment.name)
        _write(record, layout(dataset, data, synthetic=synthetic), "", synthetic, folder)


def _source(config: Config) -> str:
    """A corpus or a noise by its name, or by its folder's or manifest's if that says more."""
    if config["name"] == "csv":
        return Path(config["path"]).stem
    return Path(config["root"]).resolve().name if config["name"] == "folder" else config["name"]


def _credits(config: Config) -> list[str]:
    sources = (config[group].get("source") for group in ("corpus", "noise"))
    return [f"Credit: {source['credit']}; {source['licence']}." for source in sources if source]


def _write(
    record: Record, exhibits: Iterable[Exhibit], suffix: str, synthetic: bool, folder: Path
) -> None:
    for exhibit in exhibits:
        files: dict[str, bytes | str] = {}
        if isinstance(exhibit.content, Figure):
            files |= style.render(exhibit.content)
        files["csv"] = csv_text(exhibit.numbers.round(4).assign(synthetic=synthetic))
        if isinstance(table := exhibit.content, TextTable):
            remarks = list(exhibit.notes)
            files |= {
                "md": markup.markdown([table], remarks),
                "tex": markup.latex([table], remarks),
            }
            record.tables.append(asdict(table) | {"notes": remarks})
        for kind, content in files.items():
            record.files.append(f"{exhibit.name or record.name}{suffix}.{kind}")
            write_file(folder / record.files[-1], content)
