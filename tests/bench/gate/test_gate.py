import os
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats as reference

from bench import gate
from bench.errors import BenchError
from bench.gate import baseline
from bench.report import regressions
from bench.stats import estimate
from bench.stats.changes import directions
from bench.store import Run
from tests.bench.report.made_up import changed, described, made_up

REPEATS = int(os.environ.get("BENCH_GATE_REPEATS", "20"))
RECORD = {"corpus": "fsdd", "noise": "folder", "split": "test", "sample_rate": 8000}
CONFIG = {
    "seed": 0,
    "corpus": {"name": "fsdd", "root": "/here", "repeats": 1},
    "noise": {"name": "folder", "test_share": 0.25},
    "recognizer": {"name": "hmm", "recipe": {"word_states": 16}},
    "metrics": [{"name": "pesq", "scores": {"pesq_raw": {}}, "options": {"cap": 2}}],
}


def recorded(**options):
    """A made-up run with what a real one records of its protocol."""
    systems = {"a": {"config": {"omega": 1}, "real_time_factor": 0.1}}
    run = made_up({"a": 0.2, "b": 0.4}, systems=systems, versions={"numpy": "2.0"}, **options)
    run.meta["protocols"][0] |= RECORD | {"config": deepcopy(CONFIG)}
    hashes = run.rows["utterance"] + run.rows["noise"] + run.rows["snr_db"].astype(str)
    return Run(run.rows.assign(mixture=hashes, transcript="one two"), run.meta)


@pytest.fixture(scope="module")
def old():
    return recorded()


def edited(run, path, value):
    """The run with one entry of run.json replaced."""
    meta = entry = deepcopy(run.meta)
    *parents, last = (int(key) if key.isdigit() else key for key in path.split("/"))
    for key in parents:
        entry = entry[key]
    entry[last] = value
    return Run(run.rows, meta)


def shifted(run, where, amount, spread=0.03):
    rows = run.rows.copy()
    chosen = rows.eval(where)
    rows.loc[chosen, "pesq_raw"] += np.random.default_rng(1).normal(amount, spread, chosen.sum())
    return Run(rows, run.meta)


def without(run, where):
    return Run(run.rows.query(f"not ({where})"), run.meta)


def news(result, where="pooled"):
    lines = result.verdicts.query(f"({where}) and verdict != 'unchanged'")
    return set(zip(lines["system"], lines["score"], lines["verdict"], strict=True))


def test_a_drop_is_the_paired_t_test_on_utterances_in_any_order_of_rows(old):
    new = shifted(old, "system == 'a'", -0.04)
    result = gate.compare(old, Run(new.rows.sample(frac=1, random_state=0), new.meta))
    assert (result.status, news(result)) == (1, {("a", "pesq_raw", "worse")})
    means = (x.rows.query("system == 'a'").groupby("utterance").pesq_raw.mean() for x in (new, old))
    test = reference.ttest_rel(*means)
    line = result.verdicts.query("pooled and verdict == 'worse'").iloc[0]
    assert_allclose([line.low, line.high], test.confidence_interval())
    # One side, 80% of the budget, and no share for the three pooled tests that did not move.
    assert_allclose(line.p_adjusted, test.pvalue / 2 / 0.8)


def test_a_verdict_needs_size_and_follows_the_direction_of_its_score(old):
    new = shifted(old, "system == 'a'", -0.1)
    assert gate.compare(old, new, min_effect={"pesq_raw": 0.2}).status == 0
    assert gate.compare(old, edited(new, "scores/pesq_raw/min_effect", 1)).status == 1
    result = gate.compare(
        *(edited(x, "scores/pesq_raw/higher_is_better", False) for x in (old, new))
    )
    assert (result.status, news(result)) == (0, {("a", "pesq_raw", "better")})


