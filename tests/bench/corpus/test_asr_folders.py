"""Kaldi's data folders and NeMo's manifests."""

import json
from pathlib import Path

import numpy as np
import pytest
import soundfile

from bench.corpus.jsonl import Jsonl
from bench.corpus.kaldi import Kaldi
from bench.corpus.table import Table
from bench.errors import BenchError

RATE = 16000
STEREO = np.random.default_rng(0).integers(-9999, 9999, (2 * RATE, 2)) / 32768
PLAIN = {
    "wav.scp": "call audio/a b.wav\nunused gone.wav\n",
    "segments": "007 call 0.5 1.25\n08 call 1.25 -1\n",
    "text": "007 It's $5.\n08\n",
    "utt2spk": "007 ann\n08 bob\n",
}
LINES = [
    {"audio_filepath": "audio/a b.wav", "text": "It's $5.", "offset": 0.5, "duration": 0.75},
    {"audio_filepath": "audio/a b.wav", "text": "", "offset": 1.25, "duration": 0.74},
]


@pytest.fixture(autouse=True)
def recipe(tmp_path):
    for folder in "audio", "data/test":
        (tmp_path / folder).mkdir(parents=True)
    soundfile.write(tmp_path / "audio/a b.wav", STEREO, RATE)


@pytest.fixture
def kaldi(tmp_path):
    def load(files, change=str):
        for name, text in files.items():
            (tmp_path / "data/test" / name).write_bytes(change(text).encode())
        return Kaldi(tmp_path / "data/test").load()

    return load


@pytest.fixture
def jsonl(tmp_path):
    def load(lines, change=str):
        text = "".join(f"{json.dumps(line)}\n" for line in lines)
        (tmp_path / "list.json").write_bytes(change(text).encode())
        return Jsonl(tmp_path / "list.json").load()

    return load


def test_segments_are_those_samples_of_the_first_channel(kaldi):
    first, second = kaldi(PLAIN).mixtures
    assert (first.reference, first.utterance.name, first.utterance.speaker) == (None, "007", "ann")
    assert (first.utterance.words, second.utterance.words) == (("It's", "$5."), None)
    assert np.array_equal(first.audio.read(RATE), STEREO[8000:20000, 0])
    assert np.array_equal(second.audio.read(RATE), STEREO[20000:, 0])


def test_offsets_are_those_samples_and_a_rounded_duration_cuts_nothing(jsonl):
    first, second = jsonl(LINES).mixtures
    assert (first.utterance.words, second.utterance.words) == (("It's", "$5."), None)
    assert np.array_equal(first.audio.read(RATE), STEREO[8000:20000].mean(axis=1))
    assert np.array_equal(second.audio.read(RATE), STEREO[20000:].mean(axis=1))


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "# made on Monday\n\n" + text.replace("\n", " \n\n").rstrip(),
        lambda text: text.replace("007 ", " 007\t").replace('"text"', '"Text"'),
        lambda text: text.replace("call 0.5", "call 0,5").replace("0.75", '"0.75"'),
        lambda text: text.replace("}\n{", "},\n{").join("[]") if "{" in text else text + text,
    ],
)
def test_lists_as_people_save_them(kaldi, jsonl, change):
    assert kaldi(PLAIN, change) == kaldi(PLAIN)
    assert jsonl(LINES, change) == jsonl(LINES)


@pytest.mark.parametrize(
    ("pipe", "channels"),
    [
        ("flac -c -d -s FILE |", [0]),
        ("/tools/sph2pipe -f wav -p -c 2 FILE|", [1]),
        ("sox FILE -r 16000 -b 16 -c 1 -t wav - |", [0, 1]),
        ("sph2pipe -f wav -c 2 FILE | sox -t wav - -r 16k -c 1 -t wav - |", [1]),
        ("sox -t wav FILE -t wav - remix 2 |", [1]),
        ("ffmpeg -i FILE -f wav -ar 16000 -ab 16 -ac 1 - |", [0, 1]),
    ],
)
def test_a_pipe_that_only_decodes_stands_for_its_file(kaldi, pipe, channels):
    [mixture] = kaldi({"wav.scp": "a " + pipe.replace("FILE", "'audio/a b.wav'")}).mixtures
    assert np.array_equal(mixture.audio.read(RATE), STEREO[:, channels].mean(axis=1))


def test_a_pipe_that_lowers_the_rate_sets_the_recordings_rate(kaldi):
    [mixture] = kaldi({"wav.scp": "a sox 'audio/a b.wav' -r 8k -t wav - |"}).mixtures
    assert mixture.audio.sample_rate == 8000
    assert len(mixture.audio.read(8000)) == len(STEREO) * 8000 // RATE


@pytest.mark.parametrize(
    "pipe",
    [
        "sox FILE -t wav - speed 0.9 |",
        "sox -v 0.5 FILE -t wav - |",
        "sox -r 17000 FILE -t wav - |",
        "sph2pipe -f wav -t 0:1 FILE |",
        "ffmpeg -ss 1 -i FILE -f wav - |",
        "cat FILE | wav-reverberate - - |",
        "touch ran; cat FILE |",
        "cat $(touch ran) |",
    ],
)
def test_any_other_pipe_is_refused_by_line_and_never_run(kaldi, pipe, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(BenchError, match=r"wav\.scp, line 2: .* never run"):
        kaldi({"wav.scp": "\na " + pipe.replace("FILE", "'audio/a b.wav'")})
    assert not Path("ran").exists()


def test_all_bad_lines_are_named_together(kaldi, jsonl):
    segments = "a call 1 2.4\nb call 1 2.6\nc call 2 2.1\nd unused 0 1\ne other 0 1\nf call 1 x"
    with pytest.raises(BenchError, match="5 problems") as error:
        kaldi(PLAIN | {"segments": segments})
    for cause in (
        "wav.scp, line 2: there is no file gone.wav",
        "segments, line 2: the segment ends at 2.6 s, past the end",
        "segments, line 3: the segment starts at 2 s, past the end",
        "segments, line 5: wav.scp has no recording other",
        "segments, line 6: the end is 'x'",
    ):
        assert cause in str(error.value)
    with pytest.raises(BenchError, match=r"(?s)line 1: .*past the end.*line 2: there is no `audio"):
        jsonl([LINES[0] | {"duration": 750}, {"wav": "a.wav"}])
    with pytest.raises(BenchError, match="line 2: this audio is also in line 1"):
        jsonl([LINES[0], LINES[0]])


def test_a_table_needs_no_clean_column_but_cannot_train_without(tmp_path):
    path = tmp_path / "list.csv"
    path.write_text("noisy,text,snr\naudio/a b.wav,yes,5\n")
    [mixture] = Table(path).load().mixtures
    assert (mixture.reference, mixture.snr_db, mixture.utterance.words) == (None, 5, ("yes",))
    path.write_text("clean,noisy,split\n,audio/a b.wav,train\n")
    with pytest.raises(BenchError, match="a row to train on needs a clean file"):
        Table(path).load()
