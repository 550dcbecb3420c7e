"""OpenAI's Whisper, which is one of the models of `transformers`."""

from dataclasses import dataclass

from bench.recognizers.pretrained import Transformers


@dataclass(frozen=True)
class Whisper(Transformers):
    model: str = "openai/whisper-base"