def test_a_drop_in_one_noise_is_not_hidden_by_a_rise_in_another(old):
    new = shifted(old, "system == 'a' and noise == 'car'", -0.2)
    result = gate.compare(old, shifted(new, "system == 'a' and noise == 'babble'", 0.2))
    assert (result.status, news(result)) == (1, set())
    assert set(result.verdicts.query("verdict == 'worse'")["noise"]) == {"car"}
    assert "| a | pesq\\_raw | car, -5 dB |" in regressions.markdown(result)


def test_the_same_drop_in_every_row_is_real():
    old = recorded(utterances=4)
    assert gate.compare(old, shifted(old, "system != 'noisy'", -0.3, spread=0)).status == 1


def test_a_large_drop_that_is_not_significant_heads_the_page(old):
    result = gate.compare(old, shifted(old, "system == 'a' and utterance == '000'", -0.4))
    assert result.status == 0
    assert regressions.headline(result).startswith("Inconclusive: a falls far in pesq_raw on 000")
    assert "No regression" not in regressions.markdown(result)


@pytest.mark.parametrize(("utterances", "ruined"), [(12, 1), (12, 4), (2, 2), (1, 1), (200, 1)])
def test_ruined_utterances_fail_and_are_named_however_few(utterances, ruined):
    old, names = recorded(utterances=utterances), [f"{i:03}" for i in range(ruined)]
    result = gate.compare(old, shifted(old, f"system == 'a' and utterance in {names}", -1.2))
    assert result.status == 1
    assert f"a ruins {', '.join(names)}." in regressions.headline(result)


def test_an_utterance_that_loses_its_words_fails(old):
    old = changed(old, "system == 'a'", substitutions=0)
    new = changed(old, "system == 'a' and utterance == '005'", deletions=3)
    assert "a ruins 005" in regressions.headline(gate.compare(old, new))


def test_one_wild_value_of_one_metric_is_a_doubt_and_of_two_is_ruin(old):
    where = "system == 'a' and utterance == '003' and noise == 'car' and snr_db == 5"
    new = shifted(old, where, -2)
    assert regressions.headline(gate.compare(old, new)).startswith("Inconclusive")
    result = gate.compare(old, changed(new, where, insertions=5))
    assert "a ruins 003 (car, 5 dB)" in regressions.headline(result)


@pytest.mark.parametrize(
    ("where", "values", "status"),
    [
        ("system == 'a'", {"level_db": -20.0}, 1),
        ("system == 'a'", {"level_db": 6.0}, 1),
        ("system == 'a' and utterance == '003'", {"level_db": -20.0}, 1),
        ("system == 'a'", {"level_db": -1.0}, 0),
        ("system == 'a'", {"delay_ms": -10.0}, 1),
        ("system == 'a' and utterance == '003'", {"delay_ms": 40.0}, 1),
        ("system == 'a'", {"delay_ms": 0.5}, 0),
    ],
)
def test_level_and_delay_may_come_closer_but_not_drift_off(old, where, values, status):
    new = changed(old, where, **values)
    assert gate.compare(baseline.reduced(old), new).status == status
    assert regressions.headline(gate.compare(new, old)) == "No regression."


def test_a_level_that_crosses_the_references_fails(old):
    loud, quiet = (changed(old, "system == 'a'", level_db=db) for db in (12.0, -8.0))
    assert gate.compare(loud, quiet).status == 1


def test_a_steady_score_alone_shows_a_ruined_mixture(old):
    old = edited(Run(old.rows.assign(stoi=0.7), old.meta), "scores/stoi", described("STOI"))
    old.meta["scores"]["stoi"]["min_effect"] = 0.005
    where = "system == 'a' and utterance == '003' and snr_db == 5 and noise == 'car'"
    new = changed(old, where, stoi=0.35)
    assert "a ruins 003 (car, 5 dB)" in regressions.headline(gate.compare(old, new))


def test_a_baseline_without_levels_cannot_vouch_for_a_quiet_run(old):
    early = Run(old.rows.drop(columns=["level_db", "delay_ms"]), old.meta)
    assert regressions.headline(gate.compare(early, old)) == "No regression."
    quiet = changed(old, "system == 'a'", level_db=-20.0)
    assert "accept a new one" in regressions.headline(gate.compare(early, quiet))


