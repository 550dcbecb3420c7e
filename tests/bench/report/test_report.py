import io
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import rgb_to_hsv, to_rgb
from rich.console import Console
from scipy.stats import ttest_rel

from bench import report
from bench.cache import Cache
from bench.report import figures, markup, style
from bench.report.analysis import Analysis
from bench.report.wording import told_apart
from bench.store import Run
from tests.bench.report.made_up import SCORES, changed, described, made_up

pytestmark = pytest.mark.filterwarnings("error")

SWEEP = {"ss": 0.1, "ond omega=1": 0.3, "ond omega=2": 0.6}
GRID = {f"ond alpha_h={a} omega={w}": a + w / 10 for a in (0, 0.2, 0.4, 1) for w in (1, 2, 3)}
HOSTILE = r"=[b]$\x{_^$ & 50% #|*<i>~"


def shown(run, width=80):
    console = Console(file=io.StringIO(), width=width)
    report.show(run, console)
    return console.file.getvalue()


def said(run):
    return " ".join(shown(run).split())


def drawn(run):
    with style.styled():
        return dict(figures.draw(Analysis(run)))


@pytest.fixture
def written(tmp_path, monkeypatch):
    """The text files of a report, without the wait for its figures."""
    monkeypatch.setattr(figures, "files", lambda results: {})

    def write(run):
        report.write(run, tmp_path)
        return {path.name: path.read_text(encoding="utf-8") for path in tmp_path.iterdir()}

    return write


def hostile_run():
    run = changed(made_up(SWEEP), "system == 'ss'", system=HOSTILE, side_information=HOSTILE)
    run = changed(run, "utterance == '001'", pesq_raw=np.nan, failure=HOSTILE)
    return changed(run, "noise == 'car'", noise=HOSTILE)


def test_write_leaves_tables_and_figures(tmp_path):
    report.write(hostile_run(), tmp_path)
    names = {"summary.csv", "comparisons.csv", "settings.csv", "tables.md", "tables.tex"}
    for figure in "snr", "snr_by_noise", "sweep_omega":
        assert (tmp_path / f"{figure}.png").read_bytes().startswith(b"\x89PNG")
        assert (tmp_path / f"{figure}.pdf").read_bytes().startswith(b"%PDF")
        names |= {f"{figure}.png", f"{figure}.pdf"}
    assert {path.name for path in tmp_path.iterdir()} == names


def test_cached_figures_follow_the_numbers(tmp_path, monkeypatch):
    calls = []

    def files(results):
        calls.append(results)
        return {"snr.png": bytes([len(calls)])}

    monkeypatch.setattr(figures, "files", files)
    for gain, drawing in (0.1, 1), (0.2, 2), (0.1, 1):
        report.write(made_up({"ss": gain}), tmp_path / "run", cache=Cache(tmp_path / "cache"))
        assert (tmp_path / "run" / "snr.png").read_bytes() == bytes([drawing])


@pytest.mark.parametrize("synthetic", [True, False])
def test_everything_says_whether_the_data_is_synthetic(written, synthetic):
    run = made_up(GRID, protocols=[{"settings": {}, "synthetic": synthetic}])
    files = written(run)
    titles = [figure.texts[0].get_text() for figure in drawn(run).values()]
    titles += [x for x in files["tables.tex"].splitlines() if x.startswith(r"\caption")]
    titles += [x for x in files["tables.md"].splitlines() if x.startswith("## ")][:-1]
    assert {"synthetic" in text for text in [*titles, shown(run)]} == {synthetic}
    for name in "summary.csv", "comparisons.csv":
        assert set(pd.read_csv(io.StringIO(files[name]))["synthetic"]) == {synthetic}


def test_a_sweep_over_corpora_marks_the_synthetic_one(written):
    run = made_up({"ss": 0.1})
    rows = pd.concat([run.rows.assign(corpus=name) for name in ("tts", "real")])
    protocols = [{"settings": {"corpus": c}, "synthetic": c == "tts"} for c in ("tts", "real")]
    run = Run(rows, run.meta | {"swept": ["corpus"], "protocols": protocols})
    summary = pd.read_csv(io.StringIO(written(run)["summary.csv"]))
    assert list(summary["synthetic"]) == list(summary["corpus"] == "tts")
    assert set(drawn(run)) == {"snr_1", "snr_2", "sweep_corpus"}


