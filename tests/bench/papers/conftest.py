"""Made-up runs of the real experiments: their own systems, with gains that a test chooses."""

import itertools
from functools import cache

import numpy as np
import pandas as pd
import pytest

from bench.config.arguments import Arguments
from bench.corpus.selection import Selection
from bench.papers.loading import studies_of
from bench.pipeline.plan import system_of
from bench.settings import from_config
from bench.store import Run
from bench.systems import INPUT

SCORES = {
    "pesq": ("pesq_raw", "Raw PESQ", "", [-0.5, 4.5]),
    "segsnr": ("segsnr", "SegSNR", "dB", [-10, 35]),
    "accuracy": ("accuracy", "Word accuracy", "%", [None, 100]),
}


@cache
def expanded(name):
    [study] = studies_of(Arguments.parse([f"experiment={name}"]))
    systems = {system.label: system for system in [INPUT, *map(system_of, study.jobs)]}
    return study.experiment, study.jobs, systems


def made_up_run(name, gain=lambda settings, noise, snr_db: 0.2, utterances=10):
    """`gain` gives a system's true gain in raw PESQ. The other scores follow it."""
    experiment, jobs, systems = expanded(name)
    config = jobs[0].config
    protocol, rng = from_config(Selection, config), np.random.default_rng(0)
    noises = protocol.test_noises or protocol.noise["types"]
    grid = list(itertools.product(range(utterances), noises, protocol.snrs_db))
    index, noise, snr_db = map(np.array, zip(*grid, strict=True))
    noisy = 1.8 + 0.05 * snr_db + rng.normal(0, 0.2, utterances)[index]
    parts = []
    for label, system in systems.items():
        pesq = noisy
        if label != "noisy":
            true = np.array([gain(system.config, n, snr) for _, n, snr in grid])
            pesq = noisy + true + rng.normal(0, 0.02, utterances)[index]
        columns = {"system": label, "denoiser": system.config["name"], **system.swept}
        columns |= {"utterance": index, "speaker": index % 4, "noise": noise, "snr_db": snr_db}
        columns |= {"pesq_raw": pesq, "segsnr": 10 * (pesq - 2), "level_db": 0.0, "failure": ""}
        errors = np.round(np.clip(130 - 40 * pesq, 0, 100))
        columns |= {
            "words": 100 + 0 * pesq,
            "substitutions": errors,
            "deletions": 0,
            "insertions": 0,
        }
        parts.append(pd.DataFrame(columns))
    scores = {
        score: {"label": label, "unit": unit, "range": limits}
        | {"higher_is_better": True, "min_effect": 0}
        for score, label, unit, limits in (SCORES[metric["name"]] for metric in config["metrics"])
    }
    facts = {"settings": {}, "synthetic": True, "config": config, "noise": "synthetic"}
    meta = {
        "swept": list(dict.fromkeys(key for job in jobs for key in job.swept)),
        "scores": scores,
        "systems": {label: {"config": system.config} for label, system in systems.items()},
        "protocols": [facts | {"split": protocol.split, "sample_rate": protocol.sample_rate}],
    }
    return experiment, Run(pd.concat(parts), meta)


@pytest.fixture(scope="session")
def made_up():
    return made_up_run
