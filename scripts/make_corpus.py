# /// script
# requires-python = ">=3.14"
# dependencies = [
#     "huggingface-hub", "numpy==2.4.6", "onnxruntime==1.32.0", "piper-tts==1.8.0",
#     "soundfile", "soxr==1.2.0", "torch==2.13.0", "transformers==5.27.1",
# ]
# ///
"""Make the embedded corpus of digit strings: `uv run scripts/make_corpus.py OUT`.

Also needs the programs `espeak-ng` (1.51), `flite` (2.2) and `npm`, and downloads Kokoro, Piper and
wav2vec 2.0. Writes a FLAC file per voice and index.csv; see docs/embedded-corpus.md.
"""

# The project does not depend on the speech models' libraries, so mypy does not find them.
# mypy: disable-error-code="import-not-found, import-untyped"
# Phonetic letters are meant.
# ruff: noqa: RUF001

import argparse
import csv
import difflib
import io
import json
import re
import subprocess
import tarfile
import tempfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import piper
import soundfile
import soxr
import transformers
from huggingface_hub import hf_hub_download
from numpy.random import Generator
from numpy.typing import NDArray

Audio = NDArray[np.float64]
Take = tuple[Audio, int]  # samples and their rate

SEED = 0
SAMPLE_RATE = 16_000
# American pronunciations in Kokoro's alphabet, where A, I and O are diphthongs.
PHONES = {
    "zero": "zˈɪɹO", "oh": "ˈO", "one": "wˈʌn", "two": "tˈu", "three": "θɹˈi", "four": "fˈɔɹ",
    "five": "fˈIv", "six": "sˈɪks", "seven": "sˈɛvən", "eight": "ˈAt", "nine": "nˈIn",
}  # fmt: skip
RMS = 10 ** (-26 / 20)
# Rounding to 12 bits adds noise 51 dB under the speech; FLAC does not store the unused bits.
STEP = 2**-11
# STOI needs about 0.4 s of speech; shorter strings would leave it little to spare.
SHORTEST_S = 0.9
# Enough for 800 exemplars at a 16 ms hop.
ADAPT_S = 15.5
MOST_TAKES = 6
KOKORO = "onnx-community/Kokoro-82M-v1.0-ONNX"
PIPER = "rhasspy/piper-voices"
LISTENER = "facebook/wav2vec2-base-960h"
HOMOPHONES = {"o": "oh", "won": "one", "to": "two", "too": "two", "for": "four", "ate": "eight"}


def open_network(repository: str, file: str) -> Any:
    # The networks draw their own noise, from a generator that is seeded as they open.
    onnxruntime.set_seed(SEED)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(hf_hub_download(repository, file), options)


