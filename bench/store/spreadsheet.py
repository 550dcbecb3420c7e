"""CSV in which floats are exact and no text is a formula to a spreadsheet."""

import re
from collections.abc import Sequence

import pandas as pd

# A leading apostrophe is guarded too, so that removing one always restores the text.
_FORMULA = re.compile(r"\s*[=+\-@]|['\t\r]")


def csv_text(table: pd.DataFrame, *, whole: Sequence[str] = ()) -> str:
    """The columns named in `whole` are written as 50, not 50.0, if all their numbers allow it."""
    table = table.copy()
    for name in text_columns(table):
        guarded = {text: guard(text) for text in table[name].dropna().unique()}
        table[name] = table[name].map(guarded)
    for name in table.select_dtypes(float).columns.intersection(list(whole)):
        numbers = table[name].dropna()
        if (numbers.eq(numbers.round()) & numbers.abs().lt(2**53)).all():
            table[name] = table[name].astype("Int64")
    return table.rename(columns=guard).to_csv(index=False, lineterminator="\r\n")


def guard(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text


def text_columns(table: pd.DataFrame) -> list[str]:
    return list(table.select_dtypes(exclude=["number", "bool"]).columns)
