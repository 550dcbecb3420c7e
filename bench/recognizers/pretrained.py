"""Any speech-to-text model of Hugging Face's `transformers`: CTC or sequence-to-sequence."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any, ClassVar, Literal

from bench.audio import pieces, resample
from bench.cache import Cache
from bench.corpus.manifest import Recordings
from bench.errors import BenchError
from bench.recognizers import Recognizer, Transcribe, TranscribeBatch, ctranslate, hub
from bench.recognizers.devices import is_gpu
from bench.recognizers.spelling import is_english, primary_language
from denoisers.base import Audio, require

#: Longer audio is cut at its pauses: Whisper hears no more at once, and others run out of memory.
WINDOW_S, CTC_WINDOW_S = 30, 60
GPU_BATCH_SIZE = 32
_SPEECH_TO_TEXT = r"For(CTC|TDT|RNNT|ConditionalGeneration|SpeechToText)$|^SpeechEncoderDecoder"


@dataclass(frozen=True)
class Transformers(Recognizer):
    """`options` go to the model's `generate`."""

    # These models learn from audio of all levels, and are too slow to hear each output twice.
    ignores_level: ClassVar[bool] = True

    model: str
    revision: str = "main"
    language: str = "en"
    beams: int = 1
    options: dict[str, Any] = field(default_factory=dict)
    batch_size: int | None = None
    device: str = "cpu"
    engine: Literal["auto", "transformers"] = "auto"
    precision: Literal["float32", "int8"] = "float32"

    def __post_init__(self) -> None:
        require(self, "beams", 1, 100)
        if self.batch_size is not None:
            require(self, "batch_size", 1, 1024)

    def most_at_once(self) -> int:
        return self.batch_size or (GPU_BATCH_SIZE if is_gpu(self.device) else 1)

    def _checkpoint(self) -> hub.Checkpoint:
        if not all(map(find_spec, ("torch", "transformers", "ctranslate2"))):
            raise BenchError(
                "this recognizer needs PyTorch, transformers and CTranslate2: install "
                "denoise-bench with its asr extra, as in pip install -e '.[asr]'"
            )
        return hub.find(self.model, self.revision)

    def identity(self) -> str:
        return self._checkpoint().identity

    def computation(self) -> dict[str, str]:
        is_greedy_on_cpu = self.beams == 1 and not self.options and not is_gpu(self.device)
        if self.engine == "auto" and is_greedy_on_cpu and ctranslate.can_run(self._checkpoint()):
            return {"engine": "ctranslate2", "precision": self.precision}
        if self.precision != "float32":
            raise BenchError(
                f"recognizer.precision={self.precision} needs a Whisper that runs on CTranslate2: "
                "on the CPU, with engine=auto, beams=1 and no options"
            )
        return {"engine": "transformers", "precision": self.precision}

    def fit(self, training: Recordings, cache: Cache) -> Transcribe:
        transcribe = self.fit_for_batches(training, cache)
        return lambda audio: transcribe([audio])[0]

    def fit_for_batches(self, training: Recordings, cache: Cache) -> TranscribeBatch:
        if self.computation()["engine"] == "ctranslate2":
            hear = ctranslate.transcriber(self._checkpoint(), self._language, self.precision, cache)
            return _in_windows(
                lambda stretches: list(map(hear, stretches)), training, ctranslate.RATE, WINDOW_S
            )
        pipeline = self._load()
        window_s = CTC_WINDOW_S if pipeline.type == "ctc" else WINDOW_S
        rate = pipeline.feature_extractor.sampling_rate
        return _in_windows(self._in_batches(pipeline), training, rate, window_s)

    @property
    def _language(self) -> str:
        return "en" if is_english(self.language) else primary_language(self.language)

    def _in_batches(self, pipeline: Any) -> Callable[[list[Audio]], list[str]]:
        import torch

        decoding = self._decoding(pipeline)

        def hear(stretches: list[Audio]) -> list[str]:
            """Padding changes what a model hears, but Whisper pads all audio to its window."""
            batches, texts = defaultdict(list), dict[int, str]()
            for index, stretch in enumerate(stretches):
                batches[0 if pipeline.type == "seq2seq_whisper" else len(stretch)].append(index)
            for batch in batches.values():
                size = min(len(batch), self.most_at_once())
                # A GPU would round convolutions to 10 bits, which changes a word now and then.
                with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
                    found = pipeline([stretches[i] for i in batch], batch_size=size, **decoding)
                texts |= {index: each["text"] for index, each in zip(batch, found, strict=True)}
            return [texts[index] for index in range(len(stretches))]

        return hear

    def _load(self) -> Any:
        checkpoint = self._checkpoint()
        import torch
        import transformers

        if is_gpu(self.device) and not torch.cuda.is_available():
            raise BenchError(f"device={self.device} needs a build of PyTorch that can use the GPU")
        if not is_gpu(self.device):
            # Sums come out differently when split over threads, and the workers fill the cores.
            torch.set_num_threads(1)
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        version = {"revision": checkpoint.commit, "trust_remote_code": False}
        # Given an encoder alone, transformers would add a random last layer and go on.
        config = transformers.AutoConfig.from_pretrained(checkpoint.source, **version)
        kinds = config.architectures or [config.model_type]
        if not any(re.search(_SPEECH_TO_TEXT, kind) for kind in kinds):
            raise BenchError(f"{self.model} is a {kinds[0]}, not a speech-to-text model")
        return transformers.pipeline(
            "automatic-speech-recognition",
            checkpoint.source,
            device=self.device,
            dtype=torch.float32,
            **version,
        )

    def _decoding(self, pipeline: Any) -> dict[str, Any]:
        """The keywords of a call of the pipeline."""
        if not pipeline.type.startswith("seq2seq"):
            if self.beams > 1:
                raise BenchError(f"{self.model} has no beam search: leave recognizer.beams at 1")
            return {"generate_kwargs": self.options} if self.options else {}
        options: dict[str, Any] = {"num_beams": self.beams, "do_sample": False}
        if pipeline.type == "seq2seq_whisper":
            if getattr(pipeline.model.generation_config, "is_multilingual", False):
                options |= {"language": self._language, "task": "transcribe"}
            elif not is_english(self.language):
                raise BenchError(f"{self.model} knows only English, not {self.language}")
        return {"generate_kwargs": options | self.options}


def _in_windows(
    hear: Callable[[list[Audio]], list[str]], training: Recordings, rate: int, window_s: int
) -> TranscribeBatch:
    """`hear` takes stretches of at most `window_s` at its own `rate`."""

    def transcribe(batch: Sequence[Audio]) -> list[str]:
        recordings = [resample(audio, training.sample_rate, rate) for audio in batch]
        cut = [[audio[part] for part in pieces(audio, rate, window_s)] for audio in recordings]
        texts = iter(hear([stretch for stretches in cut for stretch in stretches]))
        return [" ".join(next(texts) for _ in stretches) for stretches in cut]

    return transcribe
