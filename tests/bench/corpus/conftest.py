from functools import cache

import numpy as np
import pytest
import soundfile

from bench.config.catalogue import CONF, read_yaml
from bench.corpus.selection import Selection
from bench.settings import construct


@pytest.fixture
def tone():
    """Writes a tone at a path and returns its samples, which 8 bits hold exactly."""

    def write(path, hertz=440, rate=8000, seconds=0.05, **layout):
        samples = np.round(32 * np.sin(2 * np.pi * hertz / rate * np.arange(seconds * rate))) / 128
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, samples, rate, **layout)
        return samples

    return write


@pytest.fixture
def dataset():
    """A dataset from the shipped configuration files, without the cost of composing them."""
    read = cache(read_yaml)

    def make(corpus, keys=None, *, noise=("synthetic", {}), **settings):
        groups = {"corpus": (corpus, keys), "noise": noise}
        values = {
            group: read(CONF / group / f"{name}.yaml") | {"name": name} | (given or {})
            for group, (name, given) in groups.items()
        }
        plain = ("snrs_db", "split", "seed", "distortions", "training_speech")
        values |= {key: read(CONF / "config.yaml")[key] for key in plain}
        values |= {"limit": None, "folds": None, "distortion": {}}
        values["sample_rate"] = values["corpus"].get("default_sample_rate")
        return construct(Selection, values | {"test_noises": None} | settings, "").load()

    return make
