"""The loaders of published corpora, on trees laid out like theirs."""

from collections import Counter
from math import inf
from pathlib import Path

import numpy as np
import pytest
from scipy.io import savemat

from bench.corpus import naming
from bench.corpus.aurora2 import Aurora2
from bench.corpus.noise import Folder
from bench.errors import BenchError
from bench.recognizers.word_scorer import WordScorer

SAMPLES = np.round(3000 * np.sin(np.arange(400) / 3))


def headerless(path, samples=SAMPLES, dtype=">i2"):
    path.parent.mkdir(parents=True, exist_ok=True)
    samples.astype(dtype).tofile(path)


@pytest.fixture
def aurora(tmp_path):
    root = tmp_path / "SPEECHDATA"
    for part, subsets in (("TESTA", "1234"), ("testb", "1234"), ("TestC", "12")):
        for k in subsets:
            for name in (f"MAH_{k}ZOA.08", f"FAK_{k}B.08", f"fba_{k}77a.08"):
                for folder in (f"CLEAN{k}", f"N{k}_SNR-5", f"n{k}_snr20"):
                    headerless(root / part / folder / name)
    for index, folder in enumerate(("CLEAN", "CLEAN1", "N2_SNR5"), 1):
        headerless(
            root / "TRAIN" / folder / f"MTR_123456789OZ{'AAB'[index - 1]}.08", SAMPLES + index
        )
    return root


def test_aurora_pairs_each_noise_with_its_own_subset(aurora, dataset):
    run = dataset("aurora2", {"root": aurora, "sets": ["A", "b", "C"], "dev_per_subset": 0})
    subsets = {(m.noise, m.utterance.words[0]) for m in run.mixtures}
    assert subsets == {
        *[("subway", "one"), ("babble", "two"), ("car", "three"), ("exhibition", "four")],
        *[("restaurant", "one"), ("street", "two"), ("airport", "three"), ("station", "four")],
        *[("subway_mirs", "one"), ("street_mirs", "two")],
    }
    assert Counter(m.snr_db for m in run.mixtures) == {-5: 30, 20: 30}
    mixture = next(m for m in run.mixtures if m.name == "street_mirs_-5dB/mirs/MAH_2ZOA")
    assert (mixture.utterance.speaker, mixture.utterance.words) == ("MAH", ("two", "zero", "oh"))
    assert mixture.utterance.audio.path == aurora / "TestC/CLEAN2/MAH_2ZOA.08"
    assert np.array_equal(mixture.audio.read(8000) * 32768, SAMPLES)


def test_a_limit_gives_every_aurora_noise_its_share(aurora, dataset):
    run = dataset("aurora2", {"root": aurora, "dev_per_subset": 1}, limit=1, snrs_db=[20])
    assert sorted(m.noise for m in run.mixtures) == ["babble", "car", "exhibition", "subway"]


@pytest.mark.parametrize(
    ("training", "folders"), [("clean", ["CLEAN"]), ("multi", ["CLEAN1", "N2_SNR5"])]
)
def test_the_recognizer_trains_on_auroras_own_files(aurora, dataset, training, folders):
    data = dataset("aurora2", {"root": aurora, "dev_per_subset": 0})
    recognizer = {"_target_": "bench.recognizers.hmm.Hmm", "training": training}
    scorer = WordScorer.of({"name": "accuracy", "scores": {}}, recognizer, data, cache=None)
    assert [signal.path.parent.name for signal in scorer.training.signals] == folders


def test_aurora_names_missing_files_and_swapped_bytes(aurora, dataset):
    headerless(aurora / "TESTA/CLEAN1/FAK_1B.08", dtype="<i2")
    with pytest.raises(BenchError, match=r"FAK_1B.08 is not big-endian"):
        _ = dataset("aurora2", {"root": aurora, "dev_per_subset": 0}).mixtures
    (aurora / "TESTA/N2_SNR-5/FAK_2B.08").unlink()
    (aurora / "TESTA/CLEAN3/FAK_3B.08").unlink()
    with pytest.raises(BenchError, match=r"(?s)FAK_2B is in only one.*FAK_3B is in only one"):
        Aurora2(aurora).load()