def bold_in_first_column(markdown):
    rows = [x.split(" | ") for x in markdown.split("## ")[1].splitlines() if x.startswith("|")]
    return [row[0][2:] for row in rows if row[1].startswith("**")]


def test_the_best_is_bold_unless_it_failed(written):
    run = made_up(SWEEP)
    assert bold_in_first_column(written(run)["tables.md"]) == ["ond omega=2"]
    failed = changed(run, "system == 'ond omega=2' and snr_db < 0", pesq_raw=np.nan)
    files = written(failed)
    assert bold_in_first_column(files["tables.md"]) == ["ond omega=1"]
    assert "ond omega=2 & 24 failed" in files["tables.tex"]
    lower = Run(run.rows, run.meta | {"scores": {"pesq_raw": described("X", "", (0, 9), False)}})
    assert bold_in_first_column(written(lower)["tables.md"]) == ["noisy"]


def test_names_stay_text(written):
    run = hostile_run()
    files = written(run)
    assert HOSTILE in shown(run, 200)
    assert r"=\[b\]\$\\x{\_^\$ \& 50% \#\|\*\<i\>\~" in files["tables.md"]
    assert f"'{HOSTILE}" in set(pd.read_csv(io.StringIO(files["summary.csv"]))["system"])
    assert f"'{HOSTILE}" in set(pd.read_csv(io.StringIO(files["comparisons.csv"]))["first"])
    assert markup.latex_text("a_b\n\\c--50%") == r"a\_b \textbackslash{}c-{}-50\%"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(written, tmp_path):
    run = hostile_run()
    rows = pd.concat([run.rows.assign(seed=seed) for seed in range(10)])
    assert written(Run(rows, run.meta | {"swept": ["seed"]}))["tables.tex"].count("caption") > 52
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}"
        r"\begin{document}\input{tables}\end{document}"
    )
    command = ["pdflatex", "-halt-on-error", "-draftmode", "paper.tex"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, stdin=subprocess.DEVNULL)
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize("width", [50, 80])
def test_wide_tables_are_split_and_lose_no_number(width):
    run = made_up(GRID)
    extra = {f"score_{i}": run.rows["pesq_raw"] + 10 * i for i in range(1, 9)}
    scores = SCORES | {name: described(name) for name in extra}
    run = Run(run.rows.assign(**extra), run.meta | {"scores": scores})
    text = shown(run, width)
    assert max(map(len, text.splitlines())) <= width
    means = run.rows.groupby("system")[list(extra)].mean().to_numpy().ravel()
    assert {f"{mean:.2f}" for mean in means} <= set(text.split())


def test_a_terminal_without_unicode_gets_the_table():
    console = Console(file=io.TextIOWrapper(io.BytesIO(), "ascii"), width=80)
    report.show(hostile_run(), console)
    assert b"ond omega=2" in console.file.buffer.getvalue()


def test_notes():
    clean = {"accuracy": 98.25001, "words": 57}
    protocol = {
        "settings": {},
        "synthetic": False,
        "speakers_shared": True,
        "clean_accuracy": clean,
    }
    run = made_up(SWEEP, protocols=[protocol], notes=["From the runner."])
    assert not any(word in said(run) for word in ("fail", "level", "delay"))
    run = changed(run, "system == 'ss'", level_db=90, delay_ms=16)
    for utterance in 1, 2:
        where = f"system == 'ss' and utterance == '00{utterance}'"
        run = changed(run, where, pesq_raw=np.nan, failure=f"pesq: only 0.{utterance} s")
    text = said(run)
    for fact in [
        "Training and test share speakers",
        "98.3% (57 words)",
        "2 noises at -5, 5 dB SNR, from 12 utterances",
        "ss (8 of 48)",
        "pesq: only 0.1 s (8 rows)",
        "ss (+90.0 dB)",
        "ss (median +16.0 ms, 48 of 48 rows)",
        "From the runner.",
    ]:
        assert fact in text


def test_scored_files_need_no_noisy_input_noise_or_snr(tmp_path):
    run = made_up({"processed": 0}, noises=[""], snrs=[np.nan], protocols=[])
    rows = run.rows[run.rows["system"] == "processed"].assign(pesq_raw=[np.nan] + [2.5] * 11)
    run = Run(rows, run.meta)
    report.write(run, tmp_path)
    assert "processed 1 failed" in said(run)
    left_out = Run(rows.assign(unscorable=["pesq_raw"] + [""] * 11), run.meta)
    assert "processed 2.50†" in said(left_out) and "† Without the files" in said(left_out)
    assert not list(tmp_path.glob("*.png"))