def test_a_floor_holds_whatever_the_baseline_has(old):
    mean = old.rows.query("system == 'a'").pesq_raw.mean()
    assert gate.compare(old, old, floor={"pesq_raw": mean - 0.01}).status == 0
    result = gate.compare(old, old, floor={"pesq_raw": mean + 0.01})
    assert [(alarm.system, alarm.subject) for alarm in result.alarms] == [("a", "pesq_raw")]
    assert result.status == 1
    failing = changed(old, "system == 'a' and utterance == '003'", pesq_raw=np.nan)
    assert gate.compare(failing, failing, floor={"pesq_raw": 0}).status == 1
    distance = edited(old, "scores/pesq_raw/higher_is_better", False)
    assert [gate.compare(distance, distance, floor={"pesq_raw": x}).status for x in (3, 2)] == [
        0,
        1,
    ]


def test_rounding_and_a_tipped_word_change_nothing(old):
    new = shifted(old, "system != ''", -1e-5, spread=1e-6)
    new.rows.loc[0, "deletions"] += 1
    result = gate.compare(old, new)
    assert (result.status, news(result, "system != ''")) == (0, set())


def test_a_new_failure_fails_and_an_old_or_mended_one_does_not(old):
    where = "system == 'a' and utterance == '003' and snr_db == 5"
    failing = changed(old, where, pesq_raw=np.nan, failure="pesq: silent")
    result = gate.compare(old, failing)
    assert (result.status, news(result)) == (1, {("a", "pesq_raw", "newly failing")})
    assert result.verdicts.query("verdict == 'newly failing'")["difference"].isna().all()
    assert "a fails on 003: pesq: silent" in result.notes
    assert gate.compare(failing, failing).status == gate.compare(failing, old).status == 0
    assert gate.compare(failing, shifted(failing, "system == 'a'", -0.1)).status == 1


@pytest.mark.parametrize(
    ("where", "systems"),
    [("system == 'b'", {"b"}), ("snr_db == 5", {"a", "b"}), ("index == 0", {"noisy"})],
)
def test_less_than_the_baseline_is_missing_and_more_is_fine(old, where, systems):
    less = without(old, where)
    result = gate.compare(old, less)
    assert result.status == 1
    assert news(result) == {(s, n, "missing") for s in systems for n in ("pesq_raw", "accuracy")}
    assert gate.compare(less, old).status == 0


def test_a_score_on_one_side_is_missing_or_new(old):
    less = edited(old, "scores", {"accuracy": old.meta["scores"]["accuracy"]})
    less = Run(less.rows.drop(columns="pesq_raw"), less.meta)
    for runs, status, verdict in ((old, less), 1, "missing"), ((less, old), 0, "new"):
        result = gate.compare(*runs)
        assert (result.status, news(result)) == (status, {(s, "pesq_raw", verdict) for s in "ab"})


@pytest.mark.parametrize(
    ("path", "value", "audio_differs", "named"),
    [
        ("corpus", "timit", True, "corpus is fsdd in the baseline and timit in the run"),
        ("split", "dev", True, "split is test"),
        ("config/noise/test_share", 0.5, True, "noise.test_share is 0.25"),
        ("config/seed", 1, True, "seed is 0"),
        ("sample_rate", 16000, False, "sample_rate is 8000"),
        ("config/recognizer/name", "whisper", False, "recognizer is hmm"),
        ("config/recognizer/recipe/word_states", 8, False, "recognizer.recipe.word_states is 16"),
        ("config/metrics/0/options/cap", 3, False, "pesq_raw.cap is 2"),
    ],
)
def test_another_protocol_is_named(old, path, value, audio_differs, named):
    new = edited(old, f"protocols/0/{path}", value)
    new = changed(new, "system != ''", mixture="other") if audio_differs else new
    result = gate.compare(baseline.reduced(old), new)
    assert (result.status, len(result.verdicts)) == (2, 0)
    assert named in result.differences[0]


