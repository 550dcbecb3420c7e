"""Seeded round trips through every format, and what damaged files get."""

import numpy as np
import pytest
import soundfile
from numpy.testing import assert_allclose, assert_array_equal

import recognizer
from recognizer import (
    Label,
    Parameters,
    RecognizerError,
    format_mmf,
    parse_mmf,
    read_mlf,
    read_mmf,
    read_parameters,
    write_mlf,
    write_mmf,
    write_parameters,
)
from recognizer.kinds import kind_code
from recognizer.mlf import parse_mlf

WORDS = ["one", "7", "'em", "o'clock", "zwölf", "two words", 'a"b', "a\\b", ".", "///", "1e5"]
PROTO = """~o <VecSize> 1 <mfcc_0> ~v "floor" <Variance> 1 2.0
~t 'T' <TransP> 3 0 1 0  0 .5 .5  0 0 1
~h proto <BeginHMM> <NumStates> 3 <State> 2 <NumMixes> 3
<Mixture> 1 0.25 <Mean> 1 -1 ~v "floor" <Mixture> 3 0.75 <Mean> 1 4 <Variance> 1 9
~t "T" <EndHMM>"""


def test_kind_code_is_htks():
    assert kind_code("mfcc_z_a_e_d") == 2886


@pytest.mark.parametrize("seed", range(24))
def test_parameters_round_trip(seed, tmp_path):
    rng, path = np.random.default_rng(seed), tmp_path / "x.htk"
    values = (rng.normal(size=rng.integers(1, 50, 2)) * 10 ** rng.uniform(-2, 4)).astype("f4")
    values[:, 0] = 3.25
    compressed, checksum, little = seed % 2 == 0, seed % 3 == 0, seed % 3 == 1
    original = Parameters(values, int(rng.integers(1, 10**6)), "FBANK_E_D")
    write_parameters(path, original, compressed=compressed, checksum=checksum, little_endian=little)
    copy = read_parameters(path, little_endian=little)
    assert (copy.kind, copy.period_ticks) == (original.kind, original.period_ticks)
    half_step = np.ptp(values, axis=0) / 65534 / 2 + 3e-7 * abs(values).max()
    assert (abs(copy.values - values) <= half_step * compressed).all()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda b: b[:5], "truncated"),
        (lambda b: b[:-7], "truncated"),
        (lambda b: b + b"\0", "corrupt"),
        (lambda b: b[:20] + b"\1" + b[21:], "checksum"),
        (lambda b: bytes(len(b)), "not an HTK"),
    ],
)
def test_damaged_parameters_are_named(damage, cause, tmp_path):
    path = tmp_path / "x.htk"
    write_parameters(path, Parameters(np.ones((5, 3)), 100_000, "USER"))
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(RecognizerError, match=f"x.htk: .*{cause}"):
        read_parameters(path)


@pytest.mark.parametrize("seed", range(20))
def test_labels_round_trip(seed, tmp_path):
    rng = np.random.default_rng(seed)

    def label():
        start, end = sorted(rng.integers(10**10, size=2).tolist())
        fields = str(rng.choice(WORDS)), start, end, round(rng.normal(0, 1000), 6)
        return Label(*fields[: rng.integers(1, 5)])

    names = "MAH_139OA", "take 1.2", "größe", "it's"
    entries = {name: tuple(label() for _ in range(rng.integers(6))) for name in names}
    write_mlf(tmp_path / "x.mlf", entries)
    assert read_mlf(tmp_path / "x.mlf") == entries


def test_labels_as_htk_and_people_write_them():
    text = (
        '#!MLF!#\r\n\r\n"C:\\data\\a.lab"\r\n zw\\303\\266lf \r\n.\r\n#!MLF!#\n*/b.lab\n0 9 7 -2\n.'
    )
    assert parse_mlf(text) == {"a": (Label("zwölf"),), "b": (Label("7", 0, 9, -2.0),)}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('"*/a.lab"\none', "ends before the full stop"),
        ('"*/a.lab"\none\n"*/b.lab"\n.', "line 4: a full stop"),
        ('"x/a.lab"\n.\n"y/a.lab"\n.', "second entry for a"),
        ('"*/a.lab"\none two\n.', "one word"),
        ('"*/a.lab"\none\n///\ntwo\n.', "alternative"),
        ('"*/*.lab"\n.', "wildcards"),
        ('"*" -> labels', "expected a name"),
    ],
)
def test_bad_labels_are_refused(body, cause):
    with pytest.raises(RecognizerError, match=cause):
        parse_mlf(f"#!MLF!#\n{body}")


