"""Tables as Markdown, LaTeX and HTML. Whatever a user named stays text in each."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from html import escape

from bench.report.tables import Column, TextTable

_LATEX_PAGE_CHARACTERS = 95
LATEX_SPELLINGS = {char: f"\\{char}" for char in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # After \\ or a rule, these would start an argument.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "±": r"$\pm$",
    "†": r"$^\dagger$",
    "‡": r"$^\ddagger$",
    "§": r"$^\S$",
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
    "\N{SUPERSCRIPT PLUS SIGN}": "$^+$",
    "\N{SUPERSCRIPT MINUS}": "$^-$",
    "\N{EN DASH}": r"\textendash{}",
    "\N{MINUS SIGN}": "$-$",
}
# pdflatex has Greek only in formulas, and there only the letters that look unlike Latin ones.
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
)
_GREEK += "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
for _name in _GREEK.split():
    _letter = unicodedata.lookup(f"GREEK SMALL LETTER {_name.upper().replace('MB', 'M')}")
    LATEX_SPELLINGS[_letter.upper() if _name.istitle() else _letter] = f"$\\{_name}$"
_LATEX = str.maketrans(LATEX_SPELLINGS)
#: More characters than this in a row would have to shrink too far for one of a paper's two columns.
_LATEX_COLUMN_CHARACTERS = 62


def markdown(tables: list[TextTable], notes: list[str], lead: Sequence[str] = ()) -> str:
    """GitHub's table syntax, best in bold. The paragraphs of `lead` come first."""
    lines = ["# Results", "", *(f"{markdown_text(paragraph)}\n" for paragraph in lead)]
    for table in tables:
        lines += [f"## {markdown_text(table.title)}", "", *_markdown_rows(table), ""]
    return "\n".join([*lines, "## Notes", "", *(f"- {markdown_text(n)}" for n in notes), ""])


def latex(tables: list[TextTable], notes: list[str]) -> str:
    """Floats to \\input or to copy from, best in bold. Wide tables are split, then shrunk."""
    lines = [r"% Needs \usepackage{booktabs,graphicx}", ""]
    for number, table in enumerate(tables, 1):
        if number % 8 == 0:
            lines += [r"\clearpage", ""]  # LaTeX stops when too many floats wait for a page.
        widths = [2 + max(len(c.header), *(len(x.text) for x in c.cells)) for c in table.columns]
        for i, columns in enumerate(table.split(widths, _LATEX_PAGE_CHARACTERS)):
            caption = latex_text(table.title + (", continued" if i else ""))
            lines += [r"\begin{table}[htbp]", r"\centering\small", rf"\caption{{{caption}}}"]
            lines += [*_tabular(columns), r"\end{table}", ""]
    return "\n".join([*lines, *(rf"\noindent {latex_text(note)}\par" for note in notes), ""])


def markdown_table(table: TextTable) -> str:
    """One table, with its title as a caption below it."""
    return "\n".join([*_markdown_rows(table), "", markdown_text(table.title), ""])


def _markdown_rows(table: TextTable) -> list[str]:
    header, *body = _grid(table.columns, markdown_text, str, "**{}**")
    rule = ["--:" if column.numeric else ":--" for column in table.columns]
    return [f"| {' | '.join(row)} |" for row in (header, rule, *body)]


def latex_table(table: TextTable) -> str:
    """One float for a paper. A wide table spans both columns, and any is shrunk to fit."""
    widths = [
        2 + max(*map(len, _header_lines(c)), *(len(x.text) for x in c.cells)) for c in table.columns
    ]
    kind = "table" if sum(widths) <= _LATEX_COLUMN_CHARACTERS else "table*"
    lines = [r"% Needs \usepackage{booktabs,graphicx}", rf"\begin{{{kind}}}[t]"]
    lines += [
        rf"\caption{{{latex_text(table.title)}}}",
        r"\centering\small\setlength{\tabcolsep}{4pt}",
    ]
    return "\n".join([*lines, *_tabular(table.columns, for_paper=True), rf"\end{{{kind}}}", ""])


def _header_lines(column: Column) -> list[str]:
    """A heading in the two most even lines, which keep a table narrow."""
    words = column.header.split()
    splits = [[" ".join(words[:n]), " ".join(words[n:])] for n in range(1, len(words))]
    even = min(
        (lines for lines in splits if len(lines[1]) > 1),
        key=lambda x: max(map(len, x)),
        default=None,
    )
    return even or [column.header]


def html(tables: list[TextTable], notes: list[str]) -> str:
    """A fragment for a notebook, best in bold. Its classes keep MathJax from reading a $."""
    parts = ['<div class="tex2jax_ignore mathjax_ignore">']
    for table in tables:
        header, *body = _grid(table.columns, escape, escape, "<b>{}</b>")
        sides = ["right" if column.numeric else "left" for column in table.columns]
        parts += [f"<p><b>{escape(table.title)}</b></p>", "<table><thead>"]
        parts += [_html_row("th", header, sides), "</thead><tbody>"]
        parts += [*(_html_row("td", row, sides) for row in body), "</tbody></table>"]
    parts += ["<ul>", *(f"<li>{escape(note)}</li>" for note in notes), "</ul></div>"]
    return "\n".join(parts)


def _html_row(tag: str, texts: list[str], sides: list[str]) -> str:
    cells = (
        f'<{tag} style="text-align: {side}">{text}</{tag}>'
        for text, side in zip(texts, sides, strict=True)
    )
    return f"<tr>{''.join(cells)}</tr>"


def _tabular(columns: list[Column], *, for_paper: bool = False) -> list[str]:
    grid = _grid(columns, latex_text, _latex_number, r"\textbf{{{}}}")
    if for_paper:
        lines = [r"\\".join(map(latex_text, _header_lines(column))) for column in columns]
        grid[0] = [
            rf"\shortstack[{'r' if i else 'l'}]{{\strut {x}\strut}}" for i, x in enumerate(lines)
        ]
    header, *body = (" & ".join(row) + r" \\" for row in grid)
    alignment = "".join("r" if column.numeric else "l" for column in columns)
    return [
        r"\medskip\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{alignment}}}",
        *[r"\toprule", header, r"\midrule", *body, r"\bottomrule"],
        r"\end{tabular}}",
    ]


def _latex_number(text: str) -> str:
    """Marks after a number take no room, so that the digits of a column stay in line."""
    number = text.rstrip("†‡\N{SUPERSCRIPT PLUS SIGN}\N{SUPERSCRIPT MINUS}")
    marks = latex_text(text[len(number) :])
    return latex_text(number).replace("-", "$-$") + (rf"\rlap{{{marks}}}" if marks else "")


def markdown_text(text: str) -> str:
    # A colon before a slash and the dot of www. would start a link.
    return re.sub(r"[\\`*_\[\]<>|&~$#@]|:(?=/)|(?<=www)\.", r"\\\g<0>", one_line(text))


def latex_text(text: str) -> str:
    return re.sub("-(?=-)", "-{}", one_line(text).translate(_LATEX))


def one_line(text: str) -> str:
    """Line breaks and control characters become spaces."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def _grid(
    columns: list[Column], text: Callable[[str], str], number: Callable[[str], str], bold: str
) -> list[list[str]]:
    """The header and the rows, with text and numbers each escaped their own way."""
    escaped = []
    for column in columns:
        escaped_as = number if column.numeric else text
        cells = [
            (bold if cell.best else "{}").format(escaped_as(cell.text)) for cell in column.cells
        ]
        escaped.append([text(column.header), *cells])
    return [list(row) for row in zip(*escaped, strict=True)]
