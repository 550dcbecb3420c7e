"""The page's own statistics, its address, and what it says across runs, in Chromium."""

import csv
import io

import numpy as np
import pandas as pd
import pytest

from bench import store
from bench.report import dashboard
from bench.report.analysis import Analysis
from bench.stats.pairing import pair
from bench.stats.reference import against
from tests.bench.report.made_up import changed, made_up

pytestmark = pytest.mark.slow

GAINS = {"ss": 0.1, "wiener": 0.11, "ond": 0.5}
AGAINST = """([score, reference, noise, snr]) => against(
    view.protocol, view.run.scores.find((each) => each.name === score), reference, noise, snr)"""


@pytest.fixture
def page_of(visit, tmp_path):
    def open_run(run):
        dashboard.write(Analysis(run), tmp_path)
        return visit(tmp_path)

    return open_run


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def verdicts(page):
    cells = texts(page, "#leaderboard td:nth-child(2) .verdict")
    return dict(zip(texts(page, "#leaderboard tbody th"), cells, strict=True))


def with_speakers():
    run = made_up(GAINS)
    rows = run.rows.assign(speaker=(run.rows.utterance.astype(int) % 6).astype(str))
    return store.Run(rows, run.meta | {"resample": "speaker"})


def with_seeds():
    runs = [made_up(GAINS | {"ond": 0.3 + seed / 10}, seed=seed) for seed in range(3)]
    rows = pd.concat([run.rows.assign(seed=seed) for seed, run in enumerate(runs)])
    return store.Run(rows, runs[0].meta)


def with_failures():
    run = changed(made_up(GAINS), "system == 'ss' and noise == 'babble'", pesq_raw=np.nan)
    return changed(run, "utterance == '003'", pesq_raw=np.nan)


def with_a_gain_from_level_and_a_tiny_one():
    run = made_up(GAINS)
    rows = run.rows.copy()
    noisy = rows.pesq_raw[rows.system == "noisy"].to_numpy()
    rows.loc[rows.system == "wiener", "pesq_raw"] = noisy + 0.01
    matched = rows.pesq_raw.copy()
    matched[rows.system == "ond"] = noisy
    rows[run.scores["pesq_raw"].level_matched_column] = matched
    return store.Run(rows, run.meta)


def test_the_pages_differences_and_verdicts_are_those_of_python(page_of):
    seen = set()
    for make in with_speakers, with_seeds, with_failures, with_a_gain_from_level_and_a_tiny_one:
        run = make()
        page, unit = page_of(run), Analysis(run).protocols[0].unit
        filtered = run.rows.query("noise == 'car' and snr_db == 5")
        for rows, condition in (run.rows, ["", ""]), (filtered, ["car", "5"]):
            for score in "pesq_raw", "accuracy":
                for reference in "noisy", "wiener":
                    expected = against(pair(rows), run.scores[score], reference, unit)
                    found = pd.DataFrame(page.evaluate(AGAINST, [score, reference, *condition]))
                    found = found[found.verdict != ""]
                    assert list(found.verdict) == list(expected.verdict)
                    np.testing.assert_allclose(
                        found[["value", "low", "high"]].astype(float),
                        expected[["difference", "low", "high"]],
                        atol=1e-4,
                    )
                    seen |= set(found.verdict)
    assert len(seen) == 6


def test_only_a_lead_that_is_shown_is_marked(page_of):
    page = page_of(made_up({"ss": 0.3, "ond": 0.3}))
    page.select_option("#metric", "pesq_raw")
    assert not page.locator("#leaderboard .best").count()
    assert "is not shown to beat" in page.text_content(".leads")
    page = page_of(made_up(GAINS))
    assert texts(page, "#leaderboard tr:has(.best) th") == ["ond"]


def test_the_address_keeps_the_view_through_reload_and_back(page_of):
    page = page_of(made_up(GAINS))
    first = verdicts(page)
    page.select_option("#reference", "ss")
    page.select_option("#noise", "car")
    page.get_by_role("button", name="Raw PESQ").click()
    page.select_option("#system", "ond")
    chosen, recordings = verdicts(page), page.text_content("#utterances")
    assert chosen == {
        "noisy": "worse",
        "ss": "reference",
        "wiener": "inconclusive",
        "ond": "better",
    }
    page.reload()
    assert list(verdicts(page).items()) == list(chosen.items())
    assert page.text_content("#utterances") == recordings
    for _ in range(4):
        page.go_back()
    assert list(verdicts(page).items()) == list(first.items())
    assert page.input_value("#noise") == ""


def test_the_table_on_screen_is_copied_and_names_stay_text(page_of):
    run = changed(made_up(GAINS), "system == 'ss'", system="=a_b|50%")
    page, copied = page_of(run), {}
    page.select_option("#snr", "5")
    for name in "LaTeX", "Markdown", "CSV":
        page.get_by_role("button", name=name).click()
        copied[name] = page.input_value("textarea")
    assert r"=a\_b\textbar{}50\%" in copied["LaTeX"]
    assert r"| =a\_b\|50% |" in copied["Markdown"]
    lines = {line["System"]: line for line in csv.DictReader(io.StringIO(copied["CSV"]))}
    mean = run.rows.query("system == '=a_b|50%' and snr_db == 5").pesq_raw.mean()
    assert lines["'=a_b|50%"]["Raw PESQ"] == f"{mean:.2f}"


