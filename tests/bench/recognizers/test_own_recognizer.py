"""The whole job of someone who has recordings, transcripts and a recognizer, and no clean audio."""

import os
from pathlib import Path

import jiwer
import numpy as np
import pandas as pd
import pytest
import soundfile

import bench
from bench import stats, store
from bench.errors import BenchError
from bench.recognizers import devices
from bench.recognizers.counting import counts

SAID = "The quick brown fox paid $5."
#: The recognizer drops a word for each 6 dB under the input's level of 0.1, and logs its calls.
OWN = """
import os
import numpy as np

def log(event):
    with open(LOG, "a") as file:
        print(event, os.getpid(), file=file)

def hear(audio, sample_rate):
    log("heard")
    if len(audio) == 4444:
        raise RuntimeError("out of memory")
    lost = round(-np.log2(audio.std() / 0.1))
    return " ".join("THE QUICK BROWN FOX PAID FIVE DOLLARS".split()[lost:])

def quieten(noisy, sample_rate):
    log("denoised")
    return -np.roll(noisy, 40) / 8
"""
HEAR = ["recognizer=function", "recognizer.target=own.hear"]
KALDI = ["corpus=kaldi", "corpus.root=data"]
QUIETEN = ["denoiser=function", "denoiser.target=own.quieten"]


def recording(seed, length=4000):
    return np.random.default_rng(seed).normal(0, 0.1, length).astype(np.float32)


@pytest.fixture
def log(plug_in, wav):
    """Makes a Kaldi folder of eight recordings, and gives the processes that logged an event."""
    path = Path("log").absolute()
    plug_in(f"LOG = {str(path)!r}\n{OWN}")
    for n in range(8):
        wav(f"data/u{n}", recording(n))
    Path("data/wav.scp").write_text("".join(f"u{n} u{n}.wav\n" for n in range(8)))
    Path("data/text").write_text("".join(f"u{n} {SAID}\n" for n in range(8)))
    return lambda event: [s.split()[1] for s in path.read_text().splitlines() if event in s]


@pytest.mark.slow
def test_from_a_kaldi_folder_to_the_answer_and_the_harmed_audio(cli, log):
    sweep = ["denoiser.mix_back=0,0.43,1", "metrics=[wer,cer]"]
    status, printed = cli(*KALDI, *HEAR, *QUIETEN, *sweep, "out=run")
    assert status == 0
    # Gains of 1/8, 1/2 and 1 lose 3, 1 and 0 of 6 words. A late or inverted mix would lose more.
    means = stats.summarize(store.open_run("run")).query(
        "condition == 'overall' and score == 'wer'"
    )
    assert list(means["mean"]) == pytest.approx([0, 50, 100 / 6, 0])
    assert len(log("denoised")) == 8 + 3  # The three that look for state.
    assert len(log("heard")) == 8 * 4
    answer = " ".join(printed.partition("Does denoising help")[2].split())
    assert "For own.hear: No system is shown to help." in answer
    assert "function mix_back=0 hurts most: WER goes from 0.0% to 50.0%" in answer
    assert "For own.hear" in Path("run/tables.md").read_text()
    worse = pd.read_csv("run/worse.csv")
    assert list(worse.more_errors) == [3] * 8 + [1] * 8
    assert (worse.before[0], worse.after[0]) == ("the quick brown fox paid $5", "fox paid $5")

    assert cli("export", "run", "audio", "worse=true", "top=1", "utterance=u3,u4")[0] == 0
    files = pd.read_csv("audio/exported.csv")
    assert list(files.utterance) == ["u3", "u3"]
    noisy, output = (soundfile.read(f"audio/{files[c][0]}")[0] for c in ("noisy", "audio"))
    assert np.array_equal(noisy, recording(3))
    assert np.array_equal(output[:-40], noisy[:-40] / 8)
    # With another cache the audio must be made again, by code that the run merely names.
    again = ["export", "run", "again", "denoiser.mix_back=0.43", "utterance=u3", "cache=empty"]
    assert "--trust" in cli(*again)[1]
    assert "made again" not in cli(*again, "--trust")[1]
    remade = Path("again", pd.read_csv("again/exported.csv").audio[0])
    assert np.array_equal(soundfile.read(remade)[0], soundfile.read(f"audio/{files.audio[1]}")[0])


