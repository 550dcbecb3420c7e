"""HTK's text model files (MMF): one stream, diagonal covariances, any sharing macros."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from recognizer.errors import RecognizerError
from recognizer.hmm import Array, Hmm, Models, State
from recognizer.kinds import BASES, kind_code, kind_name
from recognizer.text_files import QUOTED, FilePath, parse_file, quote, save, unquote

TOKEN = re.compile(rf"<[^<>\n]*>|~\w|{QUOTED}|[^\s<]+|<")
AFTER_OPTIONS = ("<BEGINHMM>", "<NUMSTATES>", "<STATE>", "<TRANSP>")
FLOOR = "varFloor1"
SUM_TOLERANCE = 0.01  # room for probabilities typed as 0.333


def read_mmf(*paths: FilePath) -> Models:
    """Models from one file, or from several as with HTK's `-H macros -H hmmdefs`.

    A model without a name, as in a prototype, is called after its file.
    """
    parser = _Parser()
    for path in paths[:-1]:
        parse_file(path, partial(parser.read, name=Path(path).name))
    return parse_file(paths[-1], lambda text: parser.read(text, Path(paths[-1]).name).models())


def write_mmf(path: FilePath, models: Models) -> None:
    """Save models for HTK or for `read_mmf`."""
    save(path, format_mmf(models).encode())


def parse_mmf(text: str) -> Models:
    """Models from the text of an MMF."""
    return _Parser().read(text).models()


def format_mmf(models: Models) -> str:
    """The text of an MMF, with HTK's seven significant digits."""
    dim = models.dim
    lines = ["~o", f"<STREAMINFO> 1 {dim}", f"<VECSIZE> {dim}<NULLD><{models.kind}><DIAGC>"]
    if models.variance_floor is not None:
        lines += [f"~v {quote(FLOOR)}", f"<VARIANCE> {dim}", _row(models.variance_floor)]
    uses = Counter(index for hmm in models.hmms.values() for index in hmm.states)
    macros = {}
    for index, state in enumerate(models.states):
        if state.name or uses[index] > 1:
            macros[index] = f"~s {quote(state.name or f'state{index}')}"
            lines += [macros[index], *_state_lines(state)]
    for name, hmm in models.hmms.items():
        lines += [f"~h {quote(name)}", "<BEGINHMM>", f"<NUMSTATES> {len(hmm.transitions)}"]
        for number, index in enumerate(hmm.states, 2):
            lines.append(f"<STATE> {number}")
            lines += [macros[index]] if index in macros else _state_lines(models.states[index])
        lines += [f"<TRANSP> {len(hmm.transitions)}", *map(_row, hmm.transitions), "<ENDHMM>"]
    return "\n".join(lines) + "\n"


def _row(values: Array) -> str:
    return "".join(f" {value:e}" for value in values.tolist())


def _state_lines(state: State) -> list[str]:
    n_gaussians, dim = state.means.shape
    lines = [f"<NUMMIXES> {n_gaussians}"] if n_gaussians > 1 else []
    for i, gconst in enumerate(state.gconsts):
        if n_gaussians > 1:
            lines.append(f"<MIXTURE> {i + 1} {state.weights[i]:e}")
        lines += [f"<MEAN> {dim}", _row(state.means[i])]
        lines += [f"<VARIANCE> {dim}", _row(state.variances[i]), f"<GCONST> {gconst:e}"]
    return lines


