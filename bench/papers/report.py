"""One report over experiments: their figures, tables and claims, with no audio and no rows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from urllib.parse import quote

import jinja2
import pandas as pd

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
        "claims.csv": [line for record in records for line in record.claims],
        "claims_comparisons.csv": [line for record in records for line in record.comparisons],
    }.items():
        if lines:
            texts[name] = csv_text(pd.DataFrame(lines))
    for name, text in texts.items():
        write_file(folder / name, text)
    return list(texts)


def write(runs: Mapping[Path, Record], folder: Path) -> None:
    """Copy each experiment's figures and tables into the folder, and write the pages."""
    records = list(runs.values())
    for names in [r.name for r in records], [name for r in records for name in r.files]:
        refuse([f"{name} is in {n} of the runs" for name, n in Counter(names).items() if n > 1][:1])
    earlier = (folder / MARK).read_text("utf-8").splitlines() if (folder / MARK).is_file() else []
    names = [PAGE, *(name for record in records for name in record.files)]
    write_file(folder / MARK, "\n".join([*earlier, *names, ""]))
    for source, record in runs.items():
        for name in record.files:
            write_file(folder / name, (source / name).read_bytes())
    write_file(folder / PAGE, _render("html", records))
    names += write_claims(records, folder)
    for path in folder.iterdir():
        if path.name in earlier and path.name not in names:
            path.unlink()
    write_file(folder / MARK, "\n".join([*names, ""]))


def tally(records: Sequence[Record]) -> str:
    """Such as "3 reproduced, 1 inconclusive"."""
    counts = Counter(claim["verdict"] for record in records for claim in record.claims)
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict])


def _render(suffix: str, records: Sequence[Record]) -> str:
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
    return environment.from_string(template).render(records=records, rules=rules)
