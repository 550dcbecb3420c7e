"""The peers of the pretrained models: a script over the folder that `python -m bench mix` wrote.

    python tests/speed/pretrained_script.py MIXTURES MODEL

MODEL is `dnsmos` or a name on Hugging Face. The library gets every core. It prints its score.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile


def dnsmos(recordings):
    from speechmos import dnsmos

    return np.mean([dnsmos.run(x / max(abs(x).max(), 1), 16000)["ovrl_mos"] for x in recordings])


def wer(model, recordings, transcripts):
    import jiwer
    import transformers
    from whisper_normalizer.english import EnglishTextNormalizer

    pipeline = transformers.pipeline("automatic-speech-recognition", model)
    greedy = {"generate_kwargs": {"num_beams": 1, "language": "en"}} if "whisper" in model else {}
    spelled = EnglishTextNormalizer()
    heard = [spelled(pipeline(x, **greedy)["text"]) for x in recordings]
    return 100 * jiwer.wer([spelled(text) for text in transcripts], heard)


if __name__ == "__main__":
    folder, model = Path(sys.argv[1]), sys.argv[2]
    table = pd.read_csv(folder / "mixtures.csv")
    audio = (soundfile.read(folder / name, dtype="float32")[0] for name in table.noisy)
    print(dnsmos(audio) if model == "dnsmos" else wer(model, audio, table.transcript))
