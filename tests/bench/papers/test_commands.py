"""A user's own experiments, from the command line."""

import json
import shutil

import pandas as pd
import pytest

from bench import load
from bench.config import sweep
from bench.config.arguments import Arguments
from bench.corpus.selection import Selection
from bench.errors import BenchError
from bench.settings import from_config

MINE = """\
about: <b>Mine</b> | yours
overrides: metrics=[segsnr] snrs_db=[0] test_noises=[car] limit=6 sample_rate=8000 workers=1
sweeps:
  - denoiser=wiener denoiser.gain_floor_db=-15,-1
  - denoiser=wiener
margins: {segsnr: 0.5}
claims:
  - statement: A lower floor removes more noise
    first: {gain_floor_db: -15}
    second: {gain_floor_db: -1}
"""


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine/experiment").mkdir(parents=True)

    def write(**texts):
        for name, text in texts.items():
            (tmp_path / f"mine/experiment/{name}.yaml").write_text(text)
        return f"--config-dir={tmp_path / 'mine'}"

    return write


def test_own_experiments_run_survive_a_failure_and_gather(cli, mine, tmp_path, monkeypatch):
    monkeypatch.setattr("bench.report.write", lambda *_, **__: None)  # slow, and tested elsewhere
    folder = mine(broken=MINE + "layout: math.sqrt\n", good=MINE)
    assert "<b>Mine</b>" in cli("list", folder)[1]
    status, text = cli("experiment=broken,good", folder, "out=run")
    assert status == 1
    assert "error: broken: TypeError" in text
    assert len(load("run/good")) == len(load("run/broken")) == 3 * 6
    [claim] = json.loads((tmp_path / "run/good/experiment.json").read_text())["claims"]
    assert claim["verdict"] == "reproduced"

    assert cli("papers", "run", "out=report")[0] == 0
    assert "Failed: TypeError" in (tmp_path / "report/claims.md").read_text()
    (tmp_path / "report/README.md").write_text("kept")
    assert cli("papers", "run/good", "out=report")[0] == 0
    texts = {path.name: path.read_text() for path in (tmp_path / "report").iterdir()}
    assert texts["README.md"] == "kept"
    assert not any(
        str(tmp_path) in text or "broken" in text.replace("=broken,", "") for text in texts.values()
    )
    assert "<b>Mine" not in texts["index.html"] + texts["claims.md"]
    assert cli("papers", "run/good", "out=mine")[0] == 2

    shutil.copytree("run/good", "other")
    record = json.loads((tmp_path / "other/experiment.json").read_text()) | {"corpus": "an4"}
    record["claims"][0]["verdict"] = "mixed"
    (tmp_path / "other/experiment.json").write_text(json.dumps(record))
    (tmp_path / "report/README.md").write_text("# What held\n\n<script>x</script>")
    assert cli("papers", "run/good", "other", "out=report")[0] == 0
    assert "more noise | reproduced | mixed |" in (tmp_path / "report/claims.md").read_text()
    page = (tmp_path / "report/index.html").read_text()
    assert ("<h1>What held</h1>" in page, "<script>" in page) == (True, False)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("gain_floor_db=-15", "gain_flor_db=-15", "Did you mean denoiser.gain_floor_db"),
        ("[car]", "[cat]", "test_noises: no ['cat']"),
        ("[0]", "[0, 5]", "without spaces"),
        ("margins: {segsnr: 0.5}", "", "claims need their scores"),
        ("{gain_floor_db: -1}", "wiener", "keys and values"),
        ("sweeps:", "experiments: [bad]\nsweeps:", "includes itself"),
    ],
)
def test_a_bad_experiment_stops_all_before_any_work(cli, mine, tmp_path, old, new, message):
    folder = mine(good=MINE, bad=MINE.replace(old, new))
    status, text = cli("experiment=good,bad", folder, "out=run")
    assert (status, message in text) == (2, True), text
    assert not (tmp_path / "run").exists()


def dataset_of(config):
    return from_config(Selection, config).load()


def test_test_noises_choose_the_mixtures_and_leave_training_alone():
    words = ["denoiser=ond", "denoiser.supervision=none", "limit=1", "noise.types=[car,factory]"]
    [job] = sweep.jobs(Arguments.parse(words))
    whole, part = (dataset_of(job.config | {"test_noises": n}) for n in (None, ["Car"]))
    assert [m.digest for m in part.mixtures] == [
        m.digest for m in whole.mixtures if m.noise == "car"
    ]
    assert len(part.training_data.noise(None)) == 2
    unseen = dataset_of(job.config | {"test_noises": ["subway"]})
    assert {mixture.noise for mixture in unseen.mixtures} == {"subway"}
    assert unseen.training_data.noise(None) == part.training_data.noise(None)


def test_test_noises_choose_among_ready_made_mixtures(cli):
    assert cli("mix", "made", "limit=1", "snrs_db=[0]", "noise.types=[car,factory]")[0] == 0
    words = ["corpus=csv", "corpus.path=made/mixtures.csv", "test_noises=car"]
    [job] = sweep.jobs(Arguments.parse(words))
    assert [mixture.noise for mixture in dataset_of(job.config).mixtures] == ["car"]
    with pytest.raises(BenchError, match="choose from car, factory"):
        dataset_of(job.config | {"test_noises": ["city"]})


@pytest.mark.slow
def test_an_aurora_owner_gets_the_official_table_beside_the_measured_one(cli, tmp_path):
    assert "mean_normalisation: false" in cli("experiment=aurora2_baseline", "--cfg")[1]
    assert cli("experiment=aurora2_baseline", "corpus=embedded", "limit=1", "out=run")[0] == 0
    table = pd.read_csv(tmp_path / "run/aurora2_baseline.csv").set_index(["source", "snr"])
    official = [69.49, 49.89, 60.60, 65.39, 61.34]
    assert list(table.loc["Official", "0 to 20 dB"][:5]) == pytest.approx(official, abs=0.006)
    rows = load("run").query("system == 'noisy' and noise == 'car' and 0 <= snr_db <= 20")
    errors = rows[["substitutions", "deletions", "insertions"]].to_numpy().sum()
    expected = 100 * (1 - errors / rows.words.sum())
    assert table.car["Measured", "0 to 20 dB"] == pytest.approx(expected, abs=1e-3)
