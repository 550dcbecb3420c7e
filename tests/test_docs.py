"""The manual's commands work as they are written."""

import re
import shlex
from pathlib import Path

import pytest

import bench

ROOT = Path(__file__).parents[1]


@pytest.mark.slow
def test_the_newcomers_page_gives_its_table(cli):
    page = (ROOT / "docs/your-denoiser.md").read_text()
    Path("my_method.py").write_text(re.search(r"```python\n(.*?)```", page, re.S)[1])
    for command in re.findall(r"```sh\npython -m bench (.*?)```", page, re.S):
        status, printed = cli(*shlex.split(command.replace("\\\n", "")))
        assert status == 0, printed
    means = bench.load("first").groupby("denoiser").segsnr.mean()
    assert set(means.index) == {"noisy", "function", "vadnd", "logmmse"}
    assert means["function"] > means["noisy"]
    assert bench.load("second").system.nunique() == 4


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("results/*/README.md")]:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name} links to {name}"
            assert not anchor or anchor in anchors(target), f"{page.name} links to {name}#{anchor}"


def test_help_fits_a_screen_and_list_names_every_denoiser(cli):
    lines = cli("--help")[1].splitlines()
    assert len(lines) <= 24
    assert max(map(len, lines)) <= 100
    listed = cli("list")[1]
    assert all(f"  {path.stem} " in listed for path in ROOT.glob("conf/denoiser/[a-z]*.yaml"))


def test_the_python_page_runs_as_a_notebook(cli):
    cells = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)
    names = {}
    for cell in cells:
        exec(cell, names)
    gains = names["results"].summary.query("score == 'stoi' and condition == 'overall'")
    assert list(gains.system) == ["noisy", "mine", "classic"]
    assert gains.gain_high.notna().all()
    assert Path("my-run/index.html").exists()


def test_the_architecture_page_names_real_files_and_every_layer():
    page = (ROOT / "docs/architecture.md").read_text()
    for name in re.findall(r"`([\w/]+(?:/|\.py))`", page):
        assert (ROOT / "bench" / name).exists() or (ROOT / name).exists(), name
    layers = [path for path in (ROOT / "bench").iterdir() if not path.name.startswith("_")]
    assert all(f"`{path.name}" in page for path in layers)
    assert sum(path.is_file() for path in layers) <= 8
