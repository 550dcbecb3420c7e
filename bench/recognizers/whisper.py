"""OpenAI's Whisper through Hugging Face's `transformers`, decoded greedily as English."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import ClassVar

from bench.audio import pieces, resample
from bench.cache import Cache
from bench.corpus.manifest import Recordings
from bench.errors import BenchError
from bench.fingerprint import file_digest, fingerprint
from bench.recognizers import Recognizer, Transcribe, Words, spelling
from denoisers.base import Audio

RATE, WINDOW_S = 16_000, 30
WEIGHTS = "model.safetensors"
#: Fast digits with a comma after each take about eight.
MOST_TOKENS_PER_S = 10
MOST_REPEATS = 8


def without_loops(text: str) -> str:
    """In noise Whisper can repeat itself without end, and one row would swamp the word counts."""
    return re.sub(rf"(.+?)\1{{{MOST_REPEATS},}}", r"\1" * MOST_REPEATS, text)


@cache
def _download(model: str, revision: str, name: str) -> Path:
    """The folder that holds a file in Hugging Face's cache, which is named after the commit."""
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(model, name, revision=revision)).parent
    except Exception as error:  # the client's errors, and its HTTP library's, share no base
        raise BenchError(
            f"recognizer.model={model} is not a folder, and Hugging Face gave no {name} for it at "
            f"revision {revision} ({type(error).__name__}). Check the name (for example "
            "openai/whisper-base) and the connection, or name a folder that holds the model."
        ) from error


@dataclass(frozen=True)
class Whisper(Recognizer):
    # It was trained on audio of all levels, and is too slow to hear each output twice.
    ignores_level: ClassVar[bool] = True
    model: str = "openai/whisper-base"
    revision: str = "main"

    def _locate(self) -> tuple[Path, str | None]:
        """The folder of the weights and, if they are from Hugging Face, their commit."""
        if not (find_spec("torch") and find_spec("transformers")):
            raise BenchError(
                "recognizer=whisper needs PyTorch and transformers: install denoise-bench with "
                "its whisper extra, as in pip install '.[whisper]'"
            )
        folder, commit = Path(self.model).expanduser(), None
        if not folder.is_dir():
            folder = _download(self.model, self.revision, "config.json")
            commit = folder.name
        # The kind of model first, so that a wrong name does not cost a download of its weights.
        config = folder / "config.json"
        if config.is_file() and re.search(rb'"model_type":\s*"whisper"', config.read_bytes()):
            folder = _download(self.model, commit, WEIGHTS) if commit else folder
            if (folder / WEIGHTS).is_file():
                return folder, commit
        raise BenchError(
            f"recognizer.model={self.model} is not a Whisper model with config.json and {WEIGHTS}, "
            "such as openai/whisper-base"
        )

    def identity(self) -> str:
        folder, commit = self._locate()
        if commit:
            return commit
        hashes = {}
        for path in (*folder.glob("*.json"), *folder.glob("*.txt"), folder / WEIGHTS):
            hashes[path.name] = file_digest(path)
        return fingerprint(hashes)

    def fit(self, training: Recordings, cache: Cache) -> Transcribe:
        folder, commit = self._locate()
        source = self.model if commit else folder
        import torch
        import transformers

        # Sums come out differently when split over threads, and the workers fill the cores.
        torch.set_num_threads(1)
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        processor = transformers.WhisperProcessor.from_pretrained(source, revision=commit)
        network = transformers.WhisperForConditionalGeneration.from_pretrained(
            source, revision=commit, dtype=torch.float32, use_safetensors=True
        )
        multilingual = getattr(network.generation_config, "is_multilingual", False)
        language = {"language": "en", "task": "transcribe"} if multilingual else {}

        def hear(audio: Audio) -> str:
            features = processor(audio, sampling_rate=RATE, return_tensors="pt").input_features
            most = round(MOST_TOKENS_PER_S * (1 + len(audio) / RATE))
            tokens = network.generate(
                features, do_sample=False, num_beams=1, max_new_tokens=most, **language
            )
            return without_loops(processor.decode(tokens[0], skip_special_tokens=True))

        def transcribe(audio: Audio) -> list[str]:
            audio = resample(audio, training.sample_rate, RATE)
            return " ".join(hear(audio[piece]) for piece in pieces(audio, RATE, WINDOW_S)).split()

        return transcribe

    def normalise(self, words: Sequence[str], transcript: Words) -> Words:
        return spelling.normalise(words, transcript)
