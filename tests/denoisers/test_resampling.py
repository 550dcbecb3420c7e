import librosa
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from denoisers.resampling import resample


@pytest.mark.parametrize("rates", [(8000, 16000), (44100, 16000), (48000, 8000), (16000, 22050)])
@pytest.mark.parametrize("length", [1, 441, 4801, 16000])
def test_the_samples_are_librosas(rates, length):
    audio = np.random.default_rng(0).standard_normal(length).astype(np.float32)
    expected = librosa.resample(audio, orig_sr=rates[0], target_sr=rates[1])
    assert_array_equal(resample(audio, *rates), expected, strict=True)
