"""A manifest in NeMo's form: a line of JSON for each utterance."""

import json
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from bench.audio import Clip
from bench.corpus.manifest import MAX_UTTERANCES, Corpus, Manifest, Utterance, is_safe
from bench.corpus.segments import ListedFiles, as_manifest, seconds
from bench.corpus.text import read_text, words_of
from bench.errors import BenchError, refuse

#: Each field, and the keys that stand for it. The first that a line has counts.
_KEYS = {
    "audio_filepath": ("audio_filepath", "audio_file", "audio_filename", "audio_path"),
    "text": ("text", "transcript", "transcription", "sentence"),
    "speaker": ("speaker", "speaker_id", "spk"),
    "id": ("id", "utt_id", "utterance_id"),
    "snr": ("snr_db", "snr"),
    "offset": ("offset",),
    "duration": ("duration",),
}
#: Durations are often rounded. One that ends this near the file's end means the whole file.
_ROUNDING_S = 0.05


@dataclass(frozen=True)
class Jsonl(Corpus):
    """Every line tests. With `add_noise`, the recordings are taken for clean speech."""

    path: Path
    add_noise: bool = False

    def load(self) -> Manifest:
        files = ListedFiles([self.path.parent, Path.cwd()])
        utterances, snrs, problems = [], [], []
        for place, line in self._lines():
            try:
                fields = _fields(line)
                snrs.append(_snr_db(fields.get("snr")))
                utterances.append((place, _utterance(fields, files)))
            except BenchError as error:
                problems.append(f"{self.path}, {place}: {error}")
        refuse(problems or ([] if utterances else [f"{self.path} lists nothing"]))
        refuse([f"{self.path}, {problem}" for problem in _repeats(utterances)])
        named = _with_distinct_names([utterance for _, utterance in utterances])
        manifest = as_manifest(named, are_clean=self.add_noise)
        pairs = zip(manifest.mixtures, snrs, strict=False)
        return replace(manifest, mixtures=tuple(replace(m, snr_db=snr) for m, snr in pairs))

    def _lines(self) -> list[tuple[str, Any]]:
        """Each line's place and content. A file that is one JSON list gives its entries."""
        text = read_text(self.path)
        if text.count("\n") > 10 * MAX_UTTERANCES:
            raise BenchError(f"{self.path} is over the limit of {MAX_UTTERANCES:,} utterances")
        if text.lstrip().startswith("["):
            return [(f"entry {n}", each) for n, each in enumerate(_parsed(text, self.path), 1)]
        lines = enumerate((line.strip("\ufeff \t\r,") for line in text.split("\n")), 1)
        return [
            (f"line {n}", line) for n, line in lines if line and not line.startswith(("#", "//"))
        ]


def _parsed(text: str, what: object) -> Any:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", type(error).__name__)
        raise BenchError(f"{what} is not JSON: {reason}") from error


def _fields(line: Any) -> dict[str, Any]:
    content = _parsed(line, "this line") if isinstance(line, str) else line
    if not isinstance(content, dict):
        raise BenchError('expected an object, such as {"audio_filepath": "a.wav", "text": "yes"}')
    given = {k.strip().lower(): value for k, value in content.items() if value not in (None, "")}
    return {name: given[k] for name, keys in _KEYS.items() for k in reversed(keys) if k in given}


def _snr_db(value: Any) -> float | None:
    if value is not None and (type(value) not in (int, float) or not abs(value) <= 100):
        raise BenchError(f"the SNR is {value!r}, not a number from -100 to 100")
    return None if value is None else value + 0.0


def _utterance(fields: dict[str, Any], files: ListedFiles) -> Utterance:
    written, text = fields.get("audio_filepath"), fields.get("text", "")
    if not isinstance(written, str):
        raise BenchError("there is no `audio_filepath` that names one file")
    if type(text) not in (str, int):
        raise BenchError(f"`text` is {text!r}, not text")
    whole = Clip(files.find(written))
    start_s = seconds(fields.get("offset", 0), "`offset`")
    # As in NeMo, a duration of 0 means all that follows.
    duration_s = seconds(fields.get("duration", 0), "`duration`")
    end_s = start_s + duration_s
    to_the_end = abs(end_s - files.length_s(whole.path, end_s - _ROUNDING_S)) <= _ROUNDING_S
    clip = files.segment(whole, start_s, end_s if duration_s and not to_the_end else None)
    name = str(fields.get("id", whole.path.stem + (f"_{start_s:g}s" if start_s else "")))
    if not is_safe(name):
        raise BenchError(f"'{name}' cannot serve as a relative file name")
    return Utterance(name, str(fields.get("speaker", "")), "test", clip, words_of(str(text)))


def _repeats(utterances: list[tuple[str, Utterance]]) -> list[str]:
    """The same audio twice would count twice."""
    firsts: dict[object, str] = {}
    return [
        f"{place}: this audio is also in {first}"
        for place, each in utterances
        if (first := firsts.setdefault(each.audio, place)) != place
    ]


def _with_distinct_names(utterances: list[Utterance]) -> list[Utterance]:
    """Files of one name in several folders are told apart by their place in the manifest."""
    counts = Counter(each.name for each in utterances)
    return [
        replace(each, name=f"{each.name}_{number}") if counts[each.name] > 1 else each
        for number, each in enumerate(utterances, 1)
    ]
