import json
from importlib.util import find_spec

import numpy as np
import pytest

import bench
from bench.cache import Cache
from bench.corpus.manifest import Recordings
from bench.errors import BenchError
from bench.recognizers import ctranslate, devices, pretrained
from bench.recognizers.pretrained import Transformers
from bench.recognizers.spelling import normalise
from recognizer.scoring import count

needs_the_extra = pytest.mark.skipif(
    not (find_spec("torch") and find_spec("transformers")), reason="needs the asr extra"
)


def test_changed_weights_change_the_cache_key(tmp_path, monkeypatch):
    monkeypatch.setattr(pretrained, "find_spec", lambda name: True)
    with pytest.raises(BenchError, match=r"holds no config\.json"):
        Transformers(str(tmp_path)).identity()
    (tmp_path / "config.json").write_text("{}")
    (tmp_path / "model.safetensors").write_text("old")
    before = Transformers(str(tmp_path)).identity()
    assert Transformers(str(tmp_path)).identity() == before
    (tmp_path / "model.safetensors").write_text("new")
    assert Transformers(str(tmp_path)).identity() != before


def test_without_the_extra_the_run_says_what_to_install(cli, monkeypatch):
    monkeypatch.setattr(pretrained, "find_spec", lambda name: None)
    status, printed = cli("denoiser=ss", "recognizer=whisper", "limit=1", "snrs_db=5", "workers=1")
    assert status != 0
    assert printed.count("asr extra") == 1


@pytest.mark.parametrize(
    ("device", "gpus", "cause"),
    [("cuda", 0, "no NVIDIA GPU"), ("cuda:2", 2, "last GPU is cuda:1"), ("gpu", 1, "unknown")],
)
def test_a_missing_gpu_is_refused_before_any_file_is_read(cli, monkeypatch, device, gpus, cause):
    monkeypatch.setattr(devices, "_gpu_count", lambda: gpus)
    status, printed = cli("corpus=kaldi", "corpus.root=nowhere", f"device={device}")
    assert (status, cause in printed) == (2, True)


@needs_the_extra
def test_an_encoder_without_a_last_layer_is_refused(tmp_path):
    (tmp_path / "config.json").write_text(
        '{"model_type": "wav2vec2", "architectures": ["Wav2Vec2ForPreTraining"]}'
    )
    with pytest.raises(BenchError, match="not a speech-to-text model"):
        Transformers(str(tmp_path)).fit(Recordings((), 8000), Cache(tmp_path))


@needs_the_extra
def test_whisper_hears_digits_beyond_its_window(manifest, tmp_path):
    first, second = [u for u in manifest.split("dev") if len(u.words) >= 4][:2]
    hear = Transformers("openai/whisper-tiny").fit(Recordings((), 8000), Cache(tmp_path))
    audio = np.concatenate([first.audio.read(8000), np.zeros(30 * 8000), second.audio.read(8000)])
    said = first.words + second.words
    heard = hear(audio.astype(np.float32)).split()
    # The tiny model slips now and then. To lose either string would cost four words or more.
    assert count(normalise(said, said), normalise(heard, said)).errors <= 1


@needs_the_extra
@pytest.mark.parametrize("model", ["openai/whisper-tiny", "facebook/wav2vec2-base-960h"])
def test_batches_give_the_wer_of_a_separate_script(data, model):
    import jiwer
    import soundfile
    import transformers

    [listing, *_] = sorted(data.glob("librispeech/**/*.trans.txt"))
    names, texts = zip(*(line.split(" ", 1) for line in listing.open()), strict=True)
    audio = [soundfile.read(listing.with_name(f"{n}.flac"), dtype="float32")[0] for n in names[:3]]
    audio = [x + np.random.default_rng(0).normal(0, 0.03, len(x)).astype("f") for x in audio]
    pipeline = transformers.pipeline("automatic-speech-recognition", model)
    greedy = {"generate_kwargs": {"num_beams": 1, "language": "en"}} if "whisper" in model else {}
    spelled = transformers.WhisperTokenizer.from_pretrained("openai/whisper-tiny").normalize
    heard = [spelled(pipeline(x, **greedy)["text"]) for x in audio]
    expected = 100 * jiwer.wer([spelled(text) for text in texts[:3]], heard)

    overrides = ["recognizer=transformers", f"recognizer.model={model}", "recognizer.batch_size=4"]
    given = {"noisy": audio, "sample_rate": 16000, "transcripts": texts[:3], "metrics": ["wer"]}
    results = bench.evaluate({"other": "logmmse"}, **given, overrides=overrides)
    summary, [record] = results.summary, results.run.meta["protocols"]
    assert record["recognizer_engine"] == ("ctranslate2" if "whisper" in model else "transformers")
    assert record["recognizer_precision"] == "float32"
    assert summary.query("system == 'noisy'")["mean"].iloc[0] == pytest.approx(expected)
    assert expected > 0


@needs_the_extra
def test_whispers_input_is_that_of_transformers(speech):
    from transformers import WhisperFeatureExtractor

    extractor = WhisperFeatureExtractor()
    expected = extractor(speech, sampling_rate=16000).input_features[0]
    found = ctranslate.log_mel(speech, extractor.mel_filters.T)
    assert np.abs(found - expected).max() < 1e-3


@needs_the_extra
def test_both_engines_write_the_same_text_even_in_a_loop(speech, cache):
    stutter = np.tile(speech[len(speech) // 3 :][:2400], 95)
    texts = []
    for engine in "auto", "transformers":
        model = Transformers("openai/whisper-tiny", language="German", engine=engine)
        hear = model.fit(Recordings((), 8000), Cache(cache))
        texts.append([hear(speech).strip(), hear(stutter).strip()])
    assert texts[0] == texts[1]
    assert len(texts[0][1]) > 400


def test_only_plain_greedy_whisper_runs_on_ctranslate2(tmp_path, monkeypatch):
    monkeypatch.setattr(pretrained, "find_spec", lambda name: True)

    def engine(own=None, **keys):
        plain = {"is_multilingual": True, "no_timestamps_token_id": 1, "max_length": 448}
        (tmp_path / "generation_config.json").write_text(json.dumps(plain | (own or {})))
        return Transformers(str(tmp_path), **keys).computation()["engine"]

    (tmp_path / "config.json").write_text('{"model_type": "whisper"}')
    assert engine() == engine({"return_timestamps": False}) == "ctranslate2"
    others = [engine(beams=2), engine(options={"a": 1}), engine({"repetition_penalty": 1.2})]
    assert {*others, engine(device="cuda"), engine(engine="transformers")} == {"transformers"}
    with pytest.raises(BenchError, match="needs a Whisper that runs on CTranslate2"):
        engine(beams=2, precision="int8")
