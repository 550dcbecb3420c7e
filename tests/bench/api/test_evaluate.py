import inspect
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
from pandas.testing import assert_frame_equal
from pystoi import stoi

import bench
from bench.audio import resample
from bench.errors import BenchError

pytestmark = pytest.mark.slow

QUICK = {"metrics": ["segsnr"], "overrides": ["workers=1"]}
TINY_CORPUS = ["limit=2", "snrs_db=[0,10]", "noise.types=[car]", "sample_rate=8000"]
SCRIPT = """
import numpy as np
import bench

def smooth(noisy, sample_rate):
    return np.convolve(noisy, [0.25, 0.5, 0.25], "same")

clean = [np.sin(np.arange(8000) * step) for step in (0.1, 0.2, 0.3)]
noisy = [x + np.random.default_rng(0).normal(0, 0.3, 8000) for x in clean]
results = bench.evaluate(
    {"smooth": smooth, "<half>": lambda x, rate: x / 2},
    noisy=noisy, clean=clean, sample_rate=8000, metrics=["si_sdr"],
)
"""


@pytest.fixture(scope="module")
def arrays(manifest):
    clean = [utterance.audio.read(8000) for utterance in manifest.split("dev")[:3]]
    rng = np.random.default_rng(0)
    noisy = [x + rng.normal(0, 0.02, len(x)).astype(np.float32) for x in clean]
    return {"noisy": noisy, "clean": clean, "sample_rate": 8000}


def same(noisy, sample_rate):
    return noisy


