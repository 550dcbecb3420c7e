"""The counts of errors that scores of words are pooled from."""

import re
from collections.abc import Collection, Sequence
from dataclasses import fields

from rapidfuzz.distance.Levenshtein import distance

from recognizer.scoring import Counts, count

#: HResults weighs a substitution above a gap, and so can count more errors than the fewest edits.
_BY_HRESULTS = [field.name for field in fields(Counts) if field.name != "words"]
COLUMNS = ["words", *_BY_HRESULTS, "word_errors", "characters", "character_errors"]
#: Thai, Lao, Tibetan, Burmese, Khmer, kana and Han, which are written without spaces.
_UNSPACED = (
    "[\u0e00-\u109f\u1780-\u17ff\u3005-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]"
)


def counts(said: Sequence[str], heard: Sequence[str], columns: Collection[str]) -> dict[str, int]:
    """These of the `COLUMNS`."""
    found = {"words": len(said)}
    if not set(_BY_HRESULTS).isdisjoint(columns):
        found |= vars(count(said, heard))
    if "word_errors" in columns:
        found["word_errors"] = distance(said, heard)
    if "characters" in columns or "character_errors" in columns:
        found["characters"] = len(_characters(said))
        found["character_errors"] = distance(_characters(said), _characters(heard))
    return {column: found[column] for column in columns}


def _characters(words: Sequence[str]) -> str:
    """A space is a character, except where only a corpus's own word segmentation puts one."""
    return re.sub(f"(?<={_UNSPACED}) | (?={_UNSPACED})", "", " ".join(words))
