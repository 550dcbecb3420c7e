"""Whisper on CTranslate2, which decodes greedily in half the time that `transformers` needs.

The model is converted once and kept in the cache, with all that it needs of `transformers`. So a
worker never imports PyTorch.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from bench.cache import Cache
from bench.errors import BenchError
from bench.recognizers.hub import Checkpoint
from denoisers.base import Audio, Matrix
from denoisers.resampling import with_length
from denoisers.stft import Stft

RATE, WINDOW_S = 16_000, 30
_FRAMES = Stft(400, 160)
#: The keys of generation_config.json that are followed here, or that change no word.
_KNOWN_KEYS = {
    *("decoder_start_token_id", "bos_token_id", "eos_token_id", "pad_token_id", "max_length"),
    *("is_multilingual", "lang_to_id", "task_to_id", "no_timestamps_token_id", "language", "task"),
    *("suppress_tokens", "begin_suppress_tokens", "forced_decoder_ids", "prev_sot_token_id"),
    *("alignment_heads", "max_initial_timestamp_index", "transformers_version", "use_cache"),
    "_from_model_config",
}


def can_run(checkpoint: Checkpoint) -> bool:
    """Whether it is a Whisper whose own settings ask for no more than greedy decoding."""
    if checkpoint.settings("config.json").get("model_type") != "whisper":
        return False
    decoding = checkpoint.settings("generation_config.json")
    is_complete = {"is_multilingual", "no_timestamps_token_id", "max_length"} <= set(decoding)
    return is_complete and all(key in _KNOWN_KEYS or not value for key, value in decoding.items())


def transcriber(
    checkpoint: Checkpoint, language: str, precision: str, cache: Cache
) -> Callable[[Audio], str]:
    """The function from at most 30 s of audio at 16 kHz to its text."""
    import ctranslate2
    from tokenizers import Tokenizer

    folder = cache.folder_once(_convert, checkpoint, checkpoint.identity, precision)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    mel_filters = np.load(folder / "mel_filters.npy")
    decoding = json.loads((folder / "decoding.json").read_bytes())
    model = ctranslate2.models.Whisper(str(folder), compute_type=precision, intra_threads=1)
    prompt = _prompt(decoding, language)
    # CTranslate2 writes half of `max_length`. With this it stops a loop where `transformers` does.
    max_length = 2 * (decoding["max_length"] - len(prompt))

    def transcribe(audio: Audio) -> str:
        features = ctranslate2.StorageView.from_array(log_mel(audio, mel_filters)[None])
        [result] = model.generate(features, [prompt], beam_size=1, max_length=max_length)
        # All tokens after the end of text are special ones, such as times.
        words = [token for token in result.sequences_ids[0] if token < decoding["eos_token_id"]]
        return str(tokenizer.decode(words))

    return transcribe


def log_mel(audio: Audio, mel_filters: Matrix) -> Matrix:
    """Whisper's input: bands x 3000 frames, within 80 dB of the loudest, on a scale of about ±1."""
    centred = np.pad(with_length(audio, WINDOW_S * RATE), _FRAMES.window // 2, "reflect")
    power = mel_filters @ np.abs(_FRAMES.analyse(centred)[:, :-1]) ** 2
    bels = np.log10(np.maximum(power, 1e-10))
    return np.ascontiguousarray((np.maximum(bels, bels.max() - 8) + 4) / 4, np.float32)


def _prompt(decoding: dict[str, Any], language: str) -> list[int]:
    task = []
    if decoding["is_multilingual"]:
        token = f"<|{decoding['language_codes'].get(language, language)}|>"
        if token not in decoding["lang_to_id"]:
            raise BenchError(f"this Whisper does not know recognizer.language={language}")
        task = [decoding["lang_to_id"][token], decoding["task_to_id"]["transcribe"]]
    elif language != "en":
        raise BenchError(f"this Whisper knows only English, not {language}")
    return [decoding["decoder_start_token_id"], *task, decoding["no_timestamps_token_id"]]


def _convert(folder: Path, checkpoint: Checkpoint, identity: str, precision: str) -> None:
    """`identity` is for the cache's key, so that changed weights are converted anew."""
    import transformers
    from ctranslate2.converters import TransformersConverter
    from transformers.models.whisper.tokenization_whisper import TO_LANGUAGE_CODE

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    source, revision = checkpoint.source, checkpoint.commit
    processor = transformers.WhisperProcessor.from_pretrained(source, revision=revision)
    decoding = checkpoint.settings("generation_config.json") | {"language_codes": TO_LANGUAGE_CODE}
    TransformersConverter(source, revision=revision).convert(folder, quantization=precision)
    np.save(folder / "mel_filters.npy", processor.feature_extractor.mel_filters.T.astype("f"))
    processor.tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    (folder / "decoding.json").write_text(json.dumps(decoding))
