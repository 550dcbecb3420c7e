import io
import json
import shutil
import subprocess
import sys
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
import soundfile
from PIL import Image

from bench import store
from bench.cli import main
from bench.pipeline import clip_files
from bench.report import dashboard, figures
from bench.report.analysis import Analysis
from bench.report.dashboard import content, history
from tests.bench.report.made_up import changed, made_up

pytestmark = pytest.mark.slow

HOSTILE = "</script><img src=http://localhost:1/x onerror=alert(1)>{{ 7*7 }} \"'&amp;"
GRID = {f"ond alpha_h={a} omega={w}": a + w / 10 for a in (0, 0.5) for w in (1, 2, 3)}
# With no audio in the cache, every clip has to be denoised again.
SMALL = "denoiser=ss,wiener limit=1 snrs_db=[0,10] sample_rate=8000 metrics=[segsnr] workers=1"
SMALL += " cache_audio_gb=0"


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    folder = tmp_path_factory.mktemp("real") / "run"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("bench.report.write", lambda *_, **__: None)
        assert main([*SMALL.split(), f"out={folder}"]) == 0
    return folder


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def dated(day, gains, **options):
    return made_up(gains, created=f"2027-01-{day:02}T10:00:00+00:00", commit=f"c{day}", **options)


def test_the_page_sorts_and_filters_and_names_stay_text(visit, tmp_path):
    run = changed(made_up({"ss": 0.1} | GRID), "system == 'ss'", system=HOSTILE)
    run = changed(run, "noise == 'car'", noise=HOSTILE)
    broken = "ond alpha_h=0.5 omega=3"
    where = f"system == '{broken}' and utterance == '001'"
    run = changed(run, where, pesq_raw=np.nan, failure=HOSTILE)
    dashboard.write(Analysis(run), tmp_path)
    page, names = visit(tmp_path), "#leaderboard tbody th"

    means = run.rows[run.rows.system != broken].groupby("system").pesq_raw.mean().sort_values()
    assert texts(page, names) == [*means.index[::-1], broken]
    page.get_by_role("button", name="Raw PESQ").click()
    assert texts(page, names) == [*means.index, broken]
    assert texts(page, "#leaderboard .bad") == ["4 failed"]
    assert HOSTILE in texts(page, "#failures td")
    assert page.locator("img").count() == 0
    assert page.is_visible("#synthetic")

    for menu, value in {"noise": HOSTILE, "snr": "-5", "metric": "pesq_raw"}.items():
        page.select_option(f"#{menu}", value)
    rows = run.rows[(run.rows.noise == HOSTILE) & (run.rows.snr_db == -5)]
    means = rows[rows.system != broken].groupby("system").pesq_raw.mean().sort_values()
    assert texts(page, "#leaderboard td:nth-child(2) > span") == [f"{x:.2f}" for x in means]
    assert texts(page, "#curves figcaption") == ["Raw PESQ"]
    heat = [f"{means[f'ond alpha_h={a} omega={w}']:.2f}" for w in (2, 1) for a in (0, 0.5)]
    assert texts(page, "#sweeps td")[1:] == ["1 failed", *heat]

    colours = page.locator("#curves [data-series] path:first-of-type").evaluate_all(
        "all => all.map(p => [p.parentNode.parentNode.dataset.series, p.getAttribute('stroke')])"
    )
    looks = figures.palette_of(Analysis(run).summary, "system")
    assert dict(colours) == {name: looks[name].colour for name in means.index}
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_real_runs_clips_load_and_are_the_audio_that_was_scored(real, visit, cli, tmp_path):
    rows, examples = store.load(real), json.loads((real / "clips/clips.json").read_text())
    means = rows[rows.system != "noisy"].groupby(["noise", "snr_db"]).segsnr.mean().sort_values()
    for example, (noise, snr_db) in zip(examples, means.index[[len(means) // 2, 0]], strict=False):
        assert example["mixture"].startswith(f"{noise}_{snr_db:g}dB/")
        clean, *others = (soundfile.read(real / "clips" / c["audio"])[0] for c in example["clips"])
        scored = rows[(rows.noise == noise) & (rows.snr_db == snr_db)]
        levels = [20 * np.log10(np.linalg.norm(x) / np.linalg.norm(clean)) for x in others]
        assert levels == pytest.approx(list(scored.level_db), abs=0.01)

    # A report has its own copies, and outlives the run.
    assert cli("report", shutil.copytree(real, tmp_path / "copy"), "out=over")[0] == 0
    shutil.rmtree(tmp_path / "copy")
    for folder in real, tmp_path / "over":
        page = visit(folder)
        page.locator(".spectrogram").nth(2).click()
        page.locator("audio").nth(2).evaluate(
            "a => a.readyState > 1 || new Promise((ok, no) => { a.oncanplay = ok; a.onerror = no })"
        )
        seconds = page.locator("audio").nth(2).evaluate("audio => audio.duration")
        assert seconds == pytest.approx(examples[0]["clips"][2]["seconds"], abs=0.01)
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")

    # On a repeat, the clips come from the cache and nothing slow is imported for the page.
    script = (
        "import sys, bench.cli, bench.pipeline.workers, bench.report;"
        "bench.pipeline.workers.Workers._start = None; bench.report.write = lambda *_, **__: None;"
        "assert bench.cli.main(sys.argv[1:]) == 0;"
        "assert not {'matplotlib', 'scipy.signal', 'librosa.core.spectrum'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, *SMALL.split(), "out=again"], check=True)
    assert json.loads((tmp_path / "again/clips/clips.json").read_text()) == examples


def test_regressions_are_marked_and_only_comparable_runs_are_joined(visit, cli, tmp_path):
    runs = {
        "d": changed(dated(4, {"ond": 0.2}), "system == 'ond' and snr_db == 5", pesq_raw=np.nan),
        "a": dated(1, {"ond": 0.5}),
        "c": dated(3, {"ond": 0.2}),
        "other data": dated(2, {"ond": 0.1}, noises=["rain"]),
    }
    for name, run in runs.items():
        store.save(run, tmp_path / name)
    assert cli("report", *runs)[0] == 0
    page = visit(tmp_path / "results/report")
    page.select_option("#metric", "pesq_raw")
    assert texts(page, "#history tbody th") == ["d", "c"]
    assert texts(page, "#history tbody .bad") == ["newly failing", "worse"]
    assert "c3" in page.text_content("#history g:has(> circle.alarm) > title")
    assert page.locator("#history path.alarm").count() == 1
    assert page.locator("#history [data-series=ond] path[fill=none]").count() == 1
    assert "other data is comparable with no earlier run" in page.text_content("#history")
    page.select_option("#run", label="other data")
    assert "rain noise" in page.text_content("#leaderboard")


def test_a_system_is_judged_against_the_last_run_that_has_it():
    steps = history.of([made_up({"ond": 0.5}), made_up({"ss": 0.1}), made_up({"ond": 0.2})])
    assert not steps[1]["regressions"]
    assert {(system, j) for _, system, _, j in steps[2]["baselines"]} == {("noisy", 1), ("ond", 0)}
    assert {(r["system"], r["baseline"]) for r in steps[2]["regressions"]} == {("ond", 0)}


def verdict_on(*runs):
    return history.verdict(history.of(list(runs)), [f"day{i}" for i in range(1, len(runs) + 1)])


def only(score, run):
    return store.Run(run.rows, run.meta | {"scores": {score: run.meta["scores"][score]}})


def test_a_run_that_lacks_a_score_hides_no_fall_in_it():
    good, bad = made_up({"ond": 1.5}), made_up({"ond": -1})
    text = verdict_on(good, only("accuracy", good), bad)["text"]
    assert text == "Regression in day3, against day1: ond."
    assert "cannot be judged" in verdict_on(only("pesq_raw", good), only("accuracy", bad))["text"]


def test_a_renamed_system_gets_no_all_clear():
    verdict = verdict_on(made_up({"ss": 0.1, "ond": 1.5}), made_up({"ss": 0.1, "Ours": -1}))
    assert not verdict["is_clear"]
    assert "no run before it has Ours" in verdict["text"]


def test_small_steps_down_add_up_to_a_regression():
    runs = [made_up({"ond": 0.5 - 0.015 * day}) for day in range(5)]
    assert verdict_on(*runs[:2])["is_clear"]
    assert verdict_on(*runs)["text"] == "Regression in day5, against day1: ond."


def test_means_over_more_mixtures_are_not_joined():
    run = made_up({"ond": 0.5})
    first, second = history.of([store.Run(run.rows[run.rows.snr_db == 5], run.meta), run])
    assert second["differences"] and not second["baselines"] and not first["differences"]


def test_confusions_count_aligned_words():
    heard = ["one two", "two", "one nine", "one two two"]
    rows = pd.DataFrame({"system": "a", "snr_db": 0, "transcript": "one two", "recognized": heard})
    matrix = [[3, 0, 0, 1], [0, 3, 1, 0], [0, 1, 0, 0]]  # heard: one, two, other, nothing
    assert content.confusions(rows) == {"words": ["one", "two"], "matrices": {"a": matrix}}


def test_a_loud_long_clip_is_cut_and_turned_down_and_says_so():
    tone = 4 * np.sin(2 * np.pi * 1000 * np.arange(12 * 8000) / 8000, dtype=np.float32)
    archive = ZipFile(io.BytesIO(clip_files.encode(tone, 8000, range_db=70)))
    facts, (audio, _) = json.loads(archive.read("json")), soundfile.read(archive.open("wav"))
    assert (facts["seconds"], facts["whole_seconds"]) == (10, 12)
    assert audio * 10 ** (facts["turned_down_db"] / 20) == pytest.approx(tone[:80_000], abs=1e-3)
    column = np.asarray(Image.open(archive.open("png")))[::-1, 100]
    assert np.flatnonzero(column == column.max()).mean() * 4000 / (len(column) - 1) == 1000


def test_report_finishes_a_run_and_spares_what_is_not_its_own(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(figures, "files", lambda results: {"snr.png": b""})
    for day in 1, 2:
        store.save(dated(day, {"ss": 0.1}), tmp_path / f"runs/{day}")
    assert cli("report", "runs/1")[0] == 0
    written = {path.name for path in (tmp_path / "runs/1").iterdir()}
    assert written > {"index.html", "tables.md", "snr.png"}

    (tmp_path / "site").mkdir()
    (tmp_path / "site/index.html").write_text("mine")
    causes = {"site": "is not empty", "site/index.html": "is a file", "runs/1": "holds a run"}
    for out, cause in causes.items():
        status, printed = cli("report", "runs/1", "runs/2", f"out={out}")
        assert status == 2 and cause in printed
    assert (tmp_path / "site/index.html").read_text() == "mine"
    for _ in range(2):
        assert cli("report", *(tmp_path / "runs").iterdir(), "out=runs/all")[0] == 0

    (tmp_path / "runs/2/clips").mkdir()
    (tmp_path / "runs/2/clips/clips.json").write_text('[{"clips": [{"audio": "../run.json"}]}]')
    for words, cause in [
        ([], "at least one"),
        (["site"], "not a finished"),
        (["runs/2"], "damaged"),
    ]:
        status, printed = cli("report", *words)
        assert status == 2 and cause in printed
