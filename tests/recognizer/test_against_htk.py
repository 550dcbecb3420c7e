"""The commands against what HTK 3.4.1 made of the same files."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from recognizer import (
    Counts,
    count,
    load_features,
    read_config,
    read_mlf,
    read_mmf,
    read_parameters,
    read_transcripts,
)
from recognizer.cli import main
from recognizer.mmf import format_mmf
from recognizer.parameters import write_parameters

HTK_ACCURACY = {"test_clean": 99.66, "test_car_10dB": 74.58, "test_babble_10dB": 70.68}
FEATURES = [
    *(("digits_8k", conf) for conf in ("aurora", "defaults", "compressed")),
    *(("sentence_16k", conf) for conf in ("fbank", "c0_zero_mean")),
]


@pytest.fixture(scope="module")
def digits(data):
    return data / "htk/digits"


@pytest.fixture(scope="module")
def our_models(digits, tmp_path_factory):
    out = tmp_path_factory.mktemp("trained") / "hmmdefs"
    files = "--audio", digits / "train", "--labels", digits / "train.mlf", "--out", out
    assert main(["train", "-C", str(digits / "hcopy.conf"), *map(str, files)]) == 0
    return out


@pytest.fixture
def decode(digits, tmp_path, run):
    def decode(model, condition):
        files = "--model", model, "--audio", digits / condition, "--out", tmp_path / "out.mlf"
        assert run("decode", "-C", digits / "hcopy.conf", *files)[0] == 0
        return tmp_path / "out.mlf"

    return decode


@pytest.mark.parametrize(("audio", "conf"), FEATURES)
def test_features_match_hcopy(audio, conf, data, tmp_path, run):
    folder, ours = data / "htk/features", tmp_path / "ours.htk"
    theirs = folder / f"{audio}.{conf}.htk"
    assert run("features", "-C", folder / f"{conf}.conf", folder / f"{audio}.wav", ours)[0] == 0
    assert ours.read_bytes()[:12] == theirs.read_bytes()[:12]
    assert ours.stat().st_size == theirs.stat().st_size
    assert_allclose(read_parameters(ours).values, read_parameters(theirs).values, atol=1e-3, rtol=0)


def test_compressed_features_match_within_a_step(data, tmp_path):
    folder, ours = data / "htk/features", tmp_path / "ours.htk"
    theirs = folder / "digits_8k.compressed.htk"
    computed = load_features(folder / "digits_8k.wav", read_config(folder / "compressed.conf"))
    expected = read_parameters(theirs).values
    assert (abs(computed.values - expected) <= np.ptp(expected, axis=0) / 65534).all()
    write_parameters(ours, computed, compressed=True)
    stored = (np.fromfile(path, ">i2", offset=12 + 8 * 39)[:-1] for path in (ours, theirs))
    assert_allclose(*stored, atol=1, rtol=0)


def test_rewriting_htks_files_gives_the_same_bytes(data, digits, tmp_path):
    original = data / "htk/features/digits_8k.aurora.htk"
    write_parameters(tmp_path / "copy", read_parameters(original))
    assert (tmp_path / "copy").read_bytes() == original.read_bytes()

    def lines(text):  # GCONST is recomputed, which can move its last digit
        return [line for line in text.splitlines() if "GCONST" not in line]

    mmf = digits / "htk_output/hmmdefs"
    assert lines(format_mmf(read_mmf(mmf))) == lines(mmf.read_text())


def test_counts_match_hresults(data, run):
    assert run("score", data / "htk/scoring/ref.mlf", data / "htk/scoring/hyp.mlf")[1] == (
        "SENT: %Correct=0.40 [H=2, S=498, N=500]\n"
        "WORD: %Corr=35.18, Acc=-1.64 [H=687, D=710, S=556, I=719, N=1953]\n"
    )


@pytest.mark.parametrize("condition", HTK_ACCURACY)
def test_htks_models_give_hvites_words_times_and_scores(condition, digits, decode):
    ours = read_mlf(decode(digits / "htk_output/hmmdefs", condition))
    theirs = read_mlf(digits / f"htk_output/{condition}.mlf")
    assert ours.keys() == theirs.keys()

    def timed(labels):
        return [(x.word, x.start_ticks, x.end_ticks) for x in labels]

    same = [name for name in theirs if timed(ours[name]) == timed(theirs[name])]
    assert len(same) >= 0.99 * len(theirs)
    scores = [[x.score for name in same for x in labels[name]] for labels in (ours, theirs)]
    assert_allclose(*scores, atol=0.05)


@pytest.mark.parametrize("condition", HTK_ACCURACY)
@pytest.mark.slow
def test_our_models_are_as_accurate_as_htks(condition, digits, our_models, decode):
    said, heard = map(read_transcripts, (digits / "test.mlf", decode(our_models, condition)))
    total = sum((count(said[name], heard[name]) for name in said), Counts())
    assert total.accuracy_percent == pytest.approx(HTK_ACCURACY[condition], abs=0.5)


def test_our_models_are_htks_models(digits, our_models):
    ours, theirs = read_mmf(our_models), read_mmf(digits / "htk_output/hmmdefs")
    assert ours.hmms.keys() == theirs.hmms.keys()
    assert_allclose(ours.variance_floor, theirs.variance_floor, rtol=1e-3)
    names = sorted(theirs.hmms.keys() - {"sp"})  # these strings have no pauses for sp to learn
    for name in names:
        assert_allclose(ours.hmms[name].transitions, theirs.hmms[name].transitions, atol=0.01)

    def gaussians(models):
        states = [models.states[i] for name in names for i in models.hmms[name].states]
        return np.hstack([[state.means, state.variances] for state in states])

    (means, variances), (htk_means, htk_variances) = gaussians(ours), gaussians(theirs)
    deviations = abs(means - htk_means) / np.sqrt(htk_variances)
    assert deviations.max() < 0.1
    assert deviations.mean() < 0.002
    assert abs(variances / htk_variances - 1).mean() < 0.002
