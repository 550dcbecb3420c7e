import copy
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

# The tests run in parallel processes, in which BLAS threads would only compete.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# A shell's background job ignores Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def data():
    """The folder of real speech, real noise and outside reference results."""
    if "BENCH_TEST_DATA" not in os.environ:
        pytest.skip("BENCH_TEST_DATA does not name a folder of reference data")
    return Path(os.environ["BENCH_TEST_DATA"]).resolve()


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    """One empty cache for the whole session, shared by pytest's processes."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BENCH_CACHE", str(folder))
        yield folder


@pytest.fixture(scope="session", autouse=True)
def composed_once():
    """Hydra takes a quarter of a second to compose, and our own files stay the same throughout."""
    from bench.config import composition

    compose, known = composition.compose, {}

    def remembering(catalogue, choices):
        if catalogue.own_folders:
            return compose(catalogue, choices)
        if (key := tuple(choices.items())) not in known:
            known[key] = compose(catalogue, choices)
        return copy.deepcopy(known[key])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(composition, "compose", remembering)
        yield


@pytest.fixture(scope="session")
def manifest():
    from bench.corpus.embedded import Embedded

    return Embedded().load()


@pytest.fixture(scope="session")
def speech(manifest):
    """A digit string at 8 kHz, with a pause at each end."""
    return manifest.split("dev")[0].audio.read(8000)


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs the command line in an empty folder, and returns its exit status and all it printed."""
    from bench.cli import main

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def call(*words):
        status = main([str(word) for word in words])
        return status, "".join(capsys.readouterr())

    return call


@pytest.fixture(scope="session")
def ffmpeg():
    """Runs the ffmpeg program, and returns what it wrote to its standard output."""
    if not shutil.which("ffmpeg"):
        pytest.skip("needs the ffmpeg program")
    return lambda *words: subprocess.check_output(["ffmpeg", "-v", "fatal", "-y", *map(str, words)])
