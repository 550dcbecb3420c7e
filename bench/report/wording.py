"""The wording and the digits that tables, figures and notes share."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from bench.scoring import Score
from bench.store.run import distinct, settings_text

_MOST_LISTED = 5


def has_value(column: "pd.Series[Any]") -> "pd.Series[bool]":
    return column.notna() & (column != "")


def key_title(key: str) -> str:
    return "SNR (dB)" if key == "snr_db" else key.removeprefix("denoiser.")


def settings_names(lines: pd.DataFrame, keys: list[str]) -> list[str]:
    """For each line, its denoiser and its values of those of `keys` that it has."""
    codes, firsts = distinct(lines, ["denoiser", *keys])
    names = []
    for line in firsts.to_dict("records"):
        own = {key_title(k): line[k] for k in keys}
        names.append(f"{line['denoiser']} {settings_text(own)}".strip())
    return [names[code] for code in codes]


def decimals(score: Score) -> int:
    """Enough digits to show a difference that matters."""
    if score.unit == "%":
        return 1
    return 3 if score.highest <= 1 else 2


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}" + ("" if n == 1 else "s")


def listed(items: Iterable[str], separator: str = ", ") -> str:
    items = list(items)
    more = [f"and {len(items) - _MOST_LISTED} more"] if len(items) > _MOST_LISTED else []
    return separator.join(items[:_MOST_LISTED] + more)
