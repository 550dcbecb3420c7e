"""Folders and manifests as people have them."""

import numpy as np
import pytest
import soundfile

from bench.audio import Clip
from bench.corpus import table_rows, text
from bench.corpus.folder import Folder
from bench.corpus.manifest import Manifest, Utterance
from bench.corpus.pairs import Pairs
from bench.corpus.table import Table
from bench.errors import BenchError

PLAIN = """id,clean,speaker,split,transcript,noisy,noise,snr
007,speech/é 1.wav,01,test,one two,mixed/a.wav,car,-2.5
007,speech/é 1.wav,01,test,one two,mixed/b.wav,car,5
08,speech/2.wav,1,train,three,,,
"""
HEADER, BODY = PLAIN.split("\n", 1)
FORMS = {
    "semicolons and decimal commas": PLAIN.replace(",", ";").replace("2.5", "2,5"),
    "tabs": PLAIN.replace(",", "\t"),
    "BOM and CRLF": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "headings": "ID,Clean file,Speaker_ID,SPLIT,Text,noisy_path,Noise type,SNR (dB)\n" + BODY,
    "blank rows": PLAIN.replace("\n", "\n\n,,,\n"),
    "title": "Clean, and noisy speech\n\n" + PLAIN,
    "Windows separators": PLAIN.replace("/", "\\"),
    "spaces and quotes": PLAIN.replace(",", ", ").replace("one two", '" one  two"'),
    "decomposed accents": PLAIN.replace("é", "e\u0301"),
    "units": PLAIN.replace("-2.5", "\u22122.50 dB"),
}


@pytest.fixture
def load(tmp_path, tone):
    for name in ("speech/é 1", "speech/2", "mixed/a", "mixed/b"):
        tone(tmp_path / f"{name}.wav")

    def read(content, encoding="utf-8"):
        (tmp_path / "list.csv").write_bytes(content.encode(encoding))
        return Table(tmp_path / "list.csv").load()

    return read


def test_a_manifest_is_read_as_written(load):
    manifest = load(PLAIN)
    assert [(u.name, u.speaker, u.split, u.words) for u in manifest.utterances] == [
        ("007", "01", "test", ("one", "two")),
        ("08", "1", "train", ("three",)),
    ]
    assert [(m.name, m.audio.noisy.path.name) for m in manifest.mixtures] == [
        ("car_-2.5dB/007", "a.wav"),
        ("car_5dB/007", "b.wav"),
    ]


@pytest.mark.parametrize("form", FORMS)
def test_a_manifest_as_people_save_it(load, form):
    assert load(FORMS[form]) == load(PLAIN)


def test_names_from_paths_stay_relative(load, tmp_path):
    manifest = load(f"clean\n{tmp_path}/speech/2.wav\n../{tmp_path.name}/mixed/a.wav\n")
    assert [u.name for u in manifest.utterances] == ["speech/2", f"{tmp_path.name}/mixed/a"]


def test_every_bad_row_is_named_at_once(load):
    rows = {
        "a,gone.wav,s,train,,,,": "there is no file",
        "b,speech/2.wav,1,test,three,mixed/a.wav,,": "row 4 gives this file another",
        "../c,mixed/a.wav,s,train,,,,": "cannot serve as a relative file name",
        "d,mixed/b.wav,s,tset,,,,": "the split is 'tset'",
        "007,speech/é 1.wav,01,test,one two,mixed/a.wav,car,loud": "the SNR is 'loud'",
        "007,speech/é 1.wav,01,test,one two,mixed/a.wav,car,5.0": "already in row 3",
        "007,speech/é 1.wav,01,test,one two,mixed/a.wav,car,2,5": "more cells than headings",
        "007,speech/é 1.wav,01,test,one two,,,": "no noisy file",
        'e,"unclosed': "check its quotes",
    }
    with pytest.raises(BenchError) as caught:
        load(PLAIN + "\n".join(rows))
    lines = str(caught.value).splitlines()
    for number, cause in enumerate(rows.values(), 5):
        assert any(f"list.csv, row {number}: " in line and cause in line for line in lines), cause


