"""A Kaldi data folder: wav.scp and, where they are there, text, utt2spk and segments."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from bench.audio import Clip, resample
from bench.corpus.kaldi_pipes import source_of
from bench.corpus.manifest import Corpus, Manifest, Utterance
from bench.corpus.segments import ListedFiles, as_manifest, seconds
from bench.corpus.text import Entry, read_entries, words_of
from bench.errors import BenchError, refuse
from denoisers.base import Audio


@dataclass(frozen=True)
class Kaldi(Corpus):
    """Every utterance tests. With `add_noise`, the recordings are taken for clean speech."""

    root: Path
    add_noise: bool = False

    def load(self) -> Manifest:
        if not self._file("wav.scp"):
            raise BenchError(f"{self.root} is not a Kaldi data folder: it holds no wav.scp")
        clips = self._clips()
        if not clips:
            raise BenchError(f"{self._file('segments') or self._file('wav.scp')} lists nothing")
        texts, speakers = self._entries("text"), self._entries("utt2spk")
        if texts and texts.keys().isdisjoint(clips):
            raise BenchError(
                f"{self._file('text')} names none of the utterances, such as {next(iter(clips))}"
            )
        refuse(
            [
                f"{self._file('utt2spk')} gives no speaker for {name}"
                for name in clips
                if speakers and not (name in speakers and speakers[name].rest)
            ]
        )
        utterances = [
            Utterance(
                name,
                speakers[name].rest if speakers else "",
                "test",
                clip,
                words_of(texts[name].rest) if name in texts else None,
            )
            for name, clip in clips.items()
        ]
        notes = []
        if unheard := [name for name in texts if name not in clips]:
            notes.append(
                f"{len(unheard):,} of the transcripts have no audio, and are in no score, "
                f"such as {unheard[0]}."
            )
        return as_manifest(utterances, are_clean=self.add_noise, notes=notes)

    def _file(self, name: str) -> Path | None:
        """Editors add .txt to a name that has no suffix."""
        paths = sorted(self.root.glob("*"), key=lambda path: path.name != name)
        return next((p for p in paths if p.name.lower() in (name, f"{name}.txt")), None)

    def _entries(self, name: str) -> dict[str, Entry]:
        return read_entries(path) if (path := self._file(name)) else {}

    def _clips(self) -> dict[str, Clip]:
        """Each utterance's audio. A recording that no segment uses need not exist."""
        # Recipes write paths from their own folder, which is two above data/test.
        files = ListedFiles([self.root, Path.cwd(), *self.root.resolve().parents[:2]])
        listed, segments = self._entries("wav.scp"), self._entries("segments")
        problems: list[str] = []
        if not self._file("segments"):
            clips = _read(
                listed, lambda rest: files.segment(_whole(rest, files), 0, None), problems
            )
        else:
            used = {name for entry in segments.values() for name in entry.rest.split()[:1]}
            needed = {name: entry for name, entry in listed.items() if name in used}
            recordings = dict.fromkeys(listed) | _read(needed, lambda r: _whole(r, files), problems)
            clips = _read(segments, lambda rest: _segment(rest, recordings, files), problems)
        refuse(problems)
        return clips


def _read[Value](
    entries: dict[str, Entry], parse: Callable[[str], Value | None], problems: list[str]
) -> dict[str, Value]:
    found = {}
    for name, entry in entries.items():
        try:
            if (value := parse(entry.rest)) is not None:
                found[name] = value
        except BenchError as error:
            problems.append(f"{entry.place}: {error}")
    return found


@dataclass(frozen=True, kw_only=True)
class _Resampled(Clip):
    """A file whose pipe lowers its rate. Nothing may hear the band that the pipe takes out."""

    rate: int

    def decode(self) -> tuple[Audio, int]:
        return resample(*super().decode(), self.rate), self.rate


def _whole(rest: str, files: ListedFiles) -> Clip:
    """The recording in a line of wav.scp."""
    if not rest:
        raise BenchError("a line needs a recording's name, and then its file")
    source = source_of(rest)
    path = files.find(source.file)
    header = files.header(path)
    if source.sample_rate and source.sample_rate < header.sample_rate:
        return _Resampled(path, channel=source.channel, rate=source.sample_rate)
    return Clip(path, channel=source.channel)


def _segment(rest: str, recordings: dict[str, Clip | None], files: ListedFiles) -> Clip | None:
    """The stretch in a line of segments. It is None if its recording has a problem of its own."""
    name, *times = rest.split() or [""]
    if len(times) not in (2, 3) or not "".join(times[2:] or "0").isdecimal():
        raise BenchError("a line needs an utterance, its recording, a start and an end in seconds")
    if name not in recordings:
        raise BenchError(f"wav.scp has no recording {name}")
    if (recording := recordings[name]) is None:
        return None
    if times[2:]:
        recording = replace(recording, channel=int(times[2]))
    start_s, end_s = seconds(times[0], "the start"), seconds(times[1], "the end")
    return files.segment(recording, start_s, None if end_s == -1 else end_s)
