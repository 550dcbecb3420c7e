"""Every ordinary recording opens whole."""

from itertools import product

import numpy as np
import pytest
import soundfile

from bench.audio import Clip, audio_files
from bench.audio.reading import read
from bench.audio.signals import to_mono
from bench.errors import BenchError
from recognizer import AURORA, Config, RecognizerError, extract, load_features

RATE = 16000
#: Quiet after a loud start, so that a VBR file's first frames mislead about its length.
PCM = np.random.default_rng(0).normal(0, 4000, 3 * RATE) * np.repeat([1, 0.001, 0.5], RATE)
PCM = PCM.astype(np.int16)


@pytest.fixture(scope="module")
def made(tmp_path_factory, ffmpeg):
    """A folder of the same audio in many kinds of file."""
    folder = tmp_path_factory.mktemp("kinds")
    soundfile.write(source := folder / "a.wav", PCM, RATE)
    suffixes = ["mp3", "ogg", "opus", "flac", "m4a", "webm", "aac", "wma", "caf", "w64", "au", "wv"]
    outputs = [folder / f"a.{suffix}" for suffix in suffixes]
    outputs += ["-c:a", "libmp3lame", folder / "mp3.wav", "-c:a", "alac", folder / "alac.m4a"]
    outputs += ["-ar", 8000, "-c:a", "libgsm_ms", folder / "gsm.wav"]
    ffmpeg("-i", source, *outputs, "-ar", 44100, "-ac", 2, folder / "stereo.mp3", folder / "b.ogg")
    for kind in "mp3", "flac", "wav":
        (folder / f"piped.{kind}").write_bytes(ffmpeg("-i", source, "-q:a", 4, "-f", kind, "-"))
    for name, parts in {
        "joined.mp3": ["a.mp3", "a.mp3"],
        "joined.ogg": ["a.ogg", "b.ogg"],
        "joined.opus": ["a.opus", "a.opus"],
        "unequal.mp3": ["a.mp3", "stereo.mp3"],
    }.items():
        (folder / name).write_bytes(b"".join((folder / part).read_bytes() for part in parts))
    content = source.read_bytes()
    (folder / "no_size.wav").write_bytes(
        content[:4] + bytes(4) + content[8:40] + bytes(4) + content[44:]
    )
    tagged = ffmpeg("-i", source, "-metadata", "comment=caf?", "-f", "wav", "-")
    (folder / "latin_1.wav").write_bytes(tagged.replace(b"caf?", b"caf\xe9"))
    soundfile.write(folder / "alac.caf", PCM, RATE, "ALAC_16")
    stale = (36 + RATE).to_bytes(4, "little"), RATE.to_bytes(4, "little")
    (folder / "stale.wav").write_bytes(
        content[:4] + stale[0] + content[8:40] + stale[1] + content[44:]
    )
    (folder / "tagged.wav").write_bytes(content + b"ID3" + bytes(range(256)) * 9)
    (folder / "shorten.sph").write_bytes(shortened_sphere(PCM))
    return folder


def shortened_sphere(samples):
    """Version 2 of Robinson's format, in its plainest form: Rice codes with no prediction."""

    def rice(value, bits):
        return "0" * (value >> bits) + "1" + (f"{value % 2**bits:0{bits}b}" if bits else "")

    def number(value):
        return rice(value.bit_length(), 2) + rice(value, value.bit_length())

    # 16-bit little-endian, one channel, blocks of 250, no predictor, no mean, no bytes skipped.
    bits = "".join(map(number, [5, 1, 250, 0, 0, 0]))
    for block in samples.reshape(-1, 250).tolist():
        bits += rice(0, 2) + rice(11, 3) + "".join(rice(max(2 * x, ~(2 * x)), 12) for x in block)
    bits += rice(4, 2)
    header = f"NIST_1A\n   1024\nchannel_count -i 1\nsample_rate -i {RATE}\nsample_n_bytes -i 2\n"
    header += f"sample_count -i {len(samples)}\nsample_byte_format -s2 01\n"
    header += "sample_coding -s26 pcm,embedded-shorten-v2.00\nend_head\n"
    body = np.packbits(np.array(list(bits + "0" * (-len(bits) % 32)), np.uint8)).tobytes()
    return header.encode().ljust(1024) + b"ajkg\2" + body


