"""The spellings in which a transcript and a recognizer's text are compared."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Literal

from bench.recognizers import digits

Normaliser = Literal["auto", "english", "basic", "none"]


def normalise(
    words: Sequence[str], transcript: Sequence[str], language: str = "en"
) -> tuple[str, ...]:
    """The words in the spelling that suits the transcript and its language."""
    text = " ".join(words).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    if not is_english(language) or _is_other_script(" ".join(transcript)):
        return basic(text)
    if digits.is_digit_string(" ".join(transcript)):
        return tuple(digits.as_digits(text))
    return english(text)


def _is_other_script(text: str) -> bool:
    """Whoever forgets to name the language must not lose Hindi's vowels to the English rules."""
    letters = [unicodedata.name(letter, "") for letter in text if letter.isalpha()]
    return sum(name.startswith("LATIN") for name in letters) < len(letters) / 2


def is_english(language: str) -> bool:
    return primary_language(language) in ("en", "eng", "english")


def primary_language(language: str) -> str:
    """Such as "pt" for pt-BR."""
    return re.split("[-_]", language.strip().lower())[0]


@lru_cache(maxsize=4096)
def english(text: str) -> tuple[str, ...]:
    """Whisper's normaliser, after two mends: it knows no curly apostrophe, and no time of day."""
    text = text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    # It writes "ten thirty" as 1030, but 10:30 as "10 30", and "ten o'clock" as "100 clock".
    text = re.sub(r"(?<=\d):00\b|\bo'? ?clock\b", "", text, flags=re.IGNORECASE)
    text = re.sub(r"\b(\d\d?):([0-5]\d)\b", lambda time: f"{int(time[1])}{time[2]}", text)
    return tuple(_whispers_english()(text).split())


def basic(text: str) -> tuple[str, ...]:
    """Lower case, without symbols or anything in brackets. Accents and vowel signs stay."""
    from whisper_normalizer.basic import BasicTextNormalizer

    return tuple(BasicTextNormalizer(preserve_marks=True)(text).split())


@cache
def _whispers_english() -> Callable[[str], str]:
    from whisper_normalizer.english import EnglishTextNormalizer

    normaliser: Callable[[str], str] = EnglishTextNormalizer()
    return normaliser


BY_NAME: dict[str, Callable[[str], Sequence[str]]] = {
    "english": english,
    "basic": basic,
    "none": str.split,
}
