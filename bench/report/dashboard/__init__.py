"""index.html: one static page over one run or many. It needs no server and no network."""

import os
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2

from bench.files import TOOL, check_free, write_file
from bench.report import looks, markup
from bench.report.analysis import Analysis
from bench.report.dashboard import content
from bench.report.wording import told_apart
from bench.store import Run, clips
from bench.store.clips import Clips

PAGE = "index.html"
#: A folder with this file holds a report over several runs, and may be written again.
MARK = f".{TOOL}-report"
_SCRIPTS = (
    *("elements", "statistics", "summary", "charts", "copying", "leaderboard", "sweeps"),
    *("listening", "utterances", "details", "history", "page"),
)
_LINKED_SUFFIXES = (".csv", ".json", ".md", ".tex", ".pdf")
_MOST_NAME_CHARACTERS = 14


def write(analysis: Analysis, folder: Path) -> None:
    """Write a run's own page, with the clips that lie in its folder."""
    write_file(folder / PAGE, _page({folder: analysis}, {folder: Clips.open(folder)}, folder))


def write_over(runs: Mapping[Path, Run], folder: Path) -> None:
    """Write a page over stored runs into a folder of its own, with copies of their clips."""
    check_free(folder, mark=MARK)
    order = sorted(runs, key=lambda path: runs[path].meta.get("created", ""))
    own_clips = {path: Clips.open(path) for path in order}
    page = _page({path: Analysis(runs[path]) for path in order}, own_clips, folder)
    write_file(folder / MARK, "")
    for each in own_clips.values():
        each.save_files(folder)
    write_file(folder / PAGE, page)
    shown = {name for each in own_clips.values() for name in each.files}
    for path in (folder / clips.FOLDER).iterdir():
        if clips.FILE_NAME.fullmatch(path.name) and path.name not in shown:
            path.unlink()


def _page(runs: Mapping[Path, Analysis], own_clips: Mapping[Path, Clips], home: Path) -> str:
    """`runs` are in order of time, and the page will lie in `home`."""
    names = [path.resolve().name for path in runs]
    if len(set(names)) < len(names):
        names = [str(path) for path in runs]
    system_looks = content.looks_of(list(runs.values()))
    data: dict[str, Any] = {
        "runs": [],
        "history": [],
        "most_with_bars": looks.MOST_CURVES_WITH_BARS,
        "clips": clips.FOLDER,
        "latex": markup.LATEX_SPELLINGS,
    }
    short_names = told_apart(names, _MOST_NAME_CHARACTERS)  # To fit on an axis.
    for name, short, (path, analysis) in zip(names, short_names, runs.items(), strict=True):
        examples = [content.with_alignments(example) for example in own_clips[path].examples]
        own = {"name": short, "folder": name, "examples": examples, "files": _links(path, home)}
        data["runs"].append(content.of(analysis, system_looks) | own)
    if len(runs) > 1:
        from bench.report.dashboard import history  # A run's own page need not load the gate.

        data["history"] = history.of([analysis.run for analysis in runs.values()])
        data["verdict"] = history.verdict(data["history"], short_names)
    return _render(names[0] if len(names) == 1 else f"{len(names)} runs", data)


def _links(run: Path, home: Path) -> list[tuple[str, str]]:
    """The run's files, each with its address from the page."""
    paths = sorted(path for path in run.glob("*") if path.suffix in _LINKED_SUFFIXES)
    return [
        (p.name, quote(os.fsencode(os.path.relpath(p.resolve(), home.resolve())))) for p in paths
    ]


def _render(title: str, data: dict[str, Any]) -> str:
    def text(name: str) -> str:
        return files(__name__).joinpath(name).read_text("utf-8")

    template, style = text("page.html"), text("page.css")
    script = "\n".join(text(f"scripts/{name}.js") for name in _SCRIPTS)
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment.from_string(template).render(
        title=title, data=data, style=style, script=script, range_db=clips.RANGE_DB
    )
