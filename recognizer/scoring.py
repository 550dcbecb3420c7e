"""Word errors as HResults counts them. The reference always comes first."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass

from recognizer.errors import RecognizerError

SILENCE, PAUSE = "sil", "sp"
SUBSTITUTION_COST, GAP_COST = 10, 7
MAX_CELLS = 25_000_000  # 5000 words against 5000

Pair = tuple[str | None, str | None]


@dataclass(frozen=True)
class Counts:
    """Reference words and the errors made on them. Counts add up, also with `sum`."""

    words: int = 0
    substitutions: int = 0
    deletions: int = 0
    insertions: int = 0

    def __add__(self, other: Counts) -> Counts:
        return Counts(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    def __radd__(self, zero: int) -> Counts:
        return self if zero == 0 else NotImplemented

    @property
    def hits(self) -> int:
        return self.words - self.substitutions - self.deletions

    @property
    def errors(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    @property
    def correct_percent(self) -> float:
        """HResults' %Corr, which forgives insertions."""
        return self._percent(self.hits)

    @property
    def accuracy_percent(self) -> float:
        """HResults' Acc; below zero when insertions outnumber hits."""
        return self._percent(self.hits - self.insertions)

    def _percent(self, part: int) -> float:
        if not self.words:
            raise RecognizerError("the reference has no words")
        return 100 * part / self.words


def spoken(labels: Iterable[str]) -> tuple[str, ...]:
    """The labels without sil and sp."""
    if isinstance(labels, str):
        raise RecognizerError(f"expected a sequence of words, not the string {labels!r}")
    return tuple(label for label in labels if label not in (SILENCE, PAUSE))


def align(reference: Sequence[str], hypothesis: Sequence[str]) -> list[Pair]:
    """The cheapest pairing of the words, without sil and sp. None marks a gap.

    >>> align(["one", "two"], ["sil", "two"])
    [('one', None), ('two', 'two')]
    """
    said, heard = spoken(reference), spoken(hypothesis)
    if len(said) * len(heard) > MAX_CELLS:
        raise RecognizerError(f"{len(said)} words against {len(heard)} is too long; split it")
    match, delete, insert = range(3)  # the order in which HResults settles ties
    costs = [GAP_COST * j for j in range(len(heard) + 1)]
    moves = [bytearray([insert]) * len(costs)]
    for word in said:
        above, costs, row = costs, [costs[0] + GAP_COST], bytearray([delete])
        for j, guess in enumerate(heard):
            cost, move = min(
                (above[j] + SUBSTITUTION_COST * (word != guess), match),
                (above[j + 1] + GAP_COST, delete),
                (costs[j] + GAP_COST, insert),
            )
            costs.append(cost)
            row.append(move)
        moves.append(row)

    pairs: list[Pair] = []
    i, j = len(said), len(heard)
    while i or j:
        move = moves[i][j]
        i, j = i - (move != insert), j - (move != delete)
        pairs.append((None if move == insert else said[i], None if move == delete else heard[j]))
    return pairs[::-1]


def count(reference: Sequence[str], hypothesis: Sequence[str]) -> Counts:
    """Errors in one utterance. An empty hypothesis is all deletions."""
    pairs = align(reference, hypothesis)
    insertions = sum(said is None for said, _ in pairs)
    deletions = sum(heard is None for _, heard in pairs)
    wrong = sum(said != heard for said, heard in pairs)
    return Counts(len(pairs) - insertions, wrong - deletions - insertions, deletions, insertions)


def format_results(utterances: Sequence[Counts]) -> str:
    """HResults' SENT and WORD lines."""
    total = sum(utterances, Counts())
    word = (
        f"WORD: %Corr={total.correct_percent:.2f}, Acc={total.accuracy_percent:.2f} "
        f"[H={total.hits}, D={total.deletions}, S={total.substitutions}, "
        f"I={total.insertions}, N={total.words}]"
    )
    n, right = len(utterances), sum(not counts.errors for counts in utterances)
    return f"SENT: %Correct={100 * right / n:.2f} [H={right}, S={n - right}, N={n}]\n{word}"


def format_confusions(pairs: Iterable[Pair]) -> str:
    """A confusion matrix of aligned pairs: a row per word said, a column per word heard."""
    tally = Counter(pairs)
    words = [*sorted({word for pair in tally for word in pair if word is not None}), None]
    table = [["", *(word or "Del" for word in words)]]
    table += [[said or "Ins", *(str(tally[said, heard]) for heard in words)] for said in words]
    table[-1][-1] = ""
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join("  ".join(map(str.rjust, row, widths, strict=True)).rstrip() for row in table)
