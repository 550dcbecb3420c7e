import numpy as np
import pytest
import soundfile

from bench.audio import Clip
from bench.corpus.manifest import check
from bench.errors import BenchError
from bench.pipeline import reading_ahead


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.setattr(reading_ahead, "FEWEST_CLIPS", 70)
    paths, rng = [tmp_path / f"{number}.wav" for number in range(70)], np.random.default_rng(0)
    for number, path in enumerate(paths):
        soundfile.write(path, rng.uniform(-1, 1, 100 + number), 8000)
    return paths


def test_workers_find_what_this_process_would(files, monkeypatch):
    expected = [(clip.digest, clip.duration_s) for clip in map(Clip, files)]
    clips = [Clip(path) for path in files]
    monkeypatch.setattr(Clip, "decode", lambda clip: pytest.fail("it was read here"))
    with reading_ahead.reading_on(2):
        check(clips)
    assert [(clip.digest, clip.duration_s) for clip in clips] == expected


def test_every_bad_file_is_named_as_without_workers(files):
    files[3].write_text("no audio")
    soundfile.write(files[68], np.zeros(100), 8000)
    both = r"(?s)/3\.wav: cannot be read.*/68\.wav is silent"
    with pytest.raises(BenchError, match=both), reading_ahead.reading_on(2):
        check(map(Clip, files))


def test_a_file_that_changes_after_a_worker_read_it_is_refused(files):
    clips = [Clip(path) for path in files]
    with reading_ahead.reading_on(2):
        check(clips)
    soundfile.write(files[0], np.ones(100) / 2, 8000)
    with pytest.raises(BenchError, match="changed during the run"):
        clips[0].read(8000)