class _Parser:
    """Recursive descent over the HMM definition language of the HTK Book."""

    def __init__(self) -> None:
        self.tokens: list[str] = []
        self.position = 0
        self.macros: dict[str, dict[str, Any]] = {f"~{letter}": {} for letter in "hsmuvt"}
        self.states: list[State] = []
        self.kind, self.dim = "USER", 0

    def read(self, text: str, name: str = "proto") -> _Parser:
        if "\0" in text:
            raise RecognizerError("binary MMFs are not supported; save it with HHEd, without -B")
        self.tokens, self.position = TOKEN.findall(text), 0
        try:
            while self.peek():
                if self.peek() == "<BEGINHMM>" and name not in self.macros["~h"]:
                    self.macros["~h"][name] = self.hmm()
                else:
                    self.definition()
        except RecognizerError as error:
            starts = [match.start() for match in TOKEN.finditer(text)][: max(1, self.position)]
            line = text.count("\n", 0, starts[-1]) + 1
            raise RecognizerError(f"line {line}: {error}") from None
        return self

    def models(self) -> Models:
        if not self.macros["~h"]:
            raise RecognizerError("no model (~h) is defined")
        return Models(
            tuple(self.states), self.macros["~h"], self.kind, self.macros["~v"].get(FLOOR)
        )

    def peek(self) -> str:
        token = self.tokens[self.position] if self.position < len(self.tokens) else ""
        return token.upper() if token.startswith("<") else token

    def take(self, count: int = 1) -> list[str]:
        self.position += count
        if self.position > len(self.tokens):
            raise RecognizerError("the file ends in the middle of a definition")
        return self.tokens[self.position - count : self.position]

    def accept(self, token: str) -> bool:
        found = self.peek() == token
        self.position += found
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise RecognizerError(f"expected {token}; {self.take()[0]} is wrong or not supported")

    def numbers(self, count: int) -> Array:
        try:
            values = np.array(self.take(count), float)
        except ValueError as error:
            raise RecognizerError(f"expected {count} numbers; {error}") from None
        if not np.isfinite(values).all():
            raise RecognizerError("a number is NaN or infinite")
        return values

    def integer(self) -> int:
        (token,) = self.take()
        if not re.fullmatch(r"[1-9]\d{0,8}", token):
            raise RecognizerError(f"expected a count, not {token}")
        return int(token)

    def definition(self) -> None:
        (macro,) = self.take()
        if macro == "~o":
            return self.options()
        if macro not in self.macros:
            raise RecognizerError(f"expected one of ~o {' '.join(self.macros)}, not {macro[:40]}")
        name = unquote(self.take()[0])
        if name in self.macros[macro]:
            raise RecognizerError(f"{macro} {quote(name)} is defined twice")
        bodies = {"~h": self.hmm, "~s": self.state, "~m": self.gaussian}
        bodies |= {"~u": self.mean, "~v": self.variance, "~t": self.transitions}
        self.macros[macro][name] = bodies[macro]()
        if macro == "~s":
            self.states[-1] = replace(self.states[-1], name=name)
        return None

    def shared[T](self, macro: str, body: Callable[[], T]) -> T:
        """A reference to an earlier macro, or else the thing itself."""
        if not self.accept(macro):
            return body()
        name = unquote(self.take()[0])
        if name not in self.macros[macro]:
            raise RecognizerError(f"{macro} {quote(name)} is used before it is defined")
        value: T = self.macros[macro][name]
        return value

    def options(self) -> None:
        while self.peek().startswith("<") and self.peek() not in AFTER_OPTIONS:
            tag = self.take()[0].upper()
            if tag == "<STREAMINFO>" and self.integer() != 1:
                raise RecognizerError("several streams are not supported")
            if tag in ("<STREAMINFO>", "<VECSIZE>"):
                self.size()
            elif tag == "<HMMSETID>":
                self.take()
            elif tag[1:-1].split("_")[0] in BASES:
                self.kind = kind_name(kind_code(tag[1:-1]))
            elif tag not in ("<NULLD>", "<DIAGC>"):
                raise RecognizerError(f"{tag} is not supported")

    def size(self) -> int:
        size = self.integer()
        self.dim = self.dim or size
        if size != self.dim:
            raise RecognizerError(f"a vector of {size} values among vectors of {self.dim}")
        return size

    def hmm(self) -> Hmm:
        self.expect("<BEGINHMM>")
        self.options()
        self.expect("<NUMSTATES>")
        size, states = self.integer(), []
        self.options()
        for number in range(2, size):
            self.expect("<STATE>")
            self.expect(str(number))
            states.append(self.shared("~s", self.state))
        transitions = self.shared("~t", self.transitions)
        if len(transitions) != size or not states:
            raise RecognizerError("<NUMSTATES> must be at least 3 and equal to <TRANSP>'s size")
        self.expect("<ENDHMM>")
        return Hmm(tuple(states), transitions)

    def state(self) -> int:
        limit = self.integer() if self.accept("<NUMMIXES>") else 1
        if self.accept("<STREAM>") and self.integer() != 1:
            raise RecognizerError("several streams are not supported")
        if self.accept("<NUMMIXES>"):  # HTK writes it before <STREAM>, and people type either.
            limit = self.integer()
        parts = []
        # HTK leaves out the Gaussians whose weight fell to nothing.
        while self.accept("<MIXTURE>"):
            if self.integer() > limit:
                raise RecognizerError(f"more Gaussians than <NUMMIXES> {limit}")
            parts.append((self.numbers(1)[0], *self.shared("~m", self.gaussian)))
        parts = parts or [(1.0, *self.shared("~m", self.gaussian))]
        weights, means, variances = map(np.array, zip(*parts, strict=True))
        _check_probabilities(weights, "mixture weights")
        alive = weights > 0
        self.states.append(State(weights[alive], means[alive], variances[alive]))
        return len(self.states) - 1

    def gaussian(self) -> tuple[Array, Array]:
        mean, variance = self.shared("~u", self.mean), self.shared("~v", self.variance)
        if self.accept("<GCONST>"):
            self.numbers(1)  # follows from the variances
        return mean, variance

    def mean(self) -> Array:
        self.expect("<MEAN>")
        return self.numbers(self.size())

    def variance(self) -> Array:
        self.expect("<VARIANCE>")
        values = self.numbers(self.size())
        if values.min() <= 0:
            raise RecognizerError("a variance is not above zero")
        return values

    def transitions(self) -> Array:
        self.expect("<TRANSP>")
        size = self.integer()
        matrix = self.numbers(size * size).reshape(size, size)
        _check_probabilities(matrix[:-1], "transitions out of a state")
        if matrix[:, 0].any():
            raise RecognizerError("a transition leads into the entry state")
        matrix[-1] = 0  # never followed; prototypes often have a 1 here
        return matrix


def _check_probabilities(rows: Array, what: str) -> None:
    if (rows < 0).any() or (abs(rows.sum(axis=-1) - 1) > SUM_TOLERANCE).any():
        raise RecognizerError(f"the {what} are not probabilities that sum to 1")
