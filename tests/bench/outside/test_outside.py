import shlex
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest
import soundfile

import bench
from bench.corpus.alignment import Shift, find_shift
from bench.errors import BenchError, ScoreError
from bench.outside.command import Command
from bench.settings import build
from denoisers.base import Training, rms

SMALL = ["limit=2", "snrs_db=[0]", "noise.types=[car]", "metrics=[segsnr]", "workers=1"]
EXAMPLES = Path(__file__).parents[3] / "examples"

PLUG_INS = """
import os, pathlib
import numpy as np
from mine_helper import GAIN

def quiet(noisy, sample_rate):
    return GAIN * float(pathlib.Path("weights.txt").read_text()) * noisy

def edits_itself(noisy, sample_rate):
    pathlib.Path("mine_late.py").write_text(pathlib.Path("weights.txt").read_text())
    from mine_late import GAIN
    return GAIN * noisy

def crashing_metric(reference, estimate, sample_rate):
    os._exit(1)

def faulty(noisy, sample_rate, fault):
    if len(noisy) != int(pathlib.Path("length.txt").read_text()):
        return noisy
    if fault == "raise":
        raise KeyError("oops")
    if fault == "crash":
        os._exit(1)
    return {"void": noisy * np.nan, "short": noisy[:-1], "late": np.roll(noisy, 256)}[fault]
"""


@pytest.fixture
def plug_ins(cli, tmp_path, monkeypatch):
    for name, text in {
        "mine.py": PLUG_INS,
        "mine_helper.py": "GAIN = 1",
        "weights.txt": "1",
    }.items():
        (tmp_path / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    for name in ("mine", "mine_helper"):
        sys.modules.pop(name, None)


def test_a_fault_fails_its_row_and_no_other(plug_ins, manifest):
    name = bench.run("denoiser=none", *SMALL).utterance[0]
    [victim] = [utterance for utterance in manifest.split("test") if utterance.name == name]
    Path("length.txt").write_text(str(len(victim.audio.read(16000))))
    faults = "denoiser.options.fault=raise,void,short,late,crash"
    rows = bench.run("denoiser=function", "denoiser.target=mine.faulty", faults, *SMALL)
    assert set(rows[rows.utterance != victim.name].failure) == {""}
    hit = rows[rows.utterance == victim.name].set_index("denoiser.options.fault")
    for fault, cause in {
        "raise": "oops",
        "void": "NaN",
        "short": "samples",
        "crash": "died",
    }.items():
        assert cause in hit.failure[fault]
        assert np.isnan(hit.segsnr[fault])
    assert hit.delay_ms["late"] == 16
    assert hit.segsnr["late"] == pytest.approx(hit.segsnr[""], abs=0.1)  # less its last 16 ms


def test_editing_the_users_code_or_weights_is_never_answered_from_the_cache(plug_ins):
    def level_db():
        rows = bench.run("denoiser=function", "denoiser.target=mine.quiet", *SMALL)
        return rows.level_db.iloc[-1] - rows.level_db.iloc[1]

    assert level_db() == 0
    Path("mine_helper.py").write_text("GAIN = 0.1")
    assert level_db() == pytest.approx(-20, abs=1e-3)
    Path("weights.txt").write_text("100")
    assert level_db() == pytest.approx(20, abs=1e-3)


def test_code_that_changes_before_a_worker_imports_it_stops_the_run(plug_ins, tmp_path):
    Path("mine_late.py").write_text("GAIN = 1")
    Path("weights.txt").write_text("GAIN = 0.1")
    with pytest.raises(BenchError, match=r"mine_late\.py changed during the run"):
        bench.run("denoiser=function", "denoiser.target=mine.edits_itself", *SMALL)


def test_a_metric_that_kills_its_worker_is_named_and_spares_the_other_scores(plug_ins):
    Path("own/metric").mkdir(parents=True)
    Path("own/metric/fatal.yaml").write_text(
        "_target_: mine.crashing_metric\nscores: {fatal: {label: Fatal}}"
    )
    words = ["--config-dir=own", "denoiser=ss", *SMALL, "limit=1", "metrics=[fatal,segsnr]"]
    with pytest.warns(UserWarning, match="fatal failed on every mixture"):
        rows = bench.run(*words)
    assert rows.failure.str.startswith("fatal: the worker process died").all()
    assert rows.segsnr.notna().all()


@pytest.mark.slow
def test_ctrl_c_ends_a_commands_program_too(tmp_path):
    program = python("import os, time; os.mkdir(f'pid_{os.getpid()}'); time.sleep(50)")
    words = ["-m", "bench", "denoiser=command", f"denoiser.command={program}", *SMALL]
    run = subprocess.Popen([sys.executable, *words], cwd=tmp_path, stderr=subprocess.DEVNULL)
    while not (started := list(tmp_path.glob("pid_*"))) and run.poll() is None:
        time.sleep(0.05)
    child = psutil.Process(int(started[0].name[4:]))
    run.send_signal(signal.SIGINT)
    assert run.wait(20) == 130
    with suppress(psutil.NoSuchProcess):
        time.sleep(0.5)
        assert child.status() == psutil.STATUS_ZOMBIE


def test_mix_then_score_the_processed_folder(cli, tmp_path):
    assert cli("mix", "set", *SMALL[:3])[0] == 0
    first, second = sorted((tmp_path / "set/noisy").iterdir())
    audio, rate = soundfile.read(first)
    (tmp_path / "done").mkdir()
    soundfile.write(f"done/{first.stem}_enhanced.FLAC", audio[:-30], rate, "PCM_24")
    rows = bench.run("denoiser=folder", "denoiser.root=done", *SMALL)
    assert rows.segsnr[2] == pytest.approx(rows.segsnr[0], abs=0.05)
    assert second.stem in rows.failure[3]
    with pytest.raises(BenchError, match=r"same corpus.*seed"):
        bench.run("denoiser=folder", "denoiser.root=done", "seed=1", *SMALL)
    assert "not empty" in cli("mix", "set")[1]


def python(code):
    return f"{shlex.join([sys.executable, '-c', code])} {{input}} {{output}}"


def test_a_command_gets_unclipped_audio_and_no_shell(speech, tmp_path):
    copy = python("import shutil, sys; shutil.copy(*sys.argv[1:3])")
    enhance = Command(f"{copy} ; touch {tmp_path}/ran").fit(Training(8000))
    assert np.abs(enhance(100 * speech) - 100 * speech).max() < 0.005
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("import time; time.sleep(60)", "timeout_s=1"),
        ("raise SystemExit('no licence')", "exit status 1: no licence"),
        ("pass", "no such file"),
    ],
)
def test_a_failing_command_gives_its_reason(speech, code, cause):
    with pytest.raises(ScoreError, match=cause):
        Command(python(code), timeout_s=1).fit(Training(8000))(speech)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["denoiser=function"], "denoiser.target"),
        (["denoiser=function", "denoiser.target=nowhere.f"], "No module named 'nowhere'"),
        (["denoiser=function", "denoiser.target=os.getcwd"], "cannot call"),
        (["denoiser=command", "denoiser.command=nothing {input} {output}"], "not a program"),
        (["denoiser=command", "denoiser.command=cp a, b"], "{input}"),
        (["denoiser=folder", "denoiser.root=nowhere", "limit=1"], "not found"),
    ],
)
def test_a_bad_plug_in_is_refused_before_the_work(cli, words, cause):
    status, printed = cli(*words)
    assert status == 2
    assert cause in printed


