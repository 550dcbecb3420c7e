from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import bench
from bench import stats, store
from bench.corpus.noise import Synthetic
from bench.recognizers.hmm import Hmm

pytestmark = pytest.mark.slow


def test_multi_condition_shares_the_strings_out_over_the_training_noise(manifest):
    noises = Synthetic(types=("car", "babble")).stretches("train")
    pairs = Hmm(training="multi").training_set(manifest.split("train")[:100], lambda: noises, 0)
    mixed = [signal for signal, _ in pairs if hasattr(signal, "snr_db")]
    assert Counter(signal.snr_db for signal in mixed) == dict.fromkeys([20, 15, 10, 5], 20)
    assert {signal.noise for signal in mixed} == set(noises.values())


def test_multi_condition_training_makes_fewer_errors_in_noise():
    words = ["denoiser=wiener", "metrics=[accuracy]", "snrs_db=[5]", "noise.types=[car]", "limit=8"]
    rows = bench.run(*words, "recognizer.training=clean,multi").query("denoiser == 'noisy'")
    errors = rows.substitutions + rows.deletions + rows.insertions
    total = errors.groupby(rows["recognizer.training"]).sum()
    assert total["multi"] < total["clean"] / 2


def test_another_score_of_words_is_one_yaml_file(cli):
    Path("own/metric").mkdir(parents=True)
    file, entry = Path("own/metric/correct.yaml"), "from_recognizer: true\nscores: {correct: {%s}}"
    words = ["--config-dir=own", "denoiser=wiener", "snrs_db=[5]", "noise.types=[car]", "limit=2"]
    file.write_text(entry % "label: Correct")
    assert "correct needs `counts`" in cli(*words, "metrics=[correct]")[1]
    file.write_text(entry % "label: C, counts: {total: words, errors: [substitutions, deletions]}")
    assert cli(*words, "metrics=[correct]", "out=run")[0] == 0
    run = store.open_run("run")
    total = run.rows.query("system == 'noisy'").sum(numeric_only=True)
    expected = 100 * (1 - (total.substitutions + total.deletions) / total.words)
    assert stats.summarize(run)["mean"][0] == pytest.approx(expected)


def test_it_gets_95_percent_of_the_clean_test_split():
    words = ["denoiser=wiener", "metrics=[accuracy]", "snrs_db=[inf]", "limit=null"]
    total = bench.run(*words).query("denoiser == 'noisy'").sum(numeric_only=True)
    assert total.substitutions + total.deletions + total.insertions <= 0.05 * total.words


def test_retraining_on_a_systems_output_undoes_its_mismatch(cli, manifest, wav):
    """To turn the spectrum upside down loses nothing, but only retrained models can follow it."""
    lines = ["clean,split,transcript"]
    for each in [*manifest.split("train")[::3], *manifest.split("test")[:12]]:
        wav(each.name, each.audio.read(8000))
        lines.append(f"{each.name}.wav,{each.split},{' '.join(each.words).title()}.")
    Path("list.csv").write_text("\n".join(lines))
    words = ["corpus=csv", "corpus.path=list.csv", "noise.types=[car]", "snrs_db=[20]"]
    rows = bench.evaluate(
        {"flip": lambda noisy, rate: noisy * np.resize(np.float32([1, -1]), len(noisy))},
        metrics=["wer"],
        overrides=[
            *words,
            "recognizer.training=multi,enhanced",
            "recognizer.recipe.passes=[2,2,1,1]",
        ],
    ).rows
    total = rows.groupby(["system", "recognizer.training"])[["word_errors", "words"]].sum()
    wer = total.word_errors / total.words
    assert wer["noisy", "enhanced"] == wer["noisy", "multi"]
    assert wer["flip", "enhanced"] < 0.3 < 0.7 < wer["flip", "multi"]
