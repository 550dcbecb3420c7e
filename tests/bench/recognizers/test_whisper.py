from importlib.util import find_spec

import numpy as np
import pytest

from bench.cache import Cache
from bench.corpus.manifest import Recordings
from bench.errors import BenchError
from bench.recognizers import whisper
from bench.recognizers.word_scorer import WordScorer
from bench.scoring import Sample


def scorer(model, cache=None):
    config = {"_target_": "bench.recognizers.whisper.Whisper", "model": str(model)}
    return WordScorer("accuracy", (), config, Recordings((), 8000), cache)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """What a saved model looks like from outside, with the extra taken as installed."""
    monkeypatch.setattr(whisper, "find_spec", lambda name: True)
    (tmp_path / "config.json").write_text('{"model_type": "whisper"}')
    (tmp_path / "model.safetensors").write_text("old")
    return tmp_path


def test_changed_weights_change_the_cache_key(folder):
    before = scorer(folder).digest
    assert scorer(folder).digest == before
    (folder / "model.safetensors").write_text("new")
    assert scorer(folder).digest != before


def test_another_kind_of_model_is_refused(folder):
    (folder / "config.json").write_text('{"model_type": "gpt2"}')
    with pytest.raises(BenchError, match="not a Whisper model"):
        whisper.Whisper(str(folder)).identity()


def test_without_the_extra_the_run_says_what_to_install(cli, monkeypatch):
    monkeypatch.setattr(whisper, "find_spec", lambda name: None)
    status, printed = cli("denoiser=ss", "recognizer=whisper", "limit=1", "snrs_db=5", "workers=1")
    assert status != 0
    assert printed.count("whisper extra") == 1


def test_loops_are_cut_short_and_real_repeats_stay():
    assert whisper.without_loops("So" + " la, di," * 90 + " 1") == "So" + " la, di," * 8 + " 1"
    assert whisper.without_loops("1" + "0" * 300) == "1" + "0" * 8
    assert whisper.without_loops("5, " * 7) == "5, " * 7


@pytest.mark.skipif(
    not (find_spec("torch") and find_spec("transformers")), reason="needs the whisper extra"
)
def test_whisper_hears_digits_beyond_its_window(manifest, tmp_path):
    first, second = [u for u in manifest.split("dev") if len(u.words) >= 4][:2]
    score = scorer("openai/whisper-tiny", Cache(tmp_path)).fit()
    audio = np.concatenate([first.audio.read(8000), np.zeros(30 * 8000), second.audio.read(8000)])
    found = score(Sample(audio.astype(np.float32), 8000, transcript=first.words + second.words))
    # The tiny model slips now and then. To lose either string would cost four words or more.
    assert found["substitutions"] + found["deletions"] + found["insertions"] <= 1
