import librosa
import numpy as np
import pytest
from numpy.testing import assert_allclose

from denoisers.stft import Stft, Stream

SHAPES = [Stft(320, 20, "hamming"), Stft(200, 56), Stft(81, 81, "hamming"), Stft(512, 128)]


@pytest.mark.parametrize("stft", SHAPES)
@pytest.mark.parametrize("length", [1, 50, 1000, 50_001])
def test_unchanged_spectra_give_back_the_audio(stft, length):
    audio = np.random.default_rng(0).standard_normal(length).astype(np.float32)
    assert_allclose(stft.apply(lambda spectrum: spectrum, audio), audio, atol=2e-5)


@pytest.mark.parametrize("stft", SHAPES)
def test_a_stream_lags_by_less_than_a_window(stft):
    rng = np.random.default_rng(1)
    audio = rng.standard_normal(5000).astype(np.float32)
    stream, output, heard = Stream(stft, lambda spectrum: spectrum), [], 0
    for block in np.split(audio, np.sort(rng.integers(0, 5000, 40))):
        output.append(stream.push(block))
        heard += len(block)
        assert heard - sum(map(len, output)) < stft.window
    assert_allclose(np.concatenate([*output, stream.finish()]), audio, atol=2e-5)


def test_blocks_of_magnitudes_join_into_the_whole():
    stft, audio = Stft(64, 4), np.random.default_rng(2).random(20_000, np.float32)
    whole = np.abs(stft.analyse(audio))
    assert_allclose(np.hstack(list(stft.magnitudes(audio))), whole, atol=1e-5)
    assert whole.shape == (33, len(stft.centres(len(audio))))


@pytest.mark.parametrize("stft", SHAPES)
def test_the_spectra_are_librosas(stft):
    audio = np.random.default_rng(3).standard_normal(5000).astype(np.float32)
    expected = librosa.stft(
        audio, n_fft=stft.window, hop_length=stft.shift, window=stft.taper, center=False
    )
    assert_allclose(stft.analyse(audio), expected, atol=2e-5)
