"""One report over experiments: their figures, tables and claims, with no audio and no rows."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
import pandas as pd
from markdown_it import MarkdownIt
from markupsafe import Markup

from bench.corpus.text import read_text
from bench.errors import refuse
from bench.files import TOOL, write_file
from bench.papers.claims import VERDICTS
from bench.papers.record import Record
from bench.report.markup import markdown_text, one_line
from bench.store.spreadsheet import csv_text

PAGE = "index.html"
#: Lists what the last report wrote, so that the next removes those files and no others.
MARK = f".{TOOL}-papers"


def write_claims(records: Sequence[Record], folder: Path) -> list[str]:
    """Write claims.md and its tables, and return their names."""
    texts = {"claims.md": _render("md", records)}
    for name, lines in {
        "claims.csv": [line | {"corpus": r.corpus} for r in records for line in r.claims],
        "claims_comparisons.csv": [
            line | {"corpus": r.corpus} for r in records for line in r.comparisons
        ],
    }.items():
        if lines:
            texts[name] = csv_text(pd.DataFrame(lines))
    for name, text in texts.items():
        write_file(folder / name, text)
    return list(texts)


def write(runs: Mapping[Path, Record], folder: Path) -> None:
    """Copy each experiment's figures and tables into the folder, and write the pages."""
    repeated = Counter((record.name, record.corpus) for record in runs.values())
    twice = [(key, n) for key, n in repeated.items() if n > 1]
    refuse([f"{name} on {corpus} is in {n} of the runs" for (name, corpus), n in twice[:1]])
    records = _with_own_files(list(runs.values()))
    all_files = Counter(name for record in records for name in record.files)
    refuse([f"{name} is in {n} of the runs" for name, n in all_files.items() if n > 1][:1])
    earlier = (folder / MARK).read_text("utf-8").splitlines() if (folder / MARK).is_file() else []
    names = [PAGE, *(name for record in records for name in record.files)]
    write_file(folder / MARK, "\n".join([*earlier, *names, ""]))
    for (source, original), record in zip(runs.items(), records, strict=True):
        for name, copy in zip(original.files, record.files, strict=True):
            write_file(folder / copy, (source / name).read_bytes())
    write_file(folder / PAGE, _render("html", records, _opening(folder)))
    names += write_claims(records, folder)
    for path in folder.iterdir():
        if path.name in earlier and path.name not in names:
            path.unlink()
    write_file(folder / MARK, "\n".join([*names, ""]))


def _with_own_files(records: list[Record]) -> list[Record]:
    """An experiment that was run on several corpora has the corpus in its files' names."""
    counts = Counter(record.name for record in records)

    def renamed(record: Record) -> Record:
        corpus = re.sub(r"\W", "_", record.corpus)
        names = [f"{Path(name).stem}_{corpus}{Path(name).suffix}" for name in record.files]
        return replace(record, files=names)

    return [renamed(record) if counts[record.name] > 1 else record for record in records]


def _opening(folder: Path) -> Markup:
    """The folder's README, in which its author sums the report up. Any HTML in it stays text."""
    if not (folder / "README.md").is_file():
        return Markup()
    text = read_text(folder / "README.md")
    return Markup(MarkdownIt("js-default").render(text))


def verdict_tables(records: Sequence[Record]) -> list[dict[str, Any]]:
    """For each paper: its corpora, and a line for each claim with its verdict on each of them."""
    tables = []
    for paper in dict.fromkeys(record.paper for record in records if record.claims):
        own = [record for record in records if record.paper == paper and record.claims]
        lines: dict[tuple[str, int, str], dict[str, str]] = defaultdict(dict)
        for record in own:
            for claim in record.claims:
                lines[record.name, claim["claim"], claim["statement"]][record.corpus] = claim[
                    "verdict"
                ]
        corpora = list(dict.fromkeys(record.corpus for record in own))
        tallies = [tally([each for each in own if each.corpus == corpus]) for corpus in corpora]
        tables.append({"paper": paper, "corpora": corpora, "lines": lines, "tallies": tallies})
    return tables


def tally(records: Sequence[Record]) -> str:
    """Such as "3 reproduced, 1 inconclusive"."""
    counts = Counter(claim["verdict"] for record in records for claim in record.claims)
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict])


def _render(suffix: str, records: Sequence[Record], opening: str = "") -> str:
    environment = jinja2.Environment(
        autoescape=suffix == "html",
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"text": markdown_text, "line": one_line, "link": quote, "tally": tally}
    template = files(__package__).joinpath(f"report.{suffix}.jinja").read_text("utf-8")
    rules = files(__package__).joinpath("rules.txt").read_text("utf-8").splitlines()
    return environment.from_string(template).render(
        records=records, rules=rules, tables=verdict_tables(records), opening=opening
    )