def test_a_footnote_stands_only_under_tables_that_have_its_mark(tmp_path):
    run = made_up({"ss": 0.1})
    clean = run.rows.query("snr_db == 5 and noise == 'car'").assign(snr_db=np.inf, noise="clean")
    run = Run(pd.concat([run.rows, clean]), run.meta)
    run = changed(run, "noise == 'clean' and utterance == '000'", pesq_raw=np.nan)
    report.write(run, tmp_path)
    assert "† Without the mixtures" in (tmp_path / "tables.md").read_text()
    assert "†" not in said(run)


@pytest.mark.parametrize(
    ("where", "values"),
    [
        ("snr_db < 99", {"pesq_raw": np.nan, "words": np.nan}),
        ("system != 'noisy'", {"pesq_raw": np.nan, "words": np.nan}),
        ("snr_db < 99", {"snr_db": np.inf, "noise": "clean"}),
        ("utterance == '000'", {"pesq_raw": np.inf}),
    ],
)
def test_odd_runs_get_a_report_with_no_nan_in_it(written, where, values):
    run = changed(made_up(GRID, noises=["car"], snrs=[5]), where, **values)
    assert "nan" not in written(run)["tables.md"] + shown(run)
    assert "heat_ond" in drawn(run)


def test_a_sweeps_figure_has_the_paired_difference_from_the_best():
    run = made_up(SWEEP)
    means = run.rows.pivot_table("pesq_raw", "utterance", "system")
    interval = ttest_rel(means["ond omega=1"], means["ond omega=2"]).confidence_interval()
    curve, bars, *_ = drawn(run)["sweep_omega"].axes[0].lines
    np.testing.assert_allclose(curve.get_data(), [[1, 2], [np.mean(interval), 0]])
    np.testing.assert_allclose(bars.get_ydata()[:2], interval)


def test_long_names_keep_what_tells_them_apart():
    names = [f"checkpoints/run_{name}/epoch_100.pt" for name in ("small", "medium", "large")]
    assert told_apart(names, 10) == ["small", "medium", "large"]
    alike = [f"{'x' * 20}{i}{'y' * 20}" for i in range(3)]
    assert len(set(told_apart(alike, 10))) == 3


def test_a_heat_map_has_the_first_key_across():
    run = made_up(GRID)
    panel = drawn(run)["heat_ond"].axes[0]
    means = run.rows.pivot_table("pesq_raw", "denoiser.omega", "denoiser.alpha_h")
    np.testing.assert_allclose(panel.collections[0].get_array(), means)
    assert (panel.get_xlabel(), panel.get_ylabel()) == (r"Sparsity $\alpha_h$", "Exponent ω")


def test_a_system_keeps_its_colour_and_shares_it_with_none():
    colours = {}
    for figure in drawn(made_up(SWEEP)).values():
        for legend in figure.legends:
            for text, handle in zip(legend.texts, legend.legend_handles, strict=True):
                assert colours.setdefault(text.get_text(), handle.get_color()) == handle.get_color()
    hues = {round(rgb_to_hsv(to_rgb(colours[name]))[0], 1) for name in SWEEP}
    assert len(hues) == len(SWEEP)
    looks = style.palette({f"{d} {i}": str(d) for d in range(25) for i in range(3)})
    assert len({look.colour for look in looks.values()}) == 75


@pytest.mark.parametrize("gains", [{"ss": 0.1}, {f"method_{i}": i / 50 for i in range(24)}])
def test_no_text_leaves_a_figure(gains):
    for figure in drawn(made_up(gains, noises=list("abcdefgh"))).values():
        with style.styled():
            (left, bottom), (right, top) = figure.get_tightbbox().get_points()
        assert min(left, bottom, *(figure.get_size_inches() - [right, top])) >= 0


def test_the_scope_of_the_means_includes_mixtures_of_unknown_snr():
    run = made_up({"ss": 0.1})
    assert "unknown" not in Analysis(run).protocols[0].scope
    [protocol] = Analysis(changed(run, "snr_db < 0", snr_db=np.nan)).protocols
    assert protocol.scope.endswith("dB SNR and at unknown SNRs")
