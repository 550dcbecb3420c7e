import numpy as np
import pytest

from denoisers.subtraction import SpectralSubtraction


@pytest.mark.parametrize(("snr_db", "multiple"), [(30, 1), (20, 1), (10, 2.5), (6, 3.1)])
def test_gain_follows_beroutis_rule(snr_db, multiple):
    power = 10 ** (snr_db / 10)
    gain = SpectralSubtraction().gain(np.full((4, 1), power), np.ones((4, 1)))
    assert gain**2 * power == pytest.approx(np.full((4, 1), power - multiple))


def test_noise_alone_falls_to_the_floor():
    gain = SpectralSubtraction(floor=0.04).gain(np.ones((4, 1)), np.ones((4, 1)))
    assert gain == pytest.approx(np.full((4, 1), 0.2))


def test_the_magnitude_rule_is_bolls():
    method = SpectralSubtraction(oversubtraction=1, floor=0, domain="magnitude")
    gain = method.gain(np.array([[16.0, 0.25]]), np.array([[1.0]]))
    assert np.allclose(gain, [[(4 - 1) / 4, 0]])