@pytest.mark.parametrize(
    ("where", "values", "named"),
    [
        ("utterance == '003'", {"mixture": "x"}, "audio differs in 4 of the baseline's 48"),
        ("noise == 'car'", {"noise": "city"}, "other audio in place of 24"),
        ("utterance == '003'", {"transcript": "nine"}, "transcript differs"),
        ("system == 'noisy' and utterance == '003'", {"pesq_raw": 1.0}, "the measure"),
        ("system == 'noisy' and utterance == '003'", {"insertions": 2}, "the recognizer"),
    ],
)
def test_other_rows_under_the_same_settings_are_named(old, where, values, named):
    [difference] = gate.compare(old, changed(old, where, **values)).differences
    assert named in difference


def test_generated_noise_may_round_otherwise_but_not_sound_otherwise(old):
    old = edited(old, "protocols/0/noise", "synthetic")
    new = changed(old, "system != ''", mixture="other")
    assert gate.compare(old, shifted(new, "system != ''", 0, spread=1e-6)).status == 0
    assert "audio differs" in gate.compare(old, shifted(new, "system != ''", 0)).differences[0]


def test_parameters_versions_and_paths_leave_runs_comparable(old):
    new = edited(edited(old, "systems/a/config/omega", 2), "versions/numpy", "2.1")
    result = gate.compare(old, edited(new, "protocols/0/config/corpus/root", "/there"))
    assert result.status == 0
    assert result.notes[:2] == [
        "version.numpy is 2.0 in the baseline and 2.1 in the run.",
        "a.omega is 1 in the baseline and 2 in the run.",
    ]


def test_speed_gates_only_on_request(old):
    new = edited(old, "systems/a/real_time_factor", 0.2)
    assert [gate.compare(old, new, max_slowdown=x).status for x in (None, 2.5, 1.5)] == [0, 0, 1]
    with pytest.raises(BenchError, match="has none"):
        gate.compare(edited(old, "systems", {}), new, max_slowdown=2)


def test_one_utterance_passes_only_if_nothing_dropped():
    old = recorded(utterances=1)
    assert gate.compare(old, shifted(old, "system == 'a'", 0.5)).status == 0
    assert "one utterance" in gate.compare(old, shifted(old, "system == 'a'", -0.5)).differences[0]


def swept(runs):
    rows = pd.concat([run.rows.assign(seed=seed) for seed, run in runs.items()])
    records = [
        edited(run, "protocols/0/config/seed", seed).meta["protocols"][0]
        | {"settings": {"seed": seed}}
        for seed, run in runs.items()
    ]
    return Run(rows, runs[0].meta | {"swept": ["seed"], "protocols": records})


def test_swept_protocols_pair_with_their_own(old):
    other = recorded(seed=1)
    both = swept({0: old, 1: other})
    result = gate.compare(both, swept({1: shifted(other, "system == 'b'", -0.1), 0: old}))
    assert news(result, "protocol == 'seed=0'") == set()
    assert news(result) == {("b", "pesq_raw", "worse")}
    assert [gate.compare(old, both).status, gate.compare(both, old).status] == [0, 1]
    assert gate.compare(both, swept({0: old, 2: other})).differences[0].startswith("seed=1: seed")


def test_scored_files_pair_from_any_folder_and_count_each_reference_once(old):
    rows = old.rows.query("system == 'a'").reset_index()
    rows = rows.assign(
        utterance=rows["mixture"], mixture=rows["utterance"], noise="", snr_db=np.nan
    )
    files = edited(
        edited(Run(rows, old.meta), "protocols/0/corpus", "files"), "protocols/0/noise", ""
    )
    moved = changed(shifted(files, "system == 'a'", -0.1), "system == 'a'", speaker="moved")
    result = gate.compare(files, edited(moved, "protocols/0/config/seed", 5))
    assert news(result) == {("a", "pesq_raw", "worse")}
    assert set(result.verdicts["clusters"]) == {12}
    assert "score command" in gate.compare(old, files).differences[0]


