"""Distortions in a whole run: its rows, tables, files and the gate."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile

import bench
from bench import gate
from bench.report import regressions
from bench.store import Run
from tests.bench.report.made_up import made_up

pytestmark = pytest.mark.slow

ALL = "distortions=[none,reverb,clipping,packet_loss,telephone,opus,mp3,opus+reverb]"
ROOM = ["distortion.reverb.rooms=1", "distortion.reverb.rt60_s=0.3"]
SMALL = ["limit=2", "noise.types=[car]", "snrs_db=[5]", "metrics=[si_sdr,segsnr]", "workers=1"]
OWN = """
from dataclasses import dataclass
from bench.distortions import Channel

@dataclass(frozen=True)
class Gain(Channel):
    factor: float

    def __call__(self, audio, sample_rate, rng):
        return self.factor * audio
"""


def test_an_identity_gains_nothing_and_the_reference_is_perfect(cli):
    listed = bench.mix("mixed", ALL, *ROOM, *SMALL[:3])
    Path("ideal").mkdir()
    for line in listed.itertuples():
        Path("ideal", Path(line.noisy).name).write_bytes(Path("mixed", line.clean).read_bytes())
    systems = {
        "same": lambda noisy, rate: noisy,
        "late": lambda noisy, rate: np.pad(noisy, (37, 0))[: len(noisy)],
        "ideal": "folder",
    }
    results = bench.evaluate(systems, overrides=[ALL, *ROOM, *SMALL, "denoiser.root=ideal"])
    lines = results.summary.query("condition == 'distortion'").set_index(["system", "score"])
    assert list(lines.distortion.unique())[-2:] == ["mp3", "reverb+opus"]
    assert (lines.gain["same"] == 0).all()
    assert (lines["mean"]["ideal"]["si_sdr"] == 100).all()
    assert (results.rows.query("system == 'late'").delay_ms == 37 / 16).all()
    assert lines["mean"]["noisy"]["si_sdr"].nunique() == 8
    assert "SI-SDR (dB) by distortion" in repr(results)

    # `none` is the run without distortions, and the mixed files are a corpus with the same labels.
    plain = bench.run("denoiser=none", *SMALL).query("system == 'noisy'")
    assert list(plain.si_sdr) == list(
        results.rows.query("system == 'noisy' and distortion == 'none'").si_sdr
    )
    again = bench.run("denoiser=none", "corpus=csv", "corpus.path=mixed/mixtures.csv", *SMALL[3:])
    assert set(again.distortion) == set(listed.distortion)
    assert again.utterance.nunique() == 2
    assert sorted(again.query("system == 'noisy'").si_sdr) == pytest.approx(
        sorted(results.rows.query("system == 'noisy'").si_sdr), abs=0.05
    )


@pytest.mark.parametrize("distortions", ["reverb", "[none,reverb]"])
def test_score_pairs_a_mixture_in_a_room_with_that_rooms_reference(cli, distortions):
    words = [f"distortions={distortions}", *ROOM, *SMALL[:2], "snrs_db=[0,5]", *SMALL[3:]]
    bench.mix("mixed", *words[:-2])
    scored = bench.score("mixed/clean", "mixed/noisy", *SMALL[3:])
    run = bench.run("denoiser=none", *words).query("system == 'noisy'")
    assert sorted(scored.rows.si_sdr) == pytest.approx(sorted(run.si_sdr), abs=1e-3)
    assert "no processed file" not in repr(scored)
    assert scored.rows.reference.nunique() == run.utterance.nunique()  # Intervals resample these.


def test_the_noise_is_added_after_the_room_and_before_the_channel(cli):
    Path("noises").mkdir()
    soundfile.write("noises/white.wav", np.random.default_rng(0).normal(0, 0.1, 400_000), 16000)
    words = ["distortions=[reverb,packet_loss+reverb]", *ROOM, "limit=1"]
    words += ["noise=folder", "noise.root=noises"]
    listed = bench.mix("mixed", *words, "snrs_db=[0,inf]")
    first = listed[listed.dry == listed.dry[0]].set_index(["distortion", "snr_db"])
    audio = {key: soundfile.read(f"mixed/{name}")[0] for key, name in first.noisy.items()}
    noise, lossy = audio["reverb", 0] - audio["reverb", np.inf], audio["reverb+packet_loss", 0]
    assert abs(np.corrcoef(noise[1:], noise[:-1])[0, 1]) < 0.05  # A room would have coloured it.
    assert np.mean(lossy == 0) == pytest.approx(0.1, abs=0.01)
    assert (lossy == audio["reverb", 0])[lossy != 0].all()


def test_a_users_own_distortion_is_swept_exported_and_not_stale(quick, plug_in):
    plug_in(OWN)
    Path("distortion").mkdir()
    Path("distortion/gain.yaml").write_text("_target_: own.Gain\nfactor: 2\n")
    words = ["--config-dir", ".", "denoiser=ss", "distortions=[none,gain]", *SMALL]
    status, printed = quick(*words, "distortion.gain.factor=2,10", "out=run")
    assert status == 0, printed
    levels = bench.load("run").query("system == 'noisy'")
    levels = levels.pivot_table("level_db", "distortion.gain.factor", "distortion")
    assert list(levels.gain - levels.none) == pytest.approx([6.02, 20], abs=0.01)
    assert "--trust" in quick("export", "run", "out", "distortion=gain")[1]
    assert quick("export", "run", "out", "distortion=gain", "--trust")[0] == 0


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("distortions=[revreb]", "reverb"),
        ("distortion=opus", "distortions=[none,opus]"),
        ("distortions=[]", "[none]"),
        ("distortion.opus.kbps=8", "needs distortions=[opus]"),
        ("distortions=opus distortion.opus.kbs=8", "kbps"),
        ("distortions=clipping distortion.clipping.share=10", "share"),
        ("distortions=mp3 distortion.mp3.kbps=36", "36 kbit/s"),
        ("distortions=opus +distortion.opus.options.colour=1", "no option colour"),
        ("distortions=reverb distortion.reverb.root=. distortion.reverb.rt60_s=1", "simulated"),
        ("distortions=reverb+reverb", "two rooms"),
        ("distortions=reverb distortion.reverb.root=nowhere", "nowhere"),
    ],
)
@pytest.mark.filterwarnings("ignore:The libopus encoder did not use")
def test_a_bad_setting_is_refused_with_its_cause(quick, words, cause):
    status, printed = quick("denoiser=ss", *SMALL, *words.split())
    assert status == 2
    assert cause in printed


def test_noisy_recordings_can_pass_a_channel_but_no_room(pairs):
    clean, noisy = zip(*pairs[:2], strict=True)
    arrays = {"noisy": noisy, "clean": clean, "sample_rate": 8000, "metrics": ["si_sdr"]}
    rows = bench.evaluate({"a": "none"}, **arrays, overrides=["distortions=[none,telephone]"]).rows
    assert list(rows.distortion[:2]) == ["none", "telephone"]
    with pytest.raises(bench.errors.BenchError, match="noisy already"):
        bench.evaluate({"a": "none"}, **arrays, overrides=["distortions=reverb"])


def under(**gains):
    runs = {name: made_up({"ond": gain}) for name, gain in gains.items()}
    rows = pd.concat([run.rows.assign(distortion=name) for name, run in runs.items()])
    return Run(rows, made_up({}).meta)


def test_the_gate_finds_a_loss_under_one_distortion_that_the_mean_hides():
    result = gate.compare(under(none=0.5, opus=0.5), under(none=0.8, opus=0.2))
    assert result.status == 1
    assert set(result.verdicts.query("verdict == 'worse'").distortion) == {"opus"}
    assert "| opus |" in regressions.markdown(result)


@pytest.mark.parametrize("run", [{"none": 0.5, "opus": -0.5}, {"none": 0.5}])
def test_the_gates_headline_names_the_distortion_that_broke_or_is_gone(run):
    headline = regressions.headline(gate.compare(under(none=0.5, opus=0.5), under(**run)))
    assert headline.endswith("(distortion opus).")


def test_a_baseline_from_before_distortions_is_their_none():
    assert gate.compare(made_up({"ond": 0.5}), under(none=0.5, opus=0)).status == 0
    assert gate.compare(made_up({"ond": 0.5}), under(none=0, opus=0.5)).status == 1
    assert gate.compare(made_up({"ond": 0.5}), under(opus=0.5)).status == 2
