"""Names as other programs and systems write them."""

import os
import shutil
from pathlib import Path

import pytest
import soundfile

import bench
from bench.corpus.file_pairing import match
from bench.corpus.folder import Folder
from bench.corpus.pairs import Pairs
from bench.corpus.timit import Timit
from bench.errors import BenchError


@pytest.fixture
def folders(wav, pairs):
    """Writes the first recordings under these names, into clean/ and noisy/."""

    def write(clean_names, noisy_names):
        for side, folder, names in (0, "clean", clean_names), (1, "noisy", noisy_names):
            for pair, name in zip(pairs, names, strict=False):
                wav("new", pair[side])
                Path(folder).mkdir(exist_ok=True)
                Path("new.wav").rename(f"{folder}/{name}.wav")
        return Path("clean"), Path("noisy")

    return write


@pytest.mark.parametrize(
    ("clean", "noisy"),
    [
        (
            ["clean_fileid_5", "clean_fileid_50"],
            ["book_02_snr10_fileid_5", "book_5_snr5_fileid_50"],
        ),
        (["a1", "a1_2"], ["enhanced_a1", "enhanced_a1_2"]),
        (["a1_clean", "b-ref"], ["a1_enhanced", "B.out"]),
        (["caf\u00e9", "cafe"], ["cafe\u0301", "cafe"]),
    ],
)
def test_ordinary_pairs_are_found(folders, clean, noisy):
    found = {(a.stem, b.stem) for a, b in match(*folders(clean, noisy)).values()}
    assert found == set(zip(clean, noisy, strict=True))


def test_a_pair_is_never_guessed(folders):
    with pytest.raises(BenchError, match=r"(?s)mix_a1_b2.wav could be .*a1.wav is other speech"):
        match(*folders(["a1", "b2"], ["mix_a1_b2", "other_a1"]))


def test_what_a_name_adds_before_its_reference_is_the_condition(folders):
    clean, noisy = (path.absolute() for path in folders(["a1_clean"], ["car_5dB_a1"]))
    shutil.copy(noisy / "car_5dB_a1.wav", noisy / "bus_0dB_a1.wav")
    found = {(m.noise, m.snr_db) for m in Pairs(clean, noisy).load().mixtures}
    assert found == {("car", 5), ("bus", 0)}


def test_a_name_that_is_not_utf_8_stops_nothing_and_other_files_are_named(cli, folders):
    names = [os.fsdecode(b"caf\xe9"), os.fsdecode(b"caf\xe8")]
    folders(names, names)
    Path("noisy/third.xyz").touch()
    status, printed = cli("score", "clean", "noisy", "metrics=[segsnr]", "out=run")
    assert (status, "third.xyz" in printed) == (0, True)
    assert list(bench.load("run").utterance) == ["caf%E8", "caf%E9"]
    status, printed = cli("enhance", "noisy", names[0], "denoiser=wiener")
    assert (status, "third.xyz" in printed) == (0, True)
    assert {path.stem for path in Path(names[0]).iterdir()} == set(names)


def test_a_converted_copy_is_the_same_recording(cli, speech):
    (folder := Path("TEST/DR1/FAKS0").absolute()).mkdir(parents=True)
    soundfile.write(folder / "SI943.WAV", speech, 8000, format="NIST")
    soundfile.write(folder / "SI943.wav", speech, 8000)
    assert len(Folder(folder).load().utterances) == 1
    soundfile.write(folder / "SI943.ogg", speech, 8000)
    [utterance] = Timit(Path.cwd()).load().utterances
    assert utterance.audio.path.name == "SI943.WAV"