def test_all_real_aurora_names_are_read(data, monkeypatch):
    names = (data / "aurora2_test_names.txt").read_text().split()
    paths = [
        Path(f"/{part}/{folder}/{name}.08")
        for index, name in enumerate(names)
        for part in ["TESTA", "TESTC"][: 1 + (index % 4 < 2)]
        for folder in (f"CLEAN{index % 4 + 1}", f"N{index % 4 + 1}_SNR0")
    ]
    monkeypatch.setattr(naming, "audio_files", lambda *_: paths)
    manifest = Aurora2(Path("/"), ("A", "C")).load()
    plain = [u for u in manifest.utterances if "/" not in u.name]
    assert Counter(u.split for u in plain) == {"test": 3804, "dev": 200}
    assert sum(len(u.words) for u in plain) == 3257 + 3308 + 3353 + 3241  # the published counts
    assert Counter(speaker[0] for speaker in {u.speaker for u in plain}) == {"M": 52, "F": 52}
    dev, test = ({u.name.split("/")[-1] for u in manifest.split(s)} for s in ("dev", "test"))
    assert not dev & test


def test_timit_tests_one_sentence_and_adapts_on_nine(tmp_path, tone, dataset):
    sentences = ["SA1", "SA2", "SI10", "SI11", "SI12", *(f"SX{n}" for n in range(5))]
    for folder in ("TRAIN/DR1/FCJF0", "train/dr2/marc0", "TEST/DR1/FAKS0"):
        for sentence in sentences:
            path = tmp_path / "TIMIT" / folder / f"{sentence}.WAV"
            samples = tone(path, rate=16000, format="NIST", subtype="PCM_16", endian="BIG")
            path.with_suffix(".TXT").write_text("0 800 Don't ask me, then.\n")
    run = dataset("timit", {"root": tmp_path, "dev_speakers": 1})
    splits = Counter(u.split for u in run.manifest.utterances)
    assert splits == {"train": 8, "dev": 1, "test": 1, "adapt": 18}
    assert len({u.speaker for u in run.manifest.split("train", "dev", "test")}) == 3
    (tested,) = run.utterances
    assert (tested.name, tested.words) == ("faks0/si10", ("Don't", "ask", "me,", "then."))
    assert np.array_equal(tested.audio.read(run.rate), samples)


def test_noisex_reads_the_same_from_mat_and_wav(tmp_path, tone):
    samples = tone(tmp_path / "white.wav", rate=19980)
    savemat(tmp_path / "Babble.MAT", {"babble": samples[:, None] * 32768}, appendmat=False)
    savemat(tmp_path / "pink.mat", {"pink": samples})
    tone(tmp_path / "leopard.wav", subtype="PCM_U8")
    noises = Folder(root=tmp_path).available()
    for name in ("babble", "pink", "white"):
        assert noises[name].sample_rate == 19980
        assert np.array_equal(noises[name].read(19980), samples)
    assert noises["leopard"].sample_rate == 8000


def test_bad_mat_files_are_all_named(tmp_path, dataset):
    savemat(tmp_path / "a.mat", {"x": SAMPLES, "y": SAMPLES})
    (tmp_path / "b.mat").write_text("not MATLAB")
    with pytest.raises(BenchError, match=r"(?s)a.mat .* one vector.*b.mat cannot be read"):
        _ = dataset("embedded", noise=("folder", {"root": tmp_path}), limit=1).mixtures


def test_noizeus_runs_as_it_lies(data, dataset):
    run = dataset("noizeus", {"root": data / "noizeus"}, limit=6)
    assert len(run.manifest.mixtures) == 240
    assert [u.name for u in run.utterances] == ["sp01", "sp06", "sp11", "sp16", "sp21", "sp26"]
    for mixture in run.mixtures:
        clean = mixture.utterance.audio.read(8000)
        noise = mixture.audio.read(8000) - clean
        # The nominal SNR is from the active level, which is a little above the mean power.
        assert -2 < 10 * np.log10((clean**2).sum() / (noise**2).sum()) - mixture.snr_db < 0.5