@cache
def kokoro_package() -> bytes:
    """The style vectors of Kokoro's voices, as its makers publish them."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["npm", "pack", "--silent", "kokoro-js@1.2.1"], cwd=folder, check=True)
        return next(Path(folder).iterdir()).read_bytes()


@lru_cache(maxsize=1)
def load_kokoro(model: str) -> tuple[Any, dict[str, int], NDArray[np.float32]]:
    """The network, opened anew so that no voice depends on another; phone ids; styles by length."""
    with tarfile.open(fileobj=io.BytesIO(kokoro_package())) as package:
        file = package.extractfile(f"package/voices/{model}.bin")
        assert file
        styles = np.frombuffer(file.read(), np.float32).reshape(-1, 1, 256)
    tokenizer = json.loads(Path(hf_hub_download(KOKORO, "tokenizer.json")).read_bytes())
    return open_network(KOKORO, "onnx/model.onnx"), tokenizer["model"]["vocab"], styles


@lru_cache(maxsize=1)
def load_piper(model: str) -> Any:
    locale, name, quality = model.split("-")
    file = f"en/{locale}/{name}/{quality}/{model}.onnx"
    config = json.loads(Path(hf_hub_download(PIPER, f"{file}.json")).read_bytes())
    return piper.PiperVoice(open_network(PIPER, file), piper.PiperConfig.from_dict(config))


def run_synthesizer(*command: str) -> Take:
    wav = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    take: Take = soundfile.read(io.BytesIO(wav))
    return take


def say_kokoro(model: str, text: str, stretch: float, rng: Generator) -> Take:
    network, ids, styles = load_kokoro(model)
    phones = re.sub("[a-z]+", lambda word: PHONES[word[0]], text)
    inputs = {
        "input_ids": [[0, *(ids[phone] for phone in phones), 0]],
        "style": styles[len(phones)],
        "speed": [1 / stretch],
    }
    return network.run(None, inputs)[0].ravel().astype(np.float64), 24_000


def say_piper(model: str, text: str, stretch: float, rng: Generator) -> Take:
    # Less randomness than the defaults of 0.667 and 0.8, for fewer slurred words.
    config = piper.SynthesisConfig(length_scale=stretch, noise_scale=0.5, noise_w_scale=0.5)
    (chunk,) = load_piper(model).synthesize(text, config)
    return chunk.audio_float_array.astype(np.float64), chunk.sample_rate


def say_flite(model: str, text: str, stretch: float, rng: Generator) -> Take:
    return run_synthesizer(
        *("flite", "-voice", model, "-t", text, "-o", "/dev/stdout"),
        *("--setf", f"duration_stretch={stretch:.3f}"),
        *("--setf", f"f0_shift={rng.uniform(0.9, 1.15):.3f}"),
    )


def say_espeak(model: str, text: str, stretch: float, rng: Generator) -> Take:
    # At the default amplitude of 100, some variants clip.
    return run_synthesizer(
        *("espeak-ng", "-v", model, "-a", "50", "--stdout", text),
        *("-s", str(round(165 / stretch)), "-p", str(rng.integers(40, 61))),
    )


@dataclass(frozen=True)
class Voice:
    name: str
    split: str
    strings: int
    say: Callable[[str, str, float, Generator], Take]
    model: str


KOKORO_TRAINING = (
    *("af_alloy", "af_aoede", "af_bella", "af_heart", "af_jessica", "af_kore", "bf_emma"),
    *("am_echo", "am_eric", "am_fenrir", "am_liam", "am_onyx", "am_puck", "bm_george", "bm_lewis"),
    *("af_nova", "af_river", "bf_isabella", "am_santa", "bm_daniel"),
)
# Most of these are Kokoro's voices for other languages, and so speak English with an accent.
KOKORO_TEST = (
    *("bf_alice", "bf_lily", "bm_fable", "ef_dora", "em_alex", "hf_alpha", "hm_omega", "if_sara"),
    *("im_nicola", "hf_beta", "hm_psi", "pf_dora"),
)
ESPEAK_TEST = (
    *("en-us+m3", "en-gb+m4", "en-us+m5", "en-gb+m6", "en-us+m8", "en-us+Annie", "en-gb+steph"),
    "en-us+belinda",
)
VOICES = (
    *(Voice(f"kokoro-{model}", "train", 7, say_kokoro, model) for model in KOKORO_TRAINING),
    Voice("piper-ljspeech", "train", 20, say_piper, "en_US-ljspeech-medium"),
    Voice("piper-cori", "train", 8, say_piper, "en_GB-cori-high"),
    Voice("flite-awb", "train", 25, say_flite, "awb"),
    Voice("flite-kal", "train", 25, say_flite, "kal16"),
    Voice("flite-slt", "train", 25, say_flite, "slt"),
    Voice("espeak-f1", "train", 10, say_espeak, "en-us+f1"),
    Voice("espeak-f2", "train", 10, say_espeak, "en-gb+f2"),
    Voice("espeak-f5", "train", 10, say_espeak, "en-us+f5"),
    Voice("espeak-linda", "train", 10, say_espeak, "en-us+linda"),
    Voice("espeak-m1", "train", 10, say_espeak, "en-us+m1"),
    Voice("espeak-m2", "train", 10, say_espeak, "en-gb+m2"),
    Voice("espeak-m7", "train", 10, say_espeak, "en-us+m7"),
    Voice("espeak-klatt", "train", 10, say_espeak, "en-us+klatt"),
    Voice("kokoro-af_sky", "dev", 6, say_kokoro, "af_sky"),
    Voice("kokoro-am_adam", "dev", 6, say_kokoro, "am_adam"),
    Voice("flite-rms", "dev", 6, say_flite, "rms"),
    Voice("espeak-f3", "dev", 6, say_espeak, "en-us+f3"),
    Voice("kokoro-af_sarah", "test", 12, say_kokoro, "af_sarah"),
    Voice("kokoro-am_michael", "test", 12, say_kokoro, "am_michael"),
    Voice("espeak-f4", "test", 12, say_espeak, "en-gb+f4"),
    Voice("piper-john", "test", 12, say_piper, "en_US-john-medium"),
    *(
        Voice(f"espeak-{m.partition('+')[2].lower()}", "test", 4, say_espeak, m)
        for m in ESPEAK_TEST
    ),
    *(Voice(f"kokoro-{model}", "test", 4, say_kokoro, model) for model in KOKORO_TEST),
)


@cache
def load_listener() -> Any:
    return transformers.pipeline("automatic-speech-recognition", LISTENER, device="cpu")


def transcribe(audio: Audio) -> list[str]:
    """The words that wav2vec 2.0 hears. It spells freely: no grammar nudges it towards digits."""
    heard = load_listener()(np.pad(audio, SAMPLE_RATE // 4))["text"]
    spelled = (HOMOPHONES.get(word, word) for word in heard.lower().split())
    # "zerow" counts as zero, but a dropped, added or different word does not pass.
    return [[*difflib.get_close_matches(word, PHONES), word][0] for word in spelled]


def finish(audio: Audio, rate: float) -> Audio:
    """Resample, trim what is 35 dB under the mean power from both ends, set the level, round."""
    audio = soxr.resample(audio, rate, SAMPLE_RATE)
    power = np.convolve(audio**2, np.full(160, 1 / 160), "same")
    first, last = np.flatnonzero(power > 10**-3.5 * power.mean())[[0, -1]]
    audio = audio[first : last + 1]
    steps: Audio = np.rint(audio * (RMS / audio.std() / STEP))
    return steps * STEP


def shuffled[T](items: tuple[T, ...], rng: Generator) -> Iterator[T]:
    """Deal from one shuffled deck after another, so that all items come equally often."""
    while True:
        yield from (items[i] for i in rng.permutation(len(items)))


def speak(voice: Voice, words: list[str], rng: Generator) -> Audio:
    """One take of the words, with pauses, rate and pitch drawn at random."""
    text = "".join(word + str(rng.choice([" ", ", "], p=[0.88, 0.12])) for word in words[:-1])
    # Playing a take faster or slower mimics a shorter or longer vocal tract.
    speed = rng.uniform(0.86, 1.14) if voice.split == "train" else 1.0
    stretch = speed * rng.uniform(0.95, 1.3)
    audio, rate = voice.say(voice.model, f"{text}{words[-1]}.", stretch, rng)
    return finish(audio, rate * speed)


def is_usable(voice: Voice, words: list[str], audio: Audio) -> bool:
    """Neural voices can slur or drop a word; the others follow a list of phones."""
    # A stray slur does little harm in training, and Kokoro's takes are the slowest to repeat.
    if voice.split == "train":
        return voice.say is not say_piper or transcribe(audio) == words
    is_neural = voice.say in (say_kokoro, say_piper)
    return len(audio) >= SHORTEST_S * SAMPLE_RATE and (not is_neural or transcribe(audio) == words)


def strings(voice: Voice) -> Iterator[tuple[str, Audio]]:
    """Endless transcripts and their audio."""
    rng = np.random.default_rng([SEED, zlib.crc32(voice.name.encode())])
    # Two of each word in a deck let a digit follow itself.
    deck = shuffled(2 * tuple(PHONES), rng)
    for length in shuffled((3, 4, 5, 6, 7), rng):
        words = [next(deck) for _ in range(length)]
        for _ in range(MOST_TAKES):
            audio = speak(voice, words, rng)
            if is_usable(voice, words, audio):
                yield " ".join(words), audio
                break
            print(f"{voice.name}: rejected a take of {' '.join(words)}")
            # Slurs come from neighbours such as "zero oh". A new order keeps the words balanced.
            rng.shuffle(words)


def recordings(voice: Voice) -> Iterator[tuple[str, str, Audio]]:
    """Split, transcript and audio of all that a voice says."""
    source = strings(voice)
    for _ in range(voice.strings):
        yield voice.split, *next(source)
    missing_s = 0 if voice.split == "train" else ADAPT_S
    while missing_s > 0:
        words, audio = next(source)
        missing_s -= len(audio) / SAMPLE_RATE
        yield "adapt", words, audio


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="folder to write, such as bench/corpus/data")
    out = parser.parse_args().out
    out.mkdir(parents=True, exist_ok=True)
    rows = []
    for voice in VOICES:
        file, start, pieces = f"{voice.name}.flac", 0, []
        for number, (split, words, audio) in enumerate(recordings(voice)):
            stop = start + len(audio)
            rows.append((f"{voice.name}-{number:03}", voice.name, split, file, start, stop, words))
            pieces.append(audio)
            start = stop
        samples = np.concatenate(pieces)
        if np.abs(samples).max() >= 1:
            raise SystemExit(f"{voice.name} would clip")
        soundfile.write(
            out / file, (samples * 2**15).astype(np.int16), SAMPLE_RATE, compression_level=1
        )
        print(f"{file}: {len(pieces)} strings, {len(samples) / SAMPLE_RATE:.0f} s")
    with (out / "index.csv").open("w", encoding="utf-8", newline="") as index:
        writer = csv.writer(index, lineterminator="\n")
        writer.writerows([("name", "speaker", "split", "file", "start", "stop", "words"), *rows])


if __name__ == "__main__":
    main()
