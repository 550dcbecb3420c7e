"""The plain answer, on made-up counts whose truth is known."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from bench.report import answer
from bench.report.analysis import Analysis
from bench.stats.pairing import pair
from bench.stats.reference import against
from bench.store import Run

WER = {"label": "WER", "unit": "%", "range": [0, None], "higher_is_better": False}
WER |= {"min_effect": 0.5, "counts": {"total": "words", "errors": ["e"], "is_error_rate": True}}


def run_of(recognizers, seed=0):
    """For each recognizer and system, the errors that it adds in 100 words at 0 and at 20 dB."""
    rng, lines = np.random.default_rng(seed), []
    for model, systems in recognizers.items():
        for (system, added), speaker, n in product(
            ({"noisy": (0, 0)} | systems).items(), "abcdefgh", (0, 1)
        ):
            errors = 20 + added[n] + rng.integers(-1, 2)
            line = {"system": system, "denoiser": system, "recognizer.model": model, "e": errors}
            mixture = {"utterance": speaker, "speaker": speaker, "noise": "car", "snr_db": 20 * n}
            lines.append(line | mixture | {"words": 100, "failure": ""})
    protocols = [
        {
            "settings": {"recognizer.model": m},
            "synthetic": False,
            "config": {"recognizer": {"model": m}},
        }
        for m in recognizers
    ]
    meta = {"swept": ["recognizer.model"], "scores": {"wer": WER}, "protocols": protocols}
    return Run(pd.DataFrame(lines), meta | {"resample": "auto"})


def test_each_recognizer_gets_its_own_answer_and_a_column():
    run = run_of(
        {
            "old": {"mild": (-6, -2), "strong": (-16, 4), "broken": (np.nan, -9)},
            "new": {"mild": (0, 0), "strong": (9, 5), "broken": (np.nan, -9)},
        }
    )
    found = answer.of(Analysis(run))
    old, new = found.paragraphs
    assert old.startswith("For old: strong helps most: WER goes from ")
    assert "Also shown to help: mild. By SNR: strong hurts at 20 dB." in old
    assert "There is no answer for broken" in old
    assert new.startswith("For new: No system is shown to help.")
    assert "strong hurts: WER" in new
    assert "strong hurts at 0, 20 dB." in new
    table = found.tables[0].as_frame()
    assert (table.old["strong"][-6:], table.new["strong"][-6:]) == ("helps)", "hurts)")
    assert table.old["broken"] == "failed"


@pytest.mark.slow
def test_the_luckiest_of_twenty_idle_systems_is_seldom_said_to_help_or_hurt():
    """With no correction, one of them would be in about half of the runs."""
    wrong = 0
    for seed in range(60):
        run = run_of({"a": dict.fromkeys("abcdefghijklmnopqrst", (0, 0))}, seed)
        lines = against(pair(run.rows), run.scores["wer"], "noisy", "auto")
        wrong += lines.verdict.isin(["better", "worse"]).any()
    assert wrong <= 7


def test_recognizers_of_one_name_stay_apart_and_a_broken_one_has_no_answer():
    run = run_of({"a": {"x": (9, 9)}, "b": {"noisy": (np.nan, np.nan), "x": (0, 0)}})
    for protocol in run.meta["protocols"]:
        protocol["config"]["recognizer"]["model"] = "same"
    first, second = answer.of(Analysis(run)).paragraphs
    assert "x hurts" in first
    assert second.startswith("For recognizer.model=b: There is no answer")
