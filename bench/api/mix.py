"""`mix`: write the test mixtures as audio, to be processed elsewhere."""

from pathlib import Path

import pandas as pd

from bench.audio import write_float
from bench.config import sweep
from bench.config.arguments import Arguments
from bench.corpus.dataset import Dataset
from bench.corpus.labels import SYNTHETIC_NOISE, SYNTHETIC_SPEECH, are_synthetic, with_utterance
from bench.corpus.selection import Selection
from bench.errors import BenchError
from bench.files import check_free, write_file
from bench.outside.folder import file_stem
from bench.pipeline import progress
from bench.settings import from_config
from bench.store.spreadsheet import csv_text

KEYS = (
    *("corpus", "noise", "test_noises", "snrs_db", "distortions", "distortion"),
    *("split", "limit", "folds", "seed", "sample_rate"),
)
MANIFEST = "mixtures.csv"


def mix(folder: str | Path, *overrides: str) -> pd.DataFrame:
    """Write noisy/, clean/ and their manifest into a new folder. Returns the manifest's rows."""
    folder, arguments = Path(folder), Arguments.of_call("mix", overrides)
    arguments.allow_only("mix", KEYS)
    check_free(folder)
    dataset = from_config(Selection, sweep.single_job(arguments, "mix").config).load()
    utterances = [each for each in dataset.utterances if each.is_clean]
    # Under rooms alone the dry speech is nobody's reference, so it stays out of clean/.
    below = "dry" if all(mixture.early for mixture in dataset.mixtures) else "clean"
    speech = {each.name: f"{below}/{each.name.replace('/', '_')}.wav" for each in utterances}
    if len({name.casefold() for name in speech.values()}) < len(speech):
        raise BenchError("two utterances would get the same file name: rename one")

    rows, rate, label = [], dataset.rate, _label(dataset)
    for utterance in utterances:
        own_label = with_utterance(label, utterance)
        write_float(folder / speech[utterance.name], utterance.audio.read(rate), rate, own_label)
    with progress.showing() as bar:
        bar.stage("Mixing", len(dataset.mixtures))
        for mixture in dataset.mixtures:
            utterance, name = mixture.utterance, f"{file_stem(mixture)}.wav"
            paths = {"clean": speech.get(utterance.name, ""), "noisy": f"noisy/{name}"}
            write_float(folder / paths["noisy"], mixture.audio.read(rate), rate, label)
            if mixture.early:  # It has the mixture's name, by which `score` pairs the two.
                paths |= {"clean": f"clean/{name}", "dry": paths["clean"]}
                own_label = with_utterance(label, utterance)
                write_float(folder / paths["clean"], mixture.early.read(rate), rate, own_label)
            condition = {
                "speaker": utterance.speaker,
                "noise": mixture.noise,
                "snr_db": mixture.snr_db,
                "distortion": mixture.distortion,
            }
            rows.append({**paths, **condition, "transcript": " ".join(utterance.words or ())})
            bar.advance()
    manifest = pd.DataFrame(rows)
    if "dry" in manifest:
        manifest["dry"] = manifest.pop("dry").fillna("")
    write_file(folder / MANIFEST, csv_text(manifest, whole=["snr_db"]))
    return manifest


def _label(dataset: Dataset) -> str:
    clean = dataset.without_noise().mixtures
    if dataset.manifest.synthetic or are_synthetic(clean, with_own_noise=False):
        return SYNTHETIC_SPEECH
    return SYNTHETIC_NOISE if dataset.origin.synthetic else ""