@pytest.mark.parametrize(
    ("content", "encoding", "cause"),
    [
        (BODY, "utf-8", "needs a header row"),
        (HEADER, "utf-8", "no rows"),
        (PLAIN.replace("split", "spilt"), "utf-8", "`spilt` meant to be `split`"),
        (PLAIN.replace("id,", "path,"), "utf-8", "several columns mean `clean`"),
        (PLAIN, "cp1252", "line 2: not UTF-8"),
        (PLAIN, "utf-16", "not UTF-8"),
    ],
)
def test_an_unreadable_manifest_says_why(load, content, encoding, cause):
    with pytest.raises(BenchError, match=cause):
        load(content, encoding)


@pytest.mark.parametrize(
    ("module", "limit"), [(table_rows, "MAX_UTTERANCES"), (text, "MAX_TEXT_MB")]
)
def test_a_manifest_beyond_a_limit_is_refused(load, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 0)
    with pytest.raises(BenchError, match="over the limit"):
        load(PLAIN)


@pytest.mark.parametrize("name", ["/a", "../a", "a/../../b", "a\\..\\b", "C:a", "", "a//b"])
def test_no_corpus_can_have_an_unsafe_name(name, tmp_path):
    with pytest.raises(BenchError, match="relative file name"):
        Manifest((Utterance(name, "s", "test", Clip(tmp_path)),))


def test_a_folder_of_mixed_formats_gives_the_same_audio(tmp_path, tone):
    folder = tmp_path / "Zoë [2], take (1)"
    samples = tone(folder / "a.wav")
    for name, subtype in {"b.WAV": "PCM_U8", "c.Flac": "PCM_24", "d.wav": "FLOAT"}.items():
        tone(folder / name, subtype=subtype)
    tone(folder / "e.sph", format="NIST")
    soundfile.write(folder / "f.wav", np.c_[samples, samples], 8000)
    for junk in (".DS_Store", "._a.wav", "._a.txt"):
        (folder / junk).write_bytes(b"\0\5\26\7")
    (folder / "a.txt").write_bytes("\ufeffOne, two.\r\n".encode())
    utterances = Folder(tmp_path).load().utterances
    assert [u.words for u in utterances] == [("One,", "two."), *[None] * 5]
    assert utterances[0].in_plain_words().words == ("one", "two")
    assert {(u.speaker, u.audio.digest) for u in utterances} == {
        (folder.name, Clip(folder / "a.wav").digest)
    }


@pytest.mark.parametrize(
    ("noisy", "names"),
    [
        (["ann/X.flac"], ["noisy/ann/x"]),
        (["ann/x_take3.wav"], ["noisy/ann/x"]),
        (["Car_-5dB/ann/x.wav", "0dB/x.wav"], ["car_-5dB/ann/x", "noisy_0dB/ann/x"]),
        (["x_car_5dB.wav", "x_street.wav"], ["car_5dB/ann/x", "street/ann/x"]),
    ],
)
def test_pairs_take_their_conditions_from_the_noisy_names(tmp_path, tone, noisy, names):
    for name in ("clean/ann/x.wav", *(f"noisy/{each}" for each in noisy)):
        tone(tmp_path / name)
    mixtures = Pairs(tmp_path / "clean", tmp_path / "noisy").load().mixtures
    assert sorted(m.name for m in mixtures) == names


def test_a_pair_may_differ_in_rate_and_by_milliseconds_but_no_more(tmp_path, tone, dataset):
    keys = {"clean": tmp_path / "clean", "noisy": tmp_path / "noisy"}
    clean = tone(tmp_path / "clean/x.wav", seconds=0.5)
    tone(tmp_path / "noisy/x.wav", rate=44100, seconds=0.495)
    (mixture,) = dataset("pairs", keys).mixtures
    noisy = mixture.audio.read(8000)
    assert np.abs(noisy - clean[: len(noisy)])[100:-100].max() < 0.01
    tone(tmp_path / "noisy/x.wav", seconds=0.3)
    with pytest.raises(BenchError, match=r"noisy/x.wav .* lasts 0.30 s, not 0.50 s"):
        _ = dataset("pairs", keys).mixtures
