"""The counts of errors that scores of words are pooled from."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, fields

from recognizer.scoring import Counts, count

#: HResults weighs a substitution above a gap, and so can count more errors than the fewest edits.
_BY_HRESULTS = [field.name for field in fields(Counts) if field.name != "words"]
COLUMNS = ["words", *_BY_HRESULTS, "word_errors", "characters", "character_errors"]


def counts(said: Sequence[str], heard: Sequence[str], columns: Collection[str]) -> dict[str, int]:
    """These of the `COLUMNS`. A space between two words is a character."""
    from rapidfuzz.distance.Levenshtein import distance

    found = {"words": len(said), "characters": len(" ".join(said))}
    if not set(_BY_HRESULTS).isdisjoint(columns):
        found |= asdict(count(said, heard))
    if "word_errors" in columns:
        found["word_errors"] = distance(said, heard)
    if "character_errors" in columns:
        found["character_errors"] = distance(" ".join(said), " ".join(heard))
    return {column: found[column] for column in columns}
