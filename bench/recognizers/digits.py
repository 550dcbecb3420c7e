"""The spelling of digit strings, in which every number that is heard becomes its digits."""

import re
import unicodedata

DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
TEENS = ("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen")
TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
NAMES = dict(enumerate((*DIGITS, "ten", "eleven", "twelve", *TEENS))) | {
    10 * count: name for count, name in enumerate(TENS, 2)
}
SCALES = {"billion": 10**9, "million": 10**6, "thousand": 1000, "hundred": 100}
VALUES = {name: value for value, name in NAMES.items()}
#: Where only digits are said, these can only be digits. "0" does not tell oh from zero.
HOMOPHONES = {"oh": 0, "o": 0, "owe": 0, "won": 1, "to": 2, "too": 2, "for": 4, "fore": 4, "ate": 8}
REPEATS = {"double": 2, "triple": 3}
#: In noise a model can repeat itself without end, and one row would swamp the short strings.
MOST_REPEATS = 8
#: Tags such as [noise] and <s>, and fillers.
_NOT_WORDS = r"<[^>]*>|\[[^]]*\]|\b(uh|um|hmm|mm)\b"


def is_digit_string(transcript: str) -> bool:
    """Amounts, times and fractions, such as $5, 10:30 and 3.5, are not."""
    said = _tokens(transcript)
    is_quantity = re.search(r"[$¢€£%]|\d[.:/]\d", transcript)
    are_digits = all(word.isdecimal() or word in (*DIGITS, "oh", "o") for word in said)
    return bool(said) and are_digits and not is_quantity


def as_digits(text: str) -> list[str]:
    """Numbers in any form as their digits. Other words stay, and count as errors."""
    without_loops = re.sub(rf"(.+?)\1{{{MOST_REPEATS},}}", r"\1" * MOST_REPEATS, text)
    written = " ".join(map(str, _numbers(_tokens(without_loops))))
    return re.sub(r"\d", lambda digit: f" {DIGITS[int(digit[0])]} ", written).split()


def _tokens(text: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", re.sub(_NOT_WORDS, " ", text.casefold()))
    text = "".join(letter for letter in letters if not unicodedata.combining(letter))
    # "One hundred and five" and "one hundred five" are both written 105.
    text = re.sub(rf"\b({'|'.join(SCALES)}) and (?=({'|'.join(VALUES)})\b)", r"\1 ", text)
    return re.findall(r"\d+|[^\W\d_]+(?:'[^\W\d_]+)*|[%&]", text)


def _numbers(tokens: list[str]) -> list[int | str]:
    """The tokens, with each number that is spelled out as its value."""
    items: list[int | str] = []
    room = 0  # a value under this continues the last number, as "two" does after "forty"
    for token in tokens:
        value, last = (VALUES | HOMOPHONES).get(token), items[-1] if items else None
        if token in SCALES and isinstance(last, int):
            room = SCALES[token]
            items[-1] = last + last % room * (room - 1)
        elif value is None:
            items.append(token)
            room = 0
        else:
            if isinstance(last, int) and 0 < value < room:
                items[-1] = last + value
            elif isinstance(last, str) and last in REPEATS:
                items[-1] = str(value) * REPEATS[last]
            else:
                items.append(value)
            room = 10 if value >= 20 else 0
    return items
