import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.stats import ttest_rel

import bench
from bench import store
from bench.scoring import Score
from bench.stats.ranks import mean_ranks
from tests.bench.report.made_up import changed, described, made_up

HOSTILE = r"=a_b & 50% $\x{ Ωλ"
FUNCTIONS = """
def louder(noisy, sample_rate, gain=1.0):
    return gain * noisy
louder.parameter_count = 48_200

def clipped(noisy, sample_rate, limit=1.0):
    return noisy.clip(-limit, limit)
"""


@pytest.fixture
def stored(cli):
    def save(run):
        store.save(run, Path("run"))
        return run

    return save


def test_marks_are_corrected_over_the_tables_own_comparisons(stored):
    run = stored(made_up({"ss": 0.3, "ond": 0.42} | {f"other{i}": 0.3 for i in range(20)}))
    means = run.rows.pivot_table("pesq_raw", "utterance", "system")
    assert 0.05 / 22 < ttest_rel(means["ond"], means["ss"]).pvalue < 0.05
    few = bench.table("run", "against=ss", "systems=[ss,ond]").numbers.set_index("system")
    many = bench.table("run", "against=ss").numbers.set_index("system")
    assert few.pesq_raw_verdict["OND"] == "better"
    assert many.pesq_raw_verdict["OND"] == "inconclusive"
    assert few.pesq_raw["OND"] == pytest.approx(means["ond"].mean())


def test_ranks_are_averaged_within_each_kind_of_score_first():
    scores = [Score(name, name) for name in ("pesq_wb", "stoi", "dnsmos_ovrl")]
    means = pd.DataFrame({"pesq_wb": [3, 2, 1], "stoi": [2, 2, 1], "dnsmos_ovrl": [1, 2, 3]})
    assert list(mean_ranks(means, scores, ["dnsmos_ovrl"])) == [
        (1 + 3) / 2,
        (1.5 + 2) / 2,
        (2.5 + 1) / 2,
    ]


def test_each_format_keeps_names_as_text_and_filters_choose_the_rows(stored, cli):
    run = stored(changed(made_up({"ss": 0.1, "ond": 0.5}), "system == 'ss'", system=HOSTILE))
    for suffix in "md", "CSV", "tex":
        assert cli("table", "run", "scores=[pesq_raw]", "snr_db=5", f"out=t.{suffix}")[0] == 0
    mean = run.rows.query("system == 'ond' and snr_db == 5").pesq_raw.mean()
    assert f"| OND | **{mean:.2f}⁺** |" in Path("t.md").read_text()
    assert list(pd.read_csv("t.CSV").system) == ["Noisy", f"'{HOSTILE}", "OND"]
    assert r"=a\_b \& 50\% \$\textbackslash{}x\{" in Path("t.tex").read_text()


def test_a_system_with_failures_gets_no_mean_mark_or_rank(stored):
    run = made_up({"ss": 0.1, "ond": 0.5})
    stored(changed(run, "system == 'ond' and snr_db < 0", pesq_raw=np.nan))
    line = bench.table("run").text.as_frame().loc["OND"]
    assert "OND has no mean in Raw PESQ" in bench.table("run", "against=ond").text.title
    assert (line["Raw PESQ ↑"], line["Rank ↓"]) == ("24 failed", "\N{EN DASH}")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("count", [1, 12])
def test_the_table_fits_a_two_column_article(stored, count):
    run = changed(made_up({"ss": 0.1, "ond omega=2": 0.5}), "system == 'ss'", system=HOSTILE)
    extra = {f"score_{i}": described(f"Score {i}") for i in range(count)}
    rows = run.rows.assign(**dict.fromkeys(extra, run.rows.pesq_raw))
    stored(store.Run(rows, run.meta | {"scores": run.meta["scores"] | extra}))
    bench.table("run", "out=table.tex")
    Path("paper.tex").write_text(
        r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}"
        r"\begin{document}Text.\input{table}\end{document}"
    )
    command = ["pdflatex", "-halt-on-error", "-draftmode", "paper.tex"]
    assert b"Overfull" not in subprocess.check_output(command, stdin=subprocess.DEVNULL)


@pytest.mark.parametrize("x", ["omega", "snr_db", "system"])
def test_a_figure_has_a_columns_width_and_no_title(stored, x):
    stored(made_up({"ss": 0.1, "ond omega=1": 0.3, "ond omega=2": 0.5}))
    figure, caption = bench.figure("run", "score=pesq_raw", f"x={x}", "out=f.png")
    assert Image.open("f.png").width == pytest.approx(85 / 25.4 * 300, abs=1)
    assert not figure.texts
    assert not figure.axes[0].get_title("left")
    assert "12 utterances" in caption


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("table run scores=[psq_raw]", "pesq_raw"),
        ("table run against=vadnd", "vadnd"),
        ("table run out=t.docx", ".tex"),
        ("table run out=run/scores.csv", "holds a run's rows"),
        ("table run systems=[ss] names=[a,b]", "a name of its own"),
        ("table run nois=car", "noise"),
        ("table run scores=[]", "scores"),
        ("table run systems=[]", "systems"),
        ("table run systems=[ss] against=ss", "no other system"),
        ("figure run systems=[noisy] x=system out=f.pdf", "no system"),
        ("figure run", "out=FILE"),
        ("figure run x=omega out=f.pdf", "snr_db"),
    ],
)
def test_bad_input_names_its_cause(stored, cli, words, cause):
    stored(made_up({"ss": 0.1}))
    status, printed = cli(*words.split())
    assert status == 2
    assert cause in printed


def test_two_functions_with_their_own_options_and_labels_share_a_run(quick, plug_in):
    plug_in(FUNCTIONS)
    words = "denoiser=function denoiser.target=own.louder,own.clipped denoiser.label=Loud,Flat"
    words += " denoiser.options.gain=2 denoiser.options.limit=0.05 out=run"
    words += " limit=2 snrs_db=5 noise.types=[car] metrics=[segsnr] sample_rate=8000 workers=1"
    status, printed = quick(*words.split())
    assert status == 0, printed
    levels = bench.load("run").groupby("system").level_db.mean()
    assert levels["Loud"] - levels["noisy"] == pytest.approx(6.02, abs=0.01)
    assert levels["Flat"] < levels["noisy"] - 1
    table = bench.table("run").text.as_frame()
    assert list(table["Params"]) == ["\N{EN DASH}", "48.2k", "\N{EN DASH}"]
    assert float(table["RTF ↓"]["Loud"]) > 0


def test_labels_name_checkpoints_and_each_function_has_its_own_answer(quick, plug_in):
    plug_in(FUNCTIONS + "def net(noisy, sample_rate, checkpoint): return noisy / len(checkpoint)")
    rest = "denoiser=function limit=2 snrs_db=5 noise.types=[car] metrics=[segsnr] workers=1"
    own = (
        "denoiser.target=own.net denoiser.options.checkpoint=a.pt,bb.pt denoiser.label=Small,Large"
    )
    assert quick(*own.split(), *rest.split(), "out=run")[0] == 0
    ticks = bench.figure("run")[0].axes[0].get_xticklabels()
    assert [tick.get_text() for tick in ticks] == ["Small", "Large"]
    own = "denoiser.target=own.louder,own.clipped denoiser.label=Loud,Flat"
    own += " denoiser.options.gain=1,9 denoiser.options.limit=0.001,1"
    printed = quick(*own.split(), *rest.split(), "out=two")[1]
    assert "Loud, SegSNR (dB): options.gain=1 is best" in printed
    assert "Flat, SegSNR (dB): options.limit=" in printed