def late_and_smooth(noisy, sample_rate):
    return np.roll(np.convolve(noisy, [0.25, 0.5, 0.25], "same"), sample_rate // 100)


@pytest.mark.parametrize("rate", [8000, 44100])
def test_arrays_get_the_scores_and_intervals_of_the_same_audio_in_files(cli, arrays, rate):
    noisy, clean = ([resample(x, 8000, rate) for x in arrays[key]] for key in ("noisy", "clean"))
    for folder, signals in {
        "clean": clean,
        "out": [late_and_smooth(x, rate) for x in noisy],
    }.items():
        Path(folder).mkdir()
        for index, audio in enumerate(signals):
            soundfile.write(f"{folder}/{index}.wav", audio, rate, "FLOAT")
    # Each has a cache of its own, or the second would only read what the first had computed.
    files = bench.score("clean", "out", "cache=one")
    held = bench.evaluate(
        {"processed": late_and_smooth},
        noisy=noisy,
        clean=clean,
        sample_rate=rate,
        overrides=["cache=other"],
    )
    columns = ["utterance", *files.run.scores, "level_db", "delay_ms", "failure"]
    ours = held.rows.query("system == 'processed'").reset_index(drop=True)
    assert_frame_equal(ours[columns], files.rows[columns], check_exact=True)
    assert set(ours.delay_ms) == {10}
    assert_frame_equal(held.table().loc[["processed"]], files.table())


def test_scores_are_those_of_the_library_and_in_the_order_given(arrays):
    results = bench.evaluate({"same": same}, **arrays, speakers=["b", "a", "b"], metrics=["stoi"])
    pairs = zip(arrays["clean"], arrays["noisy"], strict=True)
    assert list(results.rows.stoi) == pytest.approx([stoi(c, n, 8000) for c, n in pairs] * 2)
    assert list(results.rows.speaker) == list("babbab")


def test_a_corpus_gives_what_a_run_gives():
    results = bench.evaluate({"classic": "wiener", "same": same}, overrides=TINY_CORPUS)
    rows = results.rows.set_index("system")
    expected = bench.run("denoiser=wiener", *TINY_CORPUS).set_index("system")
    assert_frame_equal(
        rows.loc["classic"].reset_index(drop=True), expected.loc["wiener"].reset_index(drop=True)
    )
    assert list(rows.loc["same"].recognized) == list(rows.loc["noisy"].recognized)
    assert (
        list(results.comparisons.query("first == 'same' and second == 'noisy'").difference)
        == [0] * 5
    )


def test_a_built_in_sweeps_beside_a_function_and_needs_no_side_information(arrays):
    overrides = ["denoiser.n_bases=5,10", "denoiser.training_frames=200", "noise.types=[car]"]
    systems = {"nmf": "ond", "mine": same}
    rows = bench.evaluate(systems, **arrays, metrics=["segsnr"], overrides=overrides).rows
    assert set(rows.system) == {"noisy", "nmf n_bases=5", "nmf n_bases=10", "mine"}
    assert set(rows.side_information) == set(rows.failure) == {""}


def test_a_live_object_is_never_copied_and_never_answered_from_the_cache(arrays):
    class Model:
        def __init__(self):
            self.gain, self.lock = 1.0, threading.Lock()  # A lock cannot be pickled.

        def enhance(self, noisy, sample_rate):
            noisy *= self.gain
            return noisy

    model, before = Model(), [x.copy() for x in arrays["noisy"]]
    for model.gain, expected_db in (1.0, 0), (0.1, -20):
        rows = bench.evaluate({"mine": model.enhance}, **arrays, **QUICK).rows
        level_db = rows.groupby("system").level_db.mean()
        assert level_db["mine"] - level_db["noisy"] == pytest.approx(expected_db, abs=1e-4)
    assert all(map(np.array_equal, arrays["noisy"], before, strict=True))


def test_one_recording_under_several_noises_is_one_sample(arrays):
    clean = arrays["clean"] * 4
    noisy = [x + np.random.default_rng(i).normal(0, 0.02, len(x)) for i, x in enumerate(clean)]
    results = bench.evaluate({"same": same}, noisy=noisy, clean=clean, sample_rate=8000, **QUICK)
    means = results.rows.query("system == 'same'").segsnr.to_numpy().reshape(4, 3).mean(axis=0)
    [line] = results.summary.query("system == 'same'").itertuples()
    assert (line.utterances, line.rows) == (3, 12)
    assert line.mean_high - line.mean == pytest.approx(
        4.3027 * means.std(ddof=1) / 3**0.5, rel=1e-4
    )


def test_without_clean_audio_the_words_are_scored(cli, arrays):
    Path("own/recognizer").mkdir(parents=True)
    Path("own/recognizer/ones.yaml").write_text("_target_: hears_ones.Ones")
    Path("own/hears_ones.py").write_text(
        "from bench.recognizers import Recognizer\n"
        "class Ones(Recognizer):\n"
        "    def fit(self, training, cache): return lambda audio: ['one', 'one']\n"
    )
    given = {"noisy": arrays["noisy"], "sample_rate": 8000}
    given |= {"transcripts": ["One, one.", "one two", "one one three four"]}
    given |= {"overrides": ["--config-dir=own", "recognizer=ones", "workers=1", "out=run"]}
    with pytest.raises(BenchError, match="No STOI: there is no clean reference"):
        bench.evaluate({"same": same}, **given, metrics=["stoi", "accuracy"])
    with pytest.raises(BenchError, match="needs the clean speech"):
        bench.evaluate({"ceiling": "oracle_mask"}, **given)
    results = bench.evaluate({"same": same}, **given)
    assert list(results.summary["mean"]) == [100 * 5 / 8] * 2
    assert "No PESQ, SegSNR, STOI: there is no clean reference." in repr(results)
    assert Path("run/index.html").exists()


def test_the_frames_are_the_saved_files(cli, arrays):
    results = bench.evaluate({"=mine": late_and_smooth}, **arrays, metrics=["segsnr", "si_sdr"])
    folder = results.save("run")
    assert_frame_equal(bench.load(folder), results.rows, check_dtype=False)
    for name in "summary", "comparisons":
        assert list(getattr(results, name)) == list(pd.read_csv(folder / f"{name}.csv"))
    assert len(list(folder.glob("clips/*.wav"))) >= 3
    assert cli("compare", folder, folder)[0] == 0
    with pytest.raises(BenchError, match="already holds a run"):
        results.save("run")

    gain = results.summary.query("system == '=mine' and score == 'si_sdr'").iloc[0]
    table = results.table("si_sdr", gains=True, out="table.tex")
    assert table.to_dict() == {
        "SI-SDR (dB)": {"=mine": f"{gain.gain:+.2f} ±{gain.gain_high - gain.gain:.2f}"}
    }
    assert r"\begin{tabular}" in Path("table.tex").read_text()
    [panel] = results.figure("si_sdr").axes
    assert panel.collections[-1].get_offsets()[0, 0] == pytest.approx(gain.gain)
    with pytest.raises(BenchError, match="Did you mean si_sdr"):
        results.figure("sisdr")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda a: {"clean": a["clean"][:2]}, "noisy has 3 recordings, but clean has 2"),
        (
            lambda a: {"clean": [*a["clean"][:2], a["clean"][2][:999]]},
            r"fit clean\[2\].*not 0.12 s",
        ),
        (
            lambda a: {"noisy": [np.c_[x, x] for x in a["noisy"]]},
            r"noisy\[0\] has shape \(\d+, 2\)",
        ),
        (lambda a: {"noisy": np.ones((2, 8000))}, "stereo recording or two"),
        (lambda a: {"noisy": [(x * 32768).astype(np.int16) for x in a["noisy"]]}, "int16.*32768"),
        (lambda a: {"noisy": ["a.wav", "b.wav", "c.wav"]}, "bench.score"),
        (lambda a: {"noisy": [x * np.nan for x in a["noisy"]]}, "NaN"),
        (lambda a: {"clean": [x * 0 for x in a["clean"]]}, r"clean\[0\] is silent"),
        (lambda a: {"noisy": [x * 32768 for x in a["noisy"]]}, "far off the ±1 scale"),
        (lambda a: {"noisy": [(x, 8000) for x in a["noisy"]]}, "samples alone"),
        (lambda a: {"noisy": []}, "no recordings"),
        (lambda a: {"noisy": 3}, "must be a list"),
        (lambda a: {"noisy": None}, "add noisy="),
        (lambda a: {"clean": None}, "no clean reference"),
        (lambda a: {"sample_rate": None}, "add sample_rate"),
        (lambda a: {"sample_rate": 16}, "whole number of Hz"),
        (lambda a: {"speakers": ["a"]}, "speakers has 1"),
        (lambda a: {"transcripts": [1, 2, 3]}, r"transcripts\[0\] must be text"),
        (lambda a: {"metrics": ["pesk"]}, "Did you mean pesq"),
        (lambda a: {"metrics": ["stoi", "accuracy"]}, "no transcripts"),
        (lambda a: {"overrides": ["snrs_db=[0]"]}, "unknown key for arrays 'snrs_db'"),
        (lambda a: {"overrides": ["denoiser.n_bases=3"]}, "none is among the systems"),
        (lambda a: {"systems": same}, "must be a dict"),
        (lambda a: {"systems": {"a": "logmse"}}, "Did you mean logmmse"),
        (lambda a: {"systems": {"a": 3}}, "not a int"),
        (lambda a: {"systems": {"noisy": same}}, "another name"),
        (lambda a: {"systems": {"a": lambda x: x}}, r"cannot call a\(noisy, sample_rate\)"),
        (lambda a: {"systems": {"a": lambda x, _: x[:-1]}}, r"has \d+ samples, not \d+"),
        (lambda a: {"systems": {"a": lambda x, _: np.c_[x, x]}}, "not one channel"),
        (lambda a: {"systems": {"a": lambda x, rate: (x, rate)}}, "not tuple"),
    ],
)
def test_wrong_input_gets_one_clear_error(arrays, change, message):
    with pytest.raises(BenchError, match=message):
        bench.evaluate(**{"systems": {"same": same}} | arrays | QUICK | change(arrays))


