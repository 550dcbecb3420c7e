import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile


@pytest.fixture
def quick(cli, monkeypatch):
    """As `cli`, but it writes no tables or figures, and what it printed is on one line."""
    monkeypatch.setattr("bench.report.write", lambda *_, **__: None)

    def call(*words):
        status, printed = cli(*words)
        return status, " ".join(printed.split())

    return call


@pytest.fixture
def plug_in(cli, tmp_path, monkeypatch):
    """Saves code as the user's module `own`, in the command's folder."""
    monkeypatch.syspath_prepend(tmp_path)
    yield Path("own.py").write_text
    sys.modules.pop("own", None)


@pytest.fixture
def wav(cli):
    """Writes a float WAV file, named without its suffix, below the command's folder."""

    def write(name, audio, rate=8000):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(f"{name}.wav", audio, rate, "FLOAT")

    return write


@pytest.fixture(scope="session")
def pairs(manifest):
    """Eight digit strings at 8 kHz, each clean and with white noise at about 5 dB."""
    clean = [utterance.audio.read(8000) for utterance in manifest.split("dev")[:8]]
    rng = np.random.default_rng(0)
    return [(x, x + rng.normal(0, 0.025, len(x)).astype(np.float32)) for x in clean]


@pytest.fixture(scope="session", autouse=True)
def warm_workers():
    """A process starts one server for all its workers. It imports what many tests' workers need."""
    from bench.pipeline import fork_server

    fork_server.start([*fork_server.FOR_SCORING, "filelock", "numba", "pesq", "yaml"])