def test_every_kind_is_found_and_lasts_as_long_as_in_ffmpeg(made, ffmpeg):
    files = audio_files(made)
    assert set(files) == set(made.iterdir())
    files.remove(made / "stale.wav")  # ffmpeg trusts that header.
    inputs = [word for path in files for word in ("-i", path)]
    raw = [made.parent / f"{path.name}.raw" for path in files]
    outputs = [
        ("-map", f"{n}:a", "-ac", 1, "-ar", RATE, "-f", "s16le", p) for n, p in enumerate(raw)
    ]
    ffmpeg(*inputs, *(word for output in outputs for word in output))
    for path, decoded in zip(files, raw, strict=True):
        samples, rate = read(path)
        # Versions of FFmpeg differ in how much of a codec's last frame they trim.
        assert len(samples) / rate == pytest.approx(decoded.stat().st_size / 2 / RATE, abs=0.065), (
            path
        )
        parts = 2 if path.stem in ("joined", "unequal") else 1
        assert len(samples) / rate == pytest.approx(3 * parts, abs=0.15), path


def test_lossless_files_are_exact_whatever_their_header_says(made):
    names = "a.caf a.w64 a.au a.flac a.wv alac.m4a alac.caf piped.flac piped.wav no_size.wav"
    names += " stale.wav tagged.wav shorten.sph"
    for name in names.split():
        samples, rate = read(made / name)
        assert (rate, np.array_equal(samples[:, 0] * 32768, PCM)) == (RATE, True), name


@pytest.mark.parametrize(
    ("subtype", "channels", "endian"),
    [
        *product(["PCM_U8", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ALAW", "ULAW"], [10], ["FILE"]),
        *product(["PCM_16", "PCM_24", "FLOAT"], [2], ["BIG"]),
    ],
)
def test_samples_are_libsndfiles(tmp_path, subtype, channels, endian):
    path = tmp_path / "12:30.wav"
    soundfile.write(
        path, np.random.default_rng(0).uniform(-1, 1, (9000, channels)), RATE, subtype, endian
    )
    assert np.array_equal(read(path)[0], soundfile.read(path, dtype="float32")[0])
    assert np.array_equal(read(path, 8500, 8700)[0], read(path)[0][8500:8700])


def test_a_part_is_those_samples_of_the_whole(made):
    names = "a.wav a.flac piped.flac a.mp3 piped.mp3 a.ogg a.opus a.m4a joined.ogg joined.mp3"
    names += " unequal.mp3 shorten.sph"
    for name in names.split():
        whole, _ = read(made / name)
        for start in 100, len(whole) - 9000:
            part, _ = read(made / name, start, start + 5000)
            error = np.std(part - whole[start : start + 5000]) / np.std(part)
            assert error < (0.01 if name.endswith(("opus", "m4a")) else 1e-6), (name, start)


def test_what_is_damaged_or_leads_elsewhere_is_refused(made, tmp_path):
    flac = (made / "a.flac").read_bytes()
    playlist = f"ffconcat version 1.0\nfile '{made / 'a.wav'}'\n".encode()
    m4a = (made / "a.m4a").read_bytes()
    holed = flac[:20000] + bytes(600) + flac[20600:]
    for name, content in {
        "cut.flac": flac[:30000],
        "holed.flac": holed,
        "list.wav": playlist,
        "holed.m4a": m4a[:3000] + b"\xff" * 3000 + m4a[6000:],
        "two.wav": (made / "a.wav").read_bytes() * 2,
    }.items():
        (tmp_path / name).write_bytes(content)
        with pytest.raises(BenchError, match=rf"{name}: (cannot be read|truncated|holds several)"):
            read(tmp_path / name)


def test_the_recognizer_reads_them_too_and_refuses_a_truncated_wav(made, tmp_path):
    config = Config(features=AURORA)
    expected = extract(PCM.astype(np.float32), RATE, AURORA)
    assert np.array_equal(load_features(made / "piped.flac", config).values, expected)
    assert len(load_features(made / "gsm.wav", config).values) == pytest.approx(
        len(expected), abs=4
    )
    (tmp_path / "cut.wav").write_bytes((made / "a.wav").read_bytes()[:9000])
    with pytest.raises(RecognizerError, match="truncated"):
        load_features(tmp_path / "cut.wav", config)


def test_channels_in_opposite_phase_do_not_cancel(tmp_path, speech):
    soundfile.write(tmp_path / "a.wav", np.c_[speech, -speech], 8000, "FLOAT")
    assert np.array_equal(Clip(tmp_path / "a.wav").read(8000), speech)
    noise = np.random.default_rng(0).normal(0, 3 * speech.std(), len(speech)).astype("f")
    late = np.roll(speech, 100)
    for second in noise - late, late - noise:
        assert np.allclose(to_mono(np.c_[late + noise, second], speech), late, atol=1e-6)
    unrelated = np.c_[noise, np.roll(noise, 1)] + 1
    assert np.array_equal(to_mono(unrelated), unrelated.mean(axis=1))