def test_noizeus_as_its_zip_files_unpack(tmp_path, tone, dataset):
    for name in ("clean/clean/sp06", "5dB/sp06_car_sn5", "train_0dB/0dB/SP06_TRAIN_SN0"):
        tone(tmp_path / f"{name}.wav")
    run = dataset("noizeus", {"root": tmp_path}, snrs_db=[0, 5, inf])
    assert [m.name for m in run.mixtures] == ["car_5dB/sp06", "train_0dB/sp06", "clean/sp06"]
    tone(tmp_path / "5dB/sp07_car_sn5.wav")
    with pytest.raises(BenchError, match="lacks the clean sp07"):
        _ = dataset("noizeus", {"root": tmp_path}).manifest


def test_voicebank_is_scored_whole_at_its_own_snrs(tmp_path, tone, dataset):
    for kind in ("clean", "noisy"):
        for name in ("p232_001", "p257_002"):
            tone(tmp_path / f"{kind}_testset_wav/{name}.wav", rate=48000)
        for name in ("p226_001", "p228_001"):
            tone(tmp_path / f"{kind}_trainset_28spk_wav/{name}.wav", rate=48000)
    (tmp_path / "log_testset.txt").write_text("p232_001 bus 1.750000e+01\np257_002 cafe 2.5\n")
    (tmp_path / "p232_001.txt").write_text("Please call Stella.")
    (tmp_path / "log_readme.txt").write_text("Each line has a name, a noise and an SNR.")
    run = dataset("voicebank", {"root": tmp_path})
    assert [m.name for m in run.mixtures] == ["bus_17.5dB/p232_001", "cafe_2.5dB/p257_002"]
    assert (run.rate, run.utterances[0].words) == (16000, ("Please", "call", "Stella."))
    assert [u.name for u in run.manifest.split("dev")] == ["p226_001"]
    assert [u.name for u in run.manifest.split("train")] == ["p228_001"]
    assert len(dataset("voicebank", {"root": tmp_path}, snrs_db=[2.5]).mixtures) == 1


def test_librispeech_splits_and_transcripts(tmp_path, tone, dataset):
    def lay_out(subset, speaker):
        folder = tmp_path / "LibriSpeech" / subset / speaker / "7"
        for number in "01":
            tone(folder / f"{speaker}-7-000{number}.flac")
        (folder / f"{speaker}-7.trans.txt").write_text(f"{speaker}-7-0001 IT'S {speaker}\n")

    def splits():
        manifest = dataset("librispeech", {"root": tmp_path, "adapt_per_speaker": 1}).manifest
        return {u.words[1]: u.split for u in manifest.utterances if u.words}, manifest

    for subset, speaker in (("dev-clean", "1"), ("dev-clean", "2"), ("train-clean-100", "3")):
        lay_out(subset, speaker)
    assert splits()[0] == {"1": "test", "2": "dev", "3": "train"}
    lay_out("test-other", "4")
    found, manifest = splits()
    assert found == {"1": "dev", "2": "dev", "3": "train", "4": "test"}
    assert [u.name for u in manifest.split("adapt")] == ["1-7-0000", "2-7-0000", "4-7-0000"]


def test_best_is_never_scored_on_a_speaker_that_it_learned_from(tmp_path, tone, dataset, quick):
    for speaker in "1272", "174", "84":
        tone(tmp_path / f"all/dev-clean/{speaker}/7/{speaker}-7-0000.flac")
    manifest = dataset("librispeech", {"root": tmp_path / "all"}).manifest
    assert {u.speaker: u.split for u in manifest.utterances} == {
        "1272": "train",
        "174": "test",
        "84": "dev",
    }
    status, printed = quick("corpus=folder", "corpus.root=all/dev-clean/1272", "metrics=[segsnr]")
    assert (status, "trained on the speaker of 7/1272-7-0000" in printed) == (2, True), printed


def test_two_copies_of_fsdd_are_refused(tmp_path, tone, dataset):
    for folder in ("recordings", "backup"):
        tone(tmp_path / folder / "7_jackson_0.wav")
    with pytest.raises(BenchError, match="are the same recording"):
        _ = dataset("fsdd", {"root": tmp_path}).manifest