def test_names_stay_text_in_markdown(old):
    name = "<b>|@all\n# [x](y)"
    old = changed(old, "system == 'a'", system=name)
    page = regressions.markdown(gate.compare(old, Run(old.rows[old.rows.system != name], old.meta)))
    assert page.count(r"\<b\>\|\@all \# \[x\](y)") == 3
    assert "<b>" not in page


def two_draws(seed, utterances, drop):
    """Three systems, twice, each time with luck of their own in each utterance and each row.

    An utterance's raw PESQ differs between the two with a standard deviation of 0.14.
    """
    gains = dict.fromkeys("abcABC", 0.3) | {"A": 0.3 - drop}
    noises = ("car", "babble", "city", "subway")
    run = made_up(gains, utterances=utterances, noises=noises, snrs=(-5, 0, 5), seed=seed)
    rows = run.rows.assign(stoi=np.tanh(run.rows["pesq_raw"] / 2))
    meta = run.meta | {"scores": run.meta["scores"] | {"stoi": described("STOI", min_effect=0.005)}}
    second = rows[~rows["system"].isin([*"abc"])]
    return (
        Run(rows[~rows["system"].isin([*"ABC"])], meta),
        Run(second.assign(system=second["system"].str.lower()), meta),
    )


@pytest.mark.parametrize(("utterances", "size"), [(6, 0), (12, 0), (12, None)])
@pytest.mark.slow
def test_simulated_false_alarms_of_the_whole_gate(utterances, size):
    sizes = None if size is None else dict.fromkeys(["pesq_raw", "stoi", "accuracy"], size)
    alarms = uncorrected = 0
    for seed in range(REPEATS):
        result = gate.compare(*two_draws(seed, utterances, 0), min_effect=sizes)
        alarms += result.status != 0
        uncorrected += (result.verdicts["high"] < 0).any()
    print(f"{utterances=} {size=}: {alarms / REPEATS:.1%}, uncorrected {uncorrected / REPEATS:.1%}")
    assert alarms <= reference.binom.ppf(0.95, REPEATS, 0.05)
    assert uncorrected > REPEATS / 3


@pytest.mark.parametrize(("utterances", "drop"), [(6, 0.3), (12, 0.2)])
@pytest.mark.slow
def test_simulated_power_of_the_whole_gate(utterances, drop):
    results = [gate.compare(*two_draws(s, utterances, drop)) for s in range(REPEATS // 2)]
    power = np.mean([("a", "pesq_raw", "worse") in news(x, "system == 'a'") for x in results])
    print(f"{utterances=} {drop=}: {power:.1%}")
    assert power >= 0.7


@pytest.mark.parametrize("size", [0, 1.1])
@pytest.mark.slow
def test_the_rule_keeps_to_5_percent_in_3000_comparisons(size):
    """9 scores x (all + 4 conditions) on 6 utterances. At 1.1, half the tests are not made."""
    rng, repeats = np.random.default_rng(0), 3000
    rows = rng.normal(size=(repeats, 9, 1, 6)) + rng.normal(size=(repeats, 9, 4, 6))
    rows = np.concatenate([rows.reshape(repeats, 9, 24)] * 2, axis=-1)
    groups = np.r_[np.zeros(24, int), 1 + np.arange(24) // 6]
    signed, sized = (
        estimate(x, np.ones(48), np.arange(48) % 6, groups, 5) for x in (rows, abs(rows))
    )
    sizes, pooled = np.full(45, size), np.arange(45) % 5 == 0
    alarms = [
        "worse" in directions(gain.ravel(), movement.ravel(), p.ravel(), sizes, pooled)[0]
        for gain, movement, p in zip(signed.value, sized.value, signed.p, strict=True)
    ]
    print(f"{size=}: {np.mean(alarms):.1%}")
    assert 0.01 < np.mean(alarms) <= 0.05