def test_recordings_are_ranked_by_gain_and_the_keyboard_reaches_each(page_of):
    run = made_up({"ond": 0.1})
    scores = run.rows.pivot_table("pesq_raw", ["utterance", "noise", "snr_db"], "system")
    gains = (scores.ond - scores.noisy).sort_values()
    names = [
        f"{u}, {noise} at {snr:g} dB".replace("-", "\N{MINUS SIGN}")
        for u, noise, snr in gains.index
    ]
    page = page_of(run)
    assert texts(page, "#utterances figure:has-text('Most helped') tbody th") == names[:-6:-1]
    assert texts(page, "#utterances figure:has-text('Most harmed') tbody th")[0] == names[0]
    page.focus("#utterances .chart")
    page.keyboard.press("End")
    assert page.text_content("#utterances output") == f"{names[-1]}: {gains.iloc[-1]:+.2f}"
    page.locator("#curves .chart").first.press("ArrowRight")
    mean = run.rows.query("system == 'noisy' and snr_db == -5").pesq_raw.mean()
    assert f"{mean:.2f}" in texts(page, "#curves output")[0]


def test_a_sweep_over_protocols_pairs_within_each(page_of):
    runs = {"near": made_up({"ss": 0.5}), "far": made_up({"ss": -0.5})}
    rows = pd.concat([run.rows.assign(corpus=name) for name, run in runs.items()])
    protocols = [{"settings": {"corpus": name}, "synthetic": False} for name in runs]
    page = page_of(
        store.Run(rows, runs["near"].meta | {"swept": ["corpus"], "protocols": protocols})
    )
    assert verdicts(page)["ss"] == "better"
    page.select_option("#protocol", index=1)
    page.reload()
    assert verdicts(page)["ss"] == "worse"


def test_300_settings_give_one_answer_and_a_verdict_each(page_of):
    grid = {f"ond alpha_h={a} omega={w}": 0 for a in range(20) for w in range(15)}
    page = page_of(made_up(grid | {"ond alpha_h=19 omega=7": 1}, utterances=8, noises=["car"]))
    answer = texts(page, "#settings .answer")[0]
    assert "alpha_h=19 omega=7 is best" in answer
    assert "at the largest alpha_h." in answer
    page.select_option("#reference", "ond alpha_h=19 omega=7")
    assert list(verdicts(page).values()) == ["reference", *["worse"] * 300]


@pytest.fixture
def history(visit, cli, tmp_path):
    def open_runs(*runs):
        for day, run in enumerate(runs, 1):
            meta = run.meta | {"created": f"2027-01-{day:02}T10:00:00+00:00"}
            store.save(store.Run(run.rows, meta), tmp_path / f"day{day}")
        assert cli("report", *tmp_path.glob("day*"), "out=all")[0] == 0
        return visit(tmp_path / "all")

    return open_runs


def test_no_menu_turns_a_regression_into_an_all_clear(history):
    good = made_up({"ond": 1.5})
    page = history(good, changed(good, "system == 'ond' and noise == 'car'", pesq_raw=1.0))
    headline = "Regression in day2, against day1: ond."
    assert texts(page, "#history p")[0] == headline
    page.locator("#history tbody summary").first.click()
    assert page.locator("#history tbody details div").first.is_visible()
    assert {"day1", "day2"} <= set(texts(page, "#history .chart text"))
    page.select_option("#metric", "pesq_relative")
    assert texts(page, "#history tbody th") == ["day2"]
    page.select_option("#noise", "babble")
    assert not texts(page, "#history tbody th")
    assert page.text_content("#history .headline") == headline
    assert "The filters hide" in page.text_content("#history")


@pytest.mark.parametrize(
    ("later", "headline"),
    [
        ([{"gains": {"ond": 0.5}}], "No regression in day2, against day1."),
        ([{"gains": {"ond": 0}, "noises": ["rain"]}], "day2 cannot be judged"),
        ([{"gains": {"ond": 0}}] * 2, "Earlier, there was a regression in day2."),
    ],
)
def test_an_all_clear_needs_a_comparison_and_no_earlier_fall(history, later, headline):
    page = history(made_up({"ond": 0.5}), *(made_up(**each) for each in later))
    assert headline in page.text_content("#history .headline")


def test_on_a_dark_phone_verdicts_and_names_are_in_view_and_files_are_linked(history, tmp_path):
    page = history(made_up({"ond": 1}), made_up({"ond": 0}))
    page.set_viewport_size({"width": 390, "height": 800})
    page.emulate_media(color_scheme="dark")
    page.reload()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    for selector in "#history tbody .bad", "#leaderboard tbody th", "#leaderboard .verdict":
        box = page.locator(selector).first.bounding_box()
        assert 0 <= box["x"] < box["x"] + box["width"] <= 390
    paper, ink = page.evaluate(
        "['backgroundColor', 'color'].map((k) => getComputedStyle(document.body)[k].match(/\\d+/g))"
    )
    assert max(map(int, paper)) < 50 < 200 < min(map(int, ink))
    link = page.get_by_role("link", name="scores.csv").evaluate("link => link.href")
    assert link == (tmp_path / "day2/scores.csv").as_uri()


def test_a_distortion_is_a_filter_with_verdicts_of_its_own(page_of):
    runs = {"none": made_up({"ss": 0.5}), "opus": made_up({"ss": -0.5})}
    rows = pd.concat([run.rows.assign(distortion=name) for name, run in runs.items()])
    page = page_of(store.Run(rows, runs["none"].meta))
    assert verdicts(page)["ss"] == "inconclusive"
    assert texts(page, "#distortions thead th")[:3] == ["System", "none", "opus"]
    page.select_option("#distortion", "opus")
    page.select_option("#snr", "5")
    page.reload()
    assert verdicts(page)["ss"] == "worse"
    mean = runs["opus"].rows.query("system == 'ss' and snr_db == 5").pesq_raw.mean()
    assert texts(page, "#leaderboard td:nth-child(2) > span")[1] == f"{mean:.2f}"
