import numpy as np
import pytest
import scipy.signal
import soundfile

from bench.corpus.alignment import Shift, align, find_shift
from bench.errors import ScoreError


def with_noise(speech, level):
    return (speech + np.random.default_rng(0).normal(0, level, len(speech))).astype(np.float32)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("lag", [0, 1, 128, -40, 3000])
def test_a_delay_and_an_inversion_are_measured_and_taken_out(speech, lag, sign):
    noisy = with_noise(speech, 0.1)
    aligned, shift = align([speech], sign * np.roll(noisy, lag), 8000)
    assert shift == Shift(lag, inverted=sign < 0)
    assert len(aligned) == len(speech)
    assert np.array_equal(aligned[50:5000], noisy[50:5000])


def test_a_long_delay_is_found_and_fails_only_if_the_end_is_lost(speech):
    noisy = with_noise(speech, 0.05)
    late = np.pad(noisy, (24_000, 0))
    assert np.array_equal(align([speech], late, 8000)[0], noisy)
    with pytest.raises(ScoreError, match=r"delay of 0.75 s"):
        align([speech], np.pad(noisy, (6000, 0))[: len(noisy)], 8000)


def test_what_is_missing_is_never_filled_with_silence(speech):
    noisy = with_noise(speech, 0.05)
    early = np.pad(noisy[2000:], (0, 2000))
    assert align([speech], early, 8000)[0][:2000].std() == pytest.approx(0.05, rel=0.2)
    assert align([speech], noisy[:-700], 8000)[0][-700:].std() == pytest.approx(0.05, rel=0.2)


def test_audio_without_the_waveform_is_aligned_by_its_envelopes(speech):
    spectrum = scipy.signal.stft(speech, nperseg=128)[2]
    phases = np.exp(2j * np.pi * np.random.default_rng(0).random(spectrum.shape))
    whispered = scipy.signal.istft(np.abs(spectrum) * phases, nperseg=128)[1].astype(np.float32)
    assert find_shift([speech], np.pad(whispered, (800, 0)), 8000).lag == pytest.approx(800, abs=32)


def test_unrelated_audio_has_no_shift_and_another_length_is_refused(speech):
    assert align([speech], with_noise(0 * speech, 0.1), 8000)[1] is None
    with pytest.raises(ScoreError, match="lasts"):
        align([speech], speech[:-2000], 8000)


def test_no_shift_is_found_in_real_mixtures(data):
    for path in (data / "noizeus").glob("*_0dB/*.wav"):
        clean, rate = soundfile.read(data / "noizeus/clean" / f"{path.name[:4]}.wav")
        assert find_shift([clean], soundfile.read(path)[0], rate) == Shift()