@pytest.mark.parametrize("seed", range(10))
def test_models_round_trip(seed, random_models, tmp_path):
    models = random_models(np.random.default_rng(seed), dim=1 + seed)
    models.hmms[WORDS[seed]] = models.hmms["zero"]
    write_mmf(tmp_path / "mmf", models)
    copy = read_mmf(tmp_path / "mmf")
    assert (copy.kind, list(copy.hmms)) == (models.kind, list(models.hmms))
    assert len(copy.states) == len(models.states)
    assert copy.hmms["sp"].states == copy.hmms["sil"].states[1:]
    assert_allclose(copy.variance_floor, models.variance_floor, rtol=1e-6)
    for name, hmm in models.hmms.items():
        assert_allclose(copy.hmms[name].transitions, hmm.transitions, rtol=1e-6)
        for i, j in zip(copy.hmms[name].states, hmm.states, strict=True):
            for part in "weights", "means", "variances":
                ours, theirs = getattr(copy.states[i], part), getattr(models.states[j], part)
                assert_allclose(ours, theirs, rtol=1e-6)


def test_hand_written_models_in_two_files(tmp_path):
    macros, mark, definitions = PROTO.partition("~h")
    (tmp_path / "macros").write_text(macros)
    (tmp_path / "hmmdefs").write_text(mark + definitions)
    models = read_mmf(tmp_path / "macros", tmp_path / "hmmdefs")
    (state,) = models.states
    assert models.kind == "MFCC_0"
    assert_array_equal(state.weights, [0.25, 0.75])
    assert_array_equal(np.hstack([state.means, state.variances]), [[-1, 2], [4, 9]])
    assert_allclose(state.gconsts, np.log(2 * np.pi * np.array([2, 9])))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("<mfcc_0>", "<FullC>", "line 1: <FULLC> is not supported"),
        ("<VecSize> 1", "<StreamInfo> 2 1 1", "streams"),
        ("<VecSize> 1", "<VecSize> 2", "1 values among vectors of 2"),
        ("1 9", "1 0", "line 4: a variance"),
        ("1 9", "1 nan", "NaN"),
        ("0.75", "0.5", "mixture weights"),
        (".5 .5", ".5 .9", "transitions"),
        ('~t "T"', '~t "U"', "before it is defined"),
        ("<State> 2", "<State>\0", "binary"),
    ],
)
def test_bad_models_are_refused(old, new, cause):
    with pytest.raises(RecognizerError, match=cause):
        parse_mmf(PROTO.replace(old, new))


def test_a_model_cut_anywhere_is_refused():
    text = format_mmf(parse_mmf(PROTO)).strip()
    for end in range(len(text)):
        with pytest.raises(RecognizerError):
            parse_mmf(text[:end])


def test_aurora2s_stored_features_lose_their_c0(speech, tmp_path):
    settings = "NUMCHANS = 23\nENORMALISE = F\nDELTAWINDOW = 3\nTARGETKIND = "
    configs = {}
    for kind in "MFCC_0_E", "MFCC_E_D_A":
        (tmp_path / kind).write_text(settings + kind)
        configs[kind] = recognizer.read_config(tmp_path / kind)
    soundfile.write(tmp_path / "a.wav", speech, 8000)
    stored = recognizer.load_features(tmp_path / "a.wav", configs["MFCC_0_E"])
    recognizer.write_parameters(tmp_path / "a.cep", stored)
    converted, direct = (
        recognizer.load_features(tmp_path / name, configs["MFCC_E_D_A"]).values
        for name in ("a.cep", "a.wav")
    )
    assert converted.shape[1] == 39
    assert np.allclose(converted, direct, atol=1e-4)


@pytest.mark.parametrize(
    "opening",
    [
        "<BeginHMM> <NumStates> 3 <VecSize> 2 <MFCC> <nullD> <diagC> <StreamInfo> 1 2",
        "~o <VecSize> 2 <MFCC> <BeginHMM> <NumStates> 3",
    ],
)
def test_a_prototype_needs_no_name_and_may_name_its_stream(opening, tmp_path):
    state = "<State> 2 <NumMixes> 1 <Stream> 1 <Mixture> 1 1.0 <Mean> 2 0 3 <Variance> 2 1 1"
    text = f"{opening} {state} <TransP> 3 0 1 0 0 0.6 0.4 0 0 0 <EndHMM>"
    (tmp_path / "proto").write_text(text)
    models = recognizer.read_mmf(tmp_path / "proto")
    assert (list(models.hmms), models.kind) == (["proto"], "MFCC")
    assert models.states[0].means.tolist() == [[0, 3]]
    with pytest.raises(RecognizerError, match="several streams"):
        recognizer.parse_mmf(text.replace("<Stream> 1", "<Stream> 2"))
