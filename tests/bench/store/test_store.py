import csv
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from bench import report, store
from bench.errors import BenchError
from bench.store import Run
from tests.bench.report.made_up import made_up

STORED = Path(__file__).parent / "format_1"
FORMULAS = ["=1+1", "+1", "-x", "@SUM(A1)", "\t=1", "\r=1", " =1"]
AWKWARD = [
    *FORMULAS,
    "007",
    "NA",
    "nan",
    "1e3",
    "",
    " ",
    "'",
    "'=1",
    "it's",
    'a,"b"',
    "a\nb",
    "é語",
]


@pytest.fixture
def run():
    return made_up({"ss": 0.1, "ond n_bases=50": 0.2})


@pytest.fixture
def folder(run, tmp_path):
    store.save(run, tmp_path / "run")
    return tmp_path / "run"


def test_rows_and_meta_come_back(run, folder):
    opened = store.open_run(folder)
    assert_frame_equal(opened.rows, run.rows, check_dtype=False, check_exact=True)
    assert opened.meta.items() >= (run.meta | {"format": 1, "tool": "denoise-bench"}).items()
    assert sorted(path.name for path in folder.iterdir()) == ["run.json", "scores.csv"]


def test_floats_come_back_bit_for_bit(run, tmp_path):
    values = np.random.default_rng(0).bytes(8 * len(run.rows))
    values = np.nan_to_num(np.frombuffer(values))
    values[:4] = np.inf, -0.0, 5e-324, 0.1 + 0.2
    store.save(Run(run.rows.assign(pesq_raw=values), run.meta), tmp_path)
    assert store.load(tmp_path)["pesq_raw"].to_numpy().tobytes() == values.tobytes()


@pytest.mark.parametrize("column", ["utterance", "failure", "denoiser.n_bases"])
def test_text_comes_back_and_is_never_a_formula(run, tmp_path, column):
    rows = run.rows[: len(AWKWARD)].assign(**{column: AWKWARD})
    store.save(Run(rows, run.meta), tmp_path)
    assert list(store.load(tmp_path)[column]) == AWKWARD
    with (tmp_path / "scores.csv").open(newline="", encoding="utf-8") as file:
        cells = [row[column] for row in csv.DictReader(file)]
    assert cells[: len(FORMULAS)] == [f"'{text}" for text in FORMULAS]


def test_none_and_empty_text_mean_the_same(run):
    rows = run.rows[:3].assign(failure=[None, "", "x"], **{"denoiser.n_bases": [None, "", 5]})
    rows = Run(rows, run.meta).rows
    assert list(rows["failure"]) == ["", "", "x"]
    np.testing.assert_array_equal(rows["denoiser.n_bases"], [np.nan, np.nan, 5])


def test_a_run_never_overwrites_a_run(run, folder):
    before = (folder / "scores.csv").read_bytes()
    with pytest.raises(BenchError, match="already holds a run"):
        store.save(Run(run.rows[:1], run.meta), folder)
    assert (folder / "scores.csv").read_bytes() == before


@pytest.mark.parametrize("name", ["thesis.tex", "scores.csv"])
def test_a_folder_that_is_not_ours_is_left_alone(run, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(BenchError, match=name):
        store.save(run, tmp_path)
    with pytest.raises(BenchError, match="is a file"):
        store.save(run, tmp_path / name / "run")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("stop_at", ["scores.csv", "run.json"])
def test_an_interrupted_save_is_no_run_and_can_be_repeated(run, tmp_path, monkeypatch, stop_at):
    replace = Path.replace

    def interrupted(path, target):
        if target.name == stop_at:
            raise KeyboardInterrupt
        return replace(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", interrupted)
        store.save(run, tmp_path)
    with pytest.raises(BenchError, match="not a finished run"):
        store.open_run(tmp_path)
    store.save(run, tmp_path)
    assert len(store.load(tmp_path)) == len(run.rows)


def test_one_of_several_simultaneous_saves_wins(run, tmp_path):
    with ThreadPoolExecutor(4) as pool:
        saves = {
            n: pool.submit(store.save, Run(run.rows[:n], run.meta), tmp_path) for n in (1, 2, 3, 4)
        }
    [winner] = [n for n, save in saves.items() if not isinstance(save.exception(), BenchError)]
    opened = store.open_run(tmp_path)
    assert len(opened.rows) == opened.meta["rows"] == winner


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("run.json", lambda t: t.replace('"format": 1', '"format": 2'), "format 2.*Upgrade"),
        ("run.json", lambda t: t[:40], "run.json is damaged"),
        ("run.json", lambda t: "[]", "not written by denoise-bench"),
        ("run.json", lambda t: t.replace('"swept"', '"x"'), "'swept' is missing"),
        ("run.json", lambda t: t.replace('"range"', '"x"'), "pesq_raw.*range"),
        ("scores.csv", lambda t: "", "scores.csv is damaged"),
        ("scores.csv", lambda t: t + "Total,,,,,,,288\n", "row 145 names no system"),
        ("scores.csv", lambda t: t[:-25], "cut short"),
        ("scores.csv", lambda t: t.replace("pesq_raw", "x"), "no column 'pesq_raw'"),
        ("scores.csv", lambda t: t.replace(",-5.0,", ",low,"), "'snr_db' holds text"),
    ],
)
def test_damage_is_named(folder, name, damage, message):
    (folder / name).write_text(damage((folder / name).read_text()))
    with pytest.raises(BenchError, match=message):
        store.open_run(folder)


def test_missing_things_are_named(folder):
    with pytest.raises(BenchError, match="is not a folder"):
        store.load(folder / "elsewhere")
    (folder / "scores.csv").unlink()
    with pytest.raises(BenchError, match=r"no scores\.csv"):
        store.load(folder)


def test_rows_that_were_removed_get_a_note(folder):
    pd.read_csv(folder / "scores.csv", dtype=str)[:100].to_csv(folder / "scores.csv", index=False)
    assert "it has 100 rows, and the run wrote 144" in store.open_run(folder).meta["notes"][0]


def test_a_run_of_format_1_still_opens(tmp_path):
    """Never write this folder again: it stands for the runs that users have kept."""
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    assert json.loads((tmp_path / "run.json").read_text())["format"] == 1
    run = store.open_run(tmp_path)
    assert list(run.rows["utterance"].unique()) == ["000", "001"]
    report.write(run, tmp_path)
    assert "| ond omega=2 |" in (tmp_path / "tables.md").read_text(encoding="utf-8")
