"""The wording and the digits that tables, figures and notes share."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from bench.scoring import Score
from bench.store.run import distinct, settings_text

MOST_LISTED = 5
_UNITS = {"ms": "ms", "db": "dB", "s": "s"}
_KEY_TITLES = {
    "snr_db": "SNR (dB)",
    "window_ms": "Window length (ms)",
    "shift_ms": "Frame shift (ms)",
    "n_bases": "Number of bases",
    "alpha_h": "Sparsity \N{GREEK SMALL LETTER ALPHA}\N{LATIN SUBSCRIPT SMALL LETTER H}",
    "omega": "Exponent \N{GREEK SMALL LETTER OMEGA}",
    "beta_speech": "Speech prior weight \N{GREEK SMALL LETTER BETA}",
    "beta_noise": "Noise prior weight \N{GREEK SMALL LETTER BETA}",
    "mix_back": "Share of the input mixed back",
}
_DISPLAY_NAMES = {
    "noisy": "Noisy",
    "ss": "SS",
    "ond": "OND",
    "vadnd": "VADND",
    "wiener": "Wiener",
    "logmmse": "Log-MMSE",
    "gamma_mmse": "Gamma MMSE",
    "static_exemplar": "Static exemplar",
    "dynamic_exemplar": "Dynamic exemplar",
    "sparse_exemplar": "Sparse exemplar",
    "hybrid_mel": "Hybrid Mel",
    "dynamic_plca": "Dynamic PLCA",
    "flat_prior": "Flat prior",
    "oracle_mask": "Oracle mask",
    "rnnoise": "RNNoise",
}


def has_value(column: pd.Series[Any]) -> pd.Series[bool]:
    return column.notna() & (column != "")


def key_name(key: str) -> str:
    """As it is typed after the dot, and as it stands in a system's name."""
    return key.removeprefix("denoiser.")


def key_title(key: str) -> str:
    """The title of an axis, in the papers' words and symbols."""
    name = key_name(key).removeprefix("options.")
    if name in _KEY_TITLES:
        return _KEY_TITLES[name]
    words = re.sub("[._]", " ", re.sub(r"_(ms|db|s)$", lambda unit: f" ({_UNITS[unit[1]]})", name))
    return words[:1].upper() + words[1:]


def display_name(system: str) -> str:
    """A system as a paper names it: "VADND (window_ms=40)" for "vadnd window_ms=40"."""
    name, settings = re.split(r"(?= [\w.]+=|$)", system, maxsplit=1)
    name = _DISPLAY_NAMES.get(name, name)
    return f"{name} ({settings.strip().replace('options.', '')})" if settings else name


def told_apart(names: Sequence[str], most: int) -> list[str]:
    """The names in at most so many characters each, keeping what tells them apart.

    Of ckpt/small/100.pt and ckpt/large/100.pt, that is "small" and "large".
    """
    if max(map(len, names), default=0) <= most:
        return list(names)
    parts = [re.split(r"([/_= ]|\.(?!\d))", name) for name in names]
    shared = set.intersection(*(set(each[::2]) for each in parts)) if len(names) > 1 else set()
    short = []
    for name, each in zip(names, parts, strict=True):
        own = [place for place in range(0, len(each), 2) if each[place] not in shared]
        core = "".join(each[own[0] : own[-1] + 1]) if own else name
        short.append(
            core if len(core) <= most else f"{core[: most // 2]}…{core[-((most - 1) // 2) :]}"
        )
    if len(set(short)) < len(set(names)):
        return [f"{number}: {name[-(most - 4) :]}" for number, name in enumerate(short, 1)]
    return short


def settings_names(lines: pd.DataFrame, keys: list[str]) -> list[str]:
    """For each line, its denoiser and its values of those of `keys` that it has."""
    codes, firsts = distinct(lines, ["denoiser", *keys])
    names = []
    for line in firsts.to_dict("records"):
        own = {key_name(k): line[k] for k in keys}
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
    more = [f"and {len(items) - MOST_LISTED} more"] if len(items) > MOST_LISTED else []
    return separator.join(items[:MOST_LISTED] + more)


def shared_words(systems: Iterable[str]) -> str:
    """What the names of a denoiser's settings have in common, which is the denoiser's name."""
    first, *others = (system.split(" ") for system in systems)
    return " ".join(word for word in first if all(word in name for name in others))
