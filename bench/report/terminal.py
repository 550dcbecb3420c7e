"""Tables and notes in the terminal. A table too wide for it is split by columns."""

import textwrap

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from bench.report.markup import one_line
from bench.report.tables import Column, TextTable

_GAP = 2


def show(tables: list[TextTable], notes: list[str], console: Console, heading: str = "") -> None:
    for table in tables:
        console.print()
        console.print(_text(table.title, console, "bold"))
        widths = [_width(column, console.width) + _GAP for column in table.columns]
        for i, columns in enumerate(table.split(widths, console.width + _GAP)):
            console.line(min(i, 1))
            console.print(_render(columns, console))
    console.print()
    if heading:
        console.print(_text(heading, console, "bold"))
    for note in notes:
        bullet = textwrap.fill(
            note, console.width, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False
        )
        for line in bullet.split("\n"):
            console.print(_text(line, console))


def _text(text: str, console: Console, style: str = "") -> Text:
    """Text is never read as rich's markup, and never fails on a terminal that lacks a symbol."""
    return Text(one_line(text).encode(console.encoding, "replace").decode(console.encoding), style)


def _width(column: Column, page: int) -> int:
    """Headers wrap between words, and long names wrap anywhere."""
    widest = max(map(cell_len, [*column.header.split(), *(cell.text for cell in column.cells)]))
    return widest if column.numeric else min(widest, page * 2 // 5)


def _render(columns: list[Column], console: Console) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for column in columns:
        table.add_column(
            _text(column.header, console),
            header_style="none",
            justify="right" if column.numeric else "left",
            width=_width(column, console.width),
            overflow="fold",
        )
    for cells in zip(*(column.cells for column in columns), strict=True):
        table.add_row(*(_text(cell.text, console, "bold" if cell.best else "") for cell in cells))
    return table