def test_a_bad_transcript_or_a_raising_recognizer_fails_its_own_rows(quick, log, wav):
    wav("data/u2", recording(2, 4444))
    wav("data/u3", np.zeros(4000))
    Path("data/text").write_text(f"u0\nu1 [noise]\nu2 {SAID}\nu4 SIL {SAID}\nlost {SAID}\n")
    status, printed = quick(*KALDI, *HEAR, "denoiser=none", "limit=5", "out=run")
    rows = bench.load("run").query("system == 'none'")
    assert (status, list(rows.failure.str.removeprefix("wer: "))) == (
        0,
        [
            "no transcript",
            "the transcript holds no words",
            "RuntimeError: out of memory",
            "input: the recording is silent",
            "",
        ],
    )
    assert "No PESQ, SegSNR, STOI: there is no clean reference." in printed
    assert "1 of the transcripts have no audio" in printed
    assert "WER goes from 0.0% to 0.0%" in printed
    assert "This leaves out 4 of 5 recordings" in printed
    assert "corpus.add_noise=true" in quick(*KALDI, *HEAR, "snrs_db=[5]")[1]
    refused = quick(*KALDI, *HEAR, "metrics=[wer,stoi]")
    assert refused == (2, "error: No STOI: there is no clean reference.")


def test_another_normaliser_needs_no_recognition(log):
    pinned = [*KALDI, *HEAR, "recognizer.cache_version=1", "denoiser=none", "limit=1", "cache=c"]
    assert set(bench.run(*pinned).word_errors) == {0}
    Path("log").write_text("")
    assert set(bench.run(*pinned, "recognizer.normaliser=none").word_errors) == {7}
    assert set(bench.run(*pinned, "recognizer.language=de").word_errors) == {2}
    assert not log("heard")
    swept = bench.run(*KALDI, *HEAR, *QUIETEN, "limit=1", "recognizer.normaliser=auto,none")
    assert (list(swept.word_errors), len(log("heard"))) == ([0, 3, 7, 6], 2)


def test_a_model_on_a_gpu_runs_in_one_process_and_callables_mix_back(log, monkeypatch):
    monkeypatch.setattr(devices, "_gpu_count", lambda: 1)
    calls = []
    results = bench.evaluate(
        {"mine": lambda noisy, rate: calls.append(1) or noisy / 8},
        noisy=[recording(n) for n in range(4)],
        sample_rate=8000,
        transcripts=[SAID] * 4,
        metrics=["wer"],
        overrides=[*HEAR, "device=cuda", "denoiser.mix_back=0,0.43"],
    )
    assert list(results.rows.word_errors) == [0] * 4 + [3] * 4 + [1] * 4
    assert set(log("heard")) == {str(os.getpid())}
    assert len(calls) == 4 + 3
    assert len(results.made_worse) == 8


def test_score_takes_transcripts_and_a_program_without_references(quick, log):
    Path("hear.sh").write_text(
        'test -s "$1" && echo noise >&2 && echo The quick fox paid 5 dollars'
    )
    command = ["recognizer=command", "recognizer.command=sh hear.sh {input}"]
    Path("data/text").write_text("".join(f"U{n}.wav {SAID}\n" for n in range(7)))
    assert quick("score", "data", "transcripts=data/text", *command, "out=run")[0] == 0
    [line] = stats.summarize(store.open_run("run")).itertuples()
    assert (line.mean, line.left_out) == (pytest.approx(100 / 6), 1)
    with pytest.raises(BenchError, match="need no reference are wer"):
        bench.score(None, "data")


def test_counts_are_jiwers():
    rng = np.random.default_rng(0)
    for _ in range(200):
        said, heard = (list(rng.choice(["a", "bc", "abd", "e"], rng.integers(1, 9))) for _ in "12")
        texts = " ".join(said), " ".join(heard)
        found = counts(said, heard, ["words", "word_errors", "characters", "character_errors"])
        assert found["word_errors"] / found["words"] == pytest.approx(jiwer.wer(*texts))
        assert found["character_errors"] / found["characters"] == pytest.approx(jiwer.cer(*texts))


def test_a_corpus_own_word_segmentation_is_no_character_error():
    found = counts(
        ["今天", "天气", "ok", "now"], ["今天天汽ok", "now"], ["characters", "character_errors"]
    )
    assert found == {"characters": 10, "character_errors": 1}