def test_a_function_that_raises_gives_its_traceback_or_spares_the_others(arrays):
    def broken(noisy, sample_rate):
        raise KeyError("weights")

    with pytest.raises(BenchError, match="broken failed on every mixture") as caught:
        bench.evaluate({"broken": broken}, **arrays, **QUICK)
    assert isinstance(caught.value.__cause__, KeyError)
    with pytest.warns(UserWarning, match="weights"):
        results = bench.evaluate({"broken": broken, "same": same}, **arrays, **QUICK)
    assert list(results.rows.segsnr.notna()) == [True] * 3 + [False] * 3 + [True] * 3


def test_a_script_needs_no_main_guard(tmp_path):
    (tmp_path / "script.py").write_text(f"print('started')\n{SCRIPT}print(results)")
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout.count("started") == 1, done.stderr
    assert "Gains over the noisy input" in done.stdout


def test_a_notebook_shows_a_table_and_a_figure(tmp_path):
    manager = pytest.importorskip("jupyter_client.manager")
    kernel = manager.KernelManager(transport="ipc", ip=str(tmp_path / "kernel"))
    kernel.start_kernel(cwd=tmp_path)
    client = kernel.client()
    client.start_channels()

    def shown(code):
        messages = []
        reply = client.execute_interactive(code, output_hook=messages.append, timeout=90)
        assert reply["content"]["status"] == "ok", reply["content"]
        [result] = [each for each in messages if each["msg_type"] == "execute_result"]
        return result["content"]["data"]

    try:
        client.wait_for_ready(60)
        page = shown(f"{SCRIPT}results")["text/html"]
        assert "<table>" in page and "smooth" in page and "&lt;half&gt;" in page
        assert "image/png" in shown("results.figure('si_sdr')")
    finally:
        client.stop_channels()
        kernel.shutdown_kernel(now=True)


@pytest.mark.parametrize("words", [["denoiser=wiener"], ["experiment=baseline", "denoiser=wiener"]])
def test_run_writes_a_folder_only_where_out_names_one(cli, words):
    words = [*words, *TINY_CORPUS, "metrics=[segsnr]", "workers=1"]
    rows = bench.run(*words)
    assert not list(Path().iterdir())
    assert_frame_equal(bench.run(*words, "out=x"), rows)
    assert_frame_equal(bench.load("x"), rows, check_dtype=False)
    assert Path("x/index.html").exists()
    with pytest.raises(BenchError, match="already holds a run"):
        bench.run(*words, "out=x")


def test_a_notebook_can_show_every_public_signature():
    methods = [each for each in vars(bench.Results).values() if inspect.isfunction(each)]
    for function in [*(getattr(bench, name) for name in bench.__all__), *methods]:
        assert inspect.signature(function).parameters