def test_a_file_with_a_built_ins_name_is_not_silently_ignored(cli, tmp_path):
    (tmp_path / "mine/denoiser").mkdir(parents=True)
    (tmp_path / "mine/denoiser/ss.yaml").write_text("_target_: mine.Ss")
    assert "rename" in cli("--config-dir", "mine", "denoiser=ss")[1]


@pytest.mark.slow
def test_the_worked_examples_run(cli):
    pytest.importorskip("noisereduce")
    pytest.importorskip("pyrnnoise")
    rows = bench.run(f"--config-dir={EXAMPLES}", "denoiser=noisereduce,rnnoise,oracle_mask", *SMALL)
    means = rows.groupby("denoiser").segsnr.mean()
    assert means["noisy"] < means["noisereduce"] < means["rnnoise"] < means["oracle_mask"]
    assert not rows.delay_ms.any()


def test_rnnoise_keeps_length_and_alignment(manifest):
    pytest.importorskip("pyrnnoise")
    from bench.outside.rnnoise import RnNoise

    speech = manifest.split("dev")[0].audio.read(48000)
    output = RnNoise()(speech, 48000)
    assert len(output) == len(speech)
    assert find_shift([speech], output, 48000) == Shift()
    assert rms(output - speech) < 0.5 * rms(speech)


def test_annotations_may_name_what_only_a_type_checker_imports(quick, plug_in):
    plug_in(
        "from dataclasses import dataclass\n"
        "def halve(noisy: Tensor, sample_rate: int) -> Tensor:\n"
        "    return noisy / 2\n"
        "@dataclass\n"
        "class Gain:\n"
        "    gain: float\n"
        "    weights: Tensor | None = None\n"
    )
    status, printed = quick("denoiser=function", "denoiser.target=own.halve", *SMALL)
    assert status == 0, printed
    made = build({"_target_": "own.Gain", "gain": 2}, "denoiser")
    assert (made.gain, type(made.gain)) == (2, float)
