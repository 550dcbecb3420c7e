"""The experiments' grids and layouts, on made-up rows."""

import numpy as np
import pytest

import bench
from bench.errors import BenchError
from bench.papers import claims, nmf, paths, simplex
from bench.papers.layout import View
from bench.papers.paths import shown_command
from bench.report import style
from bench.report.analysis import Analysis
from bench.settings import locate

#: Counted by hand, with a setting that two sweeps share counted once.
SYSTEMS = {
    "nmf_parameters": 8 + 3 + 7 + 1,
    "nmf_fig3": 2 * 2 * (5 + 3),
    "nmf_fig4": 3,
    "nmf_table1": 3,
    "exemplar_fig2": 7,
    "exemplar_fig3": 4 * 3,
    "exemplar_fig4": 6 + 4,
}


def exhibits(experiment, run):
    with style.styled():
        view = View(experiment, run, Analysis(run).protocols[0], "")
        return locate(experiment.layout, "")(view)


def curves(axis):
    """The y values of each curve, without bars, crosses and the zero line."""
    return [line.get_ydata() for line in axis.lines if line.get_marker() not in ("None", "x")]


@pytest.mark.parametrize("name", SYSTEMS)
def test_an_experiment_runs_all_that_its_claims_and_figure_need(name, made_up):
    experiment, run = made_up(name, utterances=6)
    assert run.rows["system"].nunique() == 1 + SYSTEMS[name]
    for finding in claims.judge(run, experiment):
        assert finding.comparisons
        assert "lacks" not in finding.evidence
    for axis in exhibits(experiment, run)[0].content.axes:
        assert curves(axis)
        assert all(len(y) > 1 and np.isfinite(y).all() for y in curves(axis))


def test_the_users_overrides_win_and_sizes_hold_on_the_embedded_corpus_alone(cli):
    def settings(*words):
        status, text = cli("experiment=exemplar_fig3", "denoiser=dynamic_exemplar", "--cfg", *words)
        assert status == 0
        keys = ("limit:", "training_frames:")
        return {line.strip() for line in text.splitlines() if line.strip().startswith(keys)}

    small = "denoiser.n_bases=9"
    assert settings(small, "limit=2") == {"limit: 2", "training_frames: 12000"}
    assert settings(small, "corpus=timit") == {"limit: 14", "training_frames: 41000"}


def test_figure_4_draws_each_systems_gain_and_leaves_out_the_supervised_ones(made_up):
    def gain(settings, noise, snr_db):
        general = settings["name"] == "dynamic_exemplar" and settings["supervision"] == "none"
        return (noise == "city") + snr_db / 10 if general else -1

    [exhibit] = exhibits(*made_up("exemplar_fig4", gain))
    _, babble_pesq, city_segsnr, _ = map(curves, exhibit.content.axes)
    assert len(babble_pesq) == 6
    assert babble_pesq[0] == pytest.approx([0, 0.5, 1], abs=0.03)
    assert city_segsnr[0] == pytest.approx([10, 15, 20], abs=0.3)


def test_a_setting_that_diverges_gets_a_cross_and_no_point(made_up):
    def gain(settings, noise, snr_db):
        return (
            np.nan if (settings["update"], settings["omega"], snr_db) == ("printed", 2.5, 0) else 0
        )

    [exhibit] = exhibits(*made_up("nmf_fig3", gain))
    crosses = [
        [x for line in axis.lines if line.get_marker() == "x" for x in line.get_xdata()]
        for axis in exhibit.content.axes
    ]
    assert crosses == [[], [], [], [2.5, 2.5]]
    assert all(np.isnan(y[-1]) for y in curves(exhibit.content.axes[3]))


def test_the_papers_number_never_stands_in_for_a_measured_one(made_up):
    _, table = exhibits(*made_up("nmf_table1", lambda s, *_: np.nan if s["name"] == "ond" else 0))
    columns = {c.header: [cell.text for cell in c.cells] for c in table.content.columns}
    assert list(columns) == ["Noise", "Source", *nmf.NAMES.values()]
    assert columns["Source"][:2] == ["Measured", "Paper"]
    assert columns["OND"][:2] == ["60 failed", "77.12"]
    assert table.numbers.query("system == 'ond'")["measured"].isna().all()


def test_the_simplex_example_splits_a_mixture_that_has_one_answer():
    speech, noise = np.eye(3, dtype=np.float32)[:, :1], np.array([[0], [0.5], [0.5]], np.float32)
    marks = simplex.example(speech, noise, np.tile(speech, 3), np.tile(noise, 3))
    assert marks["Noisy frame"] == pytest.approx([0.5, 0.25, 0.25])
    assert marks["Speech estimate"] == pytest.approx([1, 0, 0])


def test_a_report_shows_no_path_of_the_machine():
    words = ["corpus.root=/home/ann/my data/fsdd/", "training_speech=../x/y", "out=/a/b", "limit=2"]
    assert shown_command([*words, "--config-dir", "/home/ann/me", "workers=2"]) == (
        "python -m bench corpus.root=DATA/fsdd training_speech=DATA/y limit=2 --config-dir DATA/me"
    )
    assert (
        paths.without_paths("and/or n/a: /home/ann/a.wav fails") == "and/or n/a: DATA/a.wav fails"
    )


def test_an_experiments_rows_come_to_python():
    small = ["limit=1", "snrs_db=5", "noise.types=[car]", "denoiser.training_frames=200"]
    rows = bench.run("experiment=nmf_fig4", *small)
    assert list(rows.denoiser) == ["noisy", "ss", "ond", "vadnd"]
    assert rows.pesq_raw.notna().all()


@pytest.mark.parametrize("word", ["experiment=papers", "experiment=exemplar_fig1", "vadnd"])
def test_python_refuses_what_is_not_one_table(word):
    with pytest.raises(BenchError, match=r"run\(\)"):
        bench.run(word)
