import numpy as np
import pesq as itu
import pytest

from bench.errors import ScoreError
from bench.metrics import pesq, segsnr, stoi
from bench.systems.checks import as_audio


def with_noise(clean, level=0.01):
    return clean + level * np.random.default_rng(0).standard_normal(len(clean), np.float32)


def test_perfect_output_gets_the_top_scores(speech):
    assert pesq.score(speech, speech, 8000)["pesq_raw"] == pytest.approx(4.5, abs=1e-3)
    assert segsnr.score(speech, speech, 8000) == 35
    assert stoi.score(speech, speech, 8000) == pytest.approx(1)


def test_segsnr_of_a_scaled_copy(speech):
    assert segsnr.score(speech, 0.9 * speech, 8000) == pytest.approx(20, abs=1e-3)


@pytest.mark.parametrize("measure", [pesq.score, stoi.score, segsnr.score])
def test_too_little_audio_is_a_failure_and_not_a_score(speech, measure):
    for length in (100, 280) if measure is segsnr.score else (100, 1500):
        with pytest.raises(ScoreError):
            measure(speech[4000:][:length], speech[4000:][:length], 8000)


def test_near_silence_does_not_beat_the_noisy_input(speech):
    with pytest.raises(ScoreError, match="too quiet"):
        segsnr.score(speech, 1e-4 * speech, 8000)


def test_pesq_of_many_utterances_is_that_of_one(speech):
    """Whole, this file would kill the process."""
    clean = np.pad(speech[:9000], (0, 3000))
    one = itu.pesq(8000, np.tile(clean, 8), np.tile(with_noise(clean), 8), "nb")
    many = pesq.score(np.tile(clean, 70), np.tile(with_noise(clean), 70), 8000)
    assert many["pesq_lqo"] == pytest.approx(one, abs=0.05)


def test_pieces_cover_the_speech_and_are_short(speech):
    clean = np.tile(speech, 40)
    lengths = [len(clean[piece]) for piece in pesq.pieces(clean, 8000, pesq.LONGEST_PIECE_S)]
    assert sum(lengths) == len(clean)
    assert 4 * 8000 < min(lengths) <= max(lengths) <= 20 * 8000


def test_extended_stoi_repeats_and_leaves_the_global_generator_alone(speech):
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    gated = np.where(np.arange(len(speech)) % 8000 < 4000, speech, 0)
    assert len({stoi.score(speech, gated, 8000, extended=True) for _ in range(2)}) == 1
    assert np.array_equal(np.random.get_state()[1], before)  # noqa: NPY002


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        (np.zeros(9), "silent"),
        (np.array([1, np.nan]), "NaN"),
        (np.ones((9, 2)), "shape"),
        (None, "floats"),
        (np.ones(9, np.int16), "floats"),
    ],
)
def test_bad_output_names_its_cause(output, cause):
    with pytest.raises(ScoreError, match=cause):
        as_audio(output)


def test_a_column_becomes_one_dimension():
    assert as_audio(np.ones((9, 1))).shape == (9,)
