"""Speaker folds, on AN4 and on a folder."""

import hashlib
import shutil
from collections import Counter
from pathlib import Path

import pytest

import bench
from bench.config.catalogue import CONF, read_yaml
from bench.corpus.an4 import An4
from bench.errors import BenchError
from bench.settings import build

pytestmark = pytest.mark.slow


@pytest.fixture
def an4(tmp_path, tone):
    """Nine speakers with two digit strings each, and one utterance that is not digits."""
    lines = ["<s> RUBOUT ONE </s> (an1-fs0-b)"]
    for speaker in range(9):
        for take in 1, 2:
            name = f"cen{take}-fs{speaker}-b"
            tone(tmp_path / f"an4/wav/fs{speaker}/{name}.wav", 200 + 50 * speaker + 10 * take)
            lines.append(f"<s> OH SEVEN </s> ({name})")
    (tmp_path / "an4/etc").mkdir()
    (tmp_path / "an4/etc/an4_train.transcription").write_text("\n".join(lines))
    return tmp_path / "an4"


def speakers(utterances):
    return {utterance.speaker for utterance in utterances}


def test_each_test_speaker_is_scored_once_by_models_of_all_the_others(an4, dataset):
    whole = dataset("an4", {"root": an4, "dev_speakers": 2}, folds=3, snrs_db=[5])
    dev, parts = speakers(whole.manifest.split("dev")), whole.parts()
    assert (len(dev), len(parts)) == (2, 3)
    assert Counter(m for part in parts for m in part.mixtures) == Counter(whole.mixtures)
    assert speakers(whole.utterances) == speakers(whole.manifest.utterances) - dev
    for part in parts:
        others = speakers(whole.manifest.utterances) - speakers(part.utterances)
        assert speakers(part.training_data.general_speech) == others
    few = dataset("an4", {"root": an4, "dev_speakers": 2}, folds=3, limit=1)
    assert few.parts()[0].manifest in [part.manifest for part in parts]


def test_a_speakers_own_model_learns_from_their_other_sentences(an4, dataset):
    for part in dataset("an4", {"root": an4, "dev_speakers": 0}, folds=3).parts():
        for scored in part.utterances:
            [other] = part.training_data.speech(scored).signals
            assert other.path.parent == scored.audio.path.parent
            assert other != scored.audio


def test_folds_keep_a_test_speakers_training_files_out_of_general_models(an4, dataset):
    for part in dataset("folder", {"root": an4 / "wav"}, folds=9).parts():
        [scored] = part.utterances
        general = part.training_data.general_speech
        assert len(general) == len(speakers(general) - {scored.speaker}) == 8
        assert len(part.training_data.speech(scored)) == 1


def test_a_digit_string_without_its_audio_is_named(an4):
    next(an4.rglob("cen2-fs3-b.wav")).unlink()
    with pytest.raises(BenchError, match="no audio for cen2-fs3-b"):
        An4(an4).load()


def test_an_archive_is_checked_by_the_files_that_are_used(an4, tmp_path, tone):
    config = read_yaml(CONF / "corpus/an4.yaml") | {"download": True, "root": tmp_path / "home"}
    archive = config["source"]["archives"]["an4"]
    archive |= {"url": "unused", "checksum": f"content:{An4().content_hash(an4)}"}

    def pack():
        shutil.rmtree(tmp_path / "home", ignore_errors=True)
        name = tmp_path / "home" / archive["file"].removesuffix(".tar.gz")
        return hashlib.sha256(Path(shutil.make_archive(name, "gztar", an4)).read_bytes()).digest()

    first = pack()
    tone(an4 / "wav/fs0/an1-fs0-b.wav")
    assert pack() != first
    assert len(build(config, "corpus").load().utterances) == 18
    tone(an4 / "wav/fs0/cen1-fs0-b.wav", 999)
    pack()
    with pytest.raises(BenchError, match="do not have the checksum"):
        build(config, "corpus").load()
    assert not (tmp_path / "home/an4").exists()


def test_the_real_an4_has_its_checksum_and_its_accuracy(data):
    [archive] = read_yaml(CONF / "corpus/an4.yaml")["source"]["archives"].values()
    assert archive["checksum"] == f"content:{An4().content_hash(data / 'an4')}"
    words = ["corpus=an4", f"corpus.root={data / 'an4'}", "sample_rate=8000", "snrs_db=[inf]"]
    rows = bench.run(*words, "denoiser=none", "metrics=[accuracy]").query("system == 'noisy'")
    total = rows.sum(numeric_only=True)
    assert (rows.speaker.nunique(), total.words) == (72, 1025)
    assert total.substitutions + total.deletions + total.insertions <= 0.065 * total.words


def test_development_sentences_of_the_test_speakers_get_the_same_kind_of_models(an4, dataset):
    keys = {"root": an4 / "wav", "dev_per_speaker": 1}
    parts = dataset("folder", keys, folds=3, split="dev").parts()
    assert [len(part.training_data.general_speech) for part in parts] == [12] * 3
    assert len(parts[0].training_data.speech(parts[0].utterances[0])) == 1


def test_one_speaker_gets_folds_over_sentences(an4, dataset):
    [part] = dataset("folder", {"root": an4 / "wav/fs1"}, folds=2).parts()
    first, second = part.utterances
    assert part.training_data.speech(first).signals == (second.audio,)
