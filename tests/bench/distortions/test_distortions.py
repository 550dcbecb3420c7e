"""Each distortion against a measurement that is not its own code."""

import io
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
from scipy.signal import correlate, csd, welch

from bench.config import sweep
from bench.config.arguments import Arguments
from bench.corpus.arrays import InMemory
from bench.corpus.distorted import InRoom
from bench.errors import BenchError
from bench.settings import build


def effect(name, **settings):
    words = [f"distortions={name}", *(f"distortion.{name}.{k}={v}" for k, v in settings.items())]
    [job] = sweep.jobs(Arguments.parse(words))
    return build(job.config["distortion"][name], "distortion")


def white(rate, seconds=4):
    return np.random.default_rng(0).normal(0, 0.1, rate * seconds).astype(np.float32)


def through(name, audio, rate, **settings):
    return effect(name, **settings)(audio, rate, np.random.default_rng(1))


def test_the_stated_share_of_samples_is_clipped():
    clipped = through("clipping", white(8000), 8000, share=0.25)
    assert np.mean(np.abs(clipped) == np.abs(clipped).max()) == pytest.approx(0.25, abs=1e-3)


def test_the_stated_share_of_whole_packets_is_lost():
    audio = white(16000)
    packets = through("packet_loss", audio, 16000, share=0.15).reshape(-1, 320)
    is_lost = ~packets.any(axis=1)
    assert is_lost.mean() == 0.15
    assert (packets[~is_lost] == audio.reshape(-1, 320)[~is_lost]).all()


@pytest.mark.parametrize("rate", [8000, 44100])
def test_the_telephone_has_its_band_edges_and_the_noise_of_mu_law(rate):
    audio = white(rate)
    output = through("telephone", audio, rate)
    options = {"fs": rate, "nperseg": rate // 10, "detrend": False}
    hertz, cross = csd(audio, output, **options)
    gain = cross.real / welch(audio, **options)[1]
    assert hertz[gain > 0.5][[0, -1]] == pytest.approx([300, 3400], abs=10)
    assert np.abs(gain[(hertz < 200) | (hertz > 3500)]).max() < 0.01
    tone = np.sin(2 * np.pi * 1013 * np.arange(rate) / rate).astype(np.float32)
    error = (through("telephone", tone, rate) - tone)[rate // 4 : -rate // 4]
    assert (
        35 < 10 * np.log10(0.5 / np.mean(error**2)) < 40
    )  # Eight bits of mu-law give about 38 dB.


@pytest.mark.parametrize("name", ["opus", "mp3", "telephone"])
@pytest.mark.parametrize("rate", [8000, 16000, 22050, 48000])
def test_a_codec_changes_the_audio_and_leaves_no_delay(manifest, name, rate):
    speech = manifest.split("dev")[0].audio.read(rate)[:-7]
    output = through(name, speech, rate)
    assert output.shape == speech.shape
    assert 0.01 < np.linalg.norm(output - speech) / np.linalg.norm(speech) < 0.9
    lag = correlate(output, speech).argmax() - (len(speech) - 1)
    assert abs(lag) <= rate / 16000


@pytest.mark.parametrize(("name", "kbps"), [("opus", 8), ("opus", 24), ("mp3", 16), ("mp3", 64)])
def test_a_codecs_file_has_the_stated_bit_rate(monkeypatch, name, kbps):
    files = []

    class Kept(io.BytesIO):
        def __init__(self):
            files.append(self)

    monkeypatch.setattr("bench.distortions.codec.io", SimpleNamespace(BytesIO=Kept))
    through(name, white(16000, 20), 16000, kbps=kbps)
    # The container adds up to 0.8 kbit/s, and the codec hears 0.1 s more.
    assert kbps <= 8 * len(files[0].getvalue()) / 20_000 < kbps * 1.005 + 0.8


def test_a_bit_rate_that_mp3_lacks_is_refused():
    with pytest.raises(BenchError, match=r"no 16 kbit/s at 48000 Hz\. Try 32"):
        through("mp3", white(48000, 1), 48000, kbps=16)


@pytest.mark.parametrize(("rt60_s", "rate"), [(0.2, 16000), (0.5, 8000), (1.2, 16000)])
def test_a_simulated_room_has_its_reverberation_time(rt60_s, rate):
    measure_rt60 = pytest.importorskip("pyroomacoustics.experimental").measure_rt60
    for room in effect("reverb", rt60_s=rt60_s, rooms=2).responses("test"):
        assert measure_rt60(room.read(rate), rate, decay_db=20) == pytest.approx(rt60_s, rel=0.12)


def test_development_and_test_share_no_room(tmp_path):
    for number, name in enumerate(["hall/1", "hall/2", "office/1", "office/2", "stairs"]):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        soundfile.write(tmp_path / f"{name}.wav", np.r_[1, 0.1 * number, np.zeros(99)], 16000)
    measured = effect("reverb", root=tmp_path)
    assert {clip.path.parent.name for clip in measured.responses("dev")} == {"office"}
    assert [clip.path.stem for clip in measured.responses("test")] == ["1", "2", "stairs"]
    dev, test = (effect("reverb", rt60_s=0.2).responses(split)[0] for split in ("dev", "test"))
    assert not np.array_equal(dev.read(8000), test.read(8000))


def test_the_reference_has_the_early_reflections_and_no_delay():
    dry, response = white(8000), np.zeros(4000, np.float32)
    response[[300, 300 + 240, 300 + 800]] = 0.5, 0.6, 0.3  # direct, after 30 ms, after 100 ms
    signals = InMemory("dry", dry, 8000), InMemory("room", response, 8000)
    whole, early = (InRoom(*signals, 50, is_reference).read(8000) for is_reference in (False, True))
    expected = 0.5 * dry + 0.6 * np.pad(dry, (240, 0))[:-240]
    late = 0.3 * np.pad(dry, (800, 0))[:-800]
    gain = np.linalg.norm(dry) / np.linalg.norm(expected + late)
    np.testing.assert_allclose([early, whole - early], [gain * expected, gain * late], atol=1e-6)
