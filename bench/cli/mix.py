"""`python -m bench mix OUT`: write the test mixtures as audio, to be processed elsewhere."""

import pandas as pd

from bench import progress
from bench.audio import write_float
from bench.cli import config
from bench.cli.arguments import Arguments
from bench.errors import BenchError
from bench.outside.folder import file_stem
from bench.protocol import Protocol
from bench.store import csv_text, write_file

USAGE = "python -m bench mix OUT [corpus=NAME ...]"
KEYS = ("corpus", "noise", "test_noises", "snrs_db", "split", "limit", "seed", "sample_rate")


def main(words: list[str]) -> int:
    arguments = Arguments.parse(words)
    folder = arguments.new_folder(USAGE)
    protocol = Protocol.of(config.single(arguments, "mix", KEYS))
    clean = {u.name: f"clean/{u.name.replace('/', '_')}.wav" for u in protocol.utterances}
    if len({name.casefold() for name in clean.values()}) < len(clean):
        raise BenchError("two utterances would get the same file name: rename one")

    rows, mixtures, rate = [], protocol.mixtures, protocol.rate
    for utterance in protocol.utterances:
        write_float(folder / clean[utterance.name], utterance.audio.read(rate), rate)
    with progress.showing() as bar:
        bar.stage("Mixing", len(mixtures))
        for mixture in mixtures:
            utterance, noisy = mixture.utterance, f"noisy/{file_stem(mixture)}.wav"
            write_float(folder / noisy, mixture.audio.read(rate), rate)
            paths = {"clean": clean[utterance.name], "noisy": noisy, "speaker": utterance.speaker}
            condition = {"noise": mixture.noise, "snr_db": mixture.snr_db}
            rows.append({**paths, **condition, "transcript": " ".join(utterance.words or ())})
            bar.advance()
    write_file(folder / "mixtures.csv", csv_text(pd.DataFrame(rows), whole=["snr_db"]).encode())
    print(f"Wrote {len(rows)} mixtures to {folder / 'noisy'}, listed in {folder / 'mixtures.csv'}")
    print("Process them, keep their names, and score them with denoiser=folder denoiser.root=DIR")
    return 0
