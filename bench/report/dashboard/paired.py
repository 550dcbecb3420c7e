"""The paired table as the page gets it, from which it compares any two systems under any filter."""

from base64 import b64encode

import numpy as np
import pandas as pd

from bench.report.analysis import ProtocolSummary
from bench.scoring import Score
from bench.stats.intervals import Floats
from bench.store.run import value_text


def of(protocol: ProtocolSummary, scores: list[Score]) -> dict[str, object]:
    """Each list has an entry for each mixture. statistics.js reads it."""
    table = protocol.table
    samples = table.samples(protocol.unit).reshape(len(table.mixtures), -1)
    utterances, names = pd.factorize(table.mixtures["utterance"])
    return {
        "names": list(names),
        "utterances": utterances.tolist(),
        "noises": list(table.mixtures["noise"]),
        "snrs": [value_text(x) if pd.notna(x) else "" for x in table.mixtures["snr_db"]],
        "distortions": list(table.mixtures["distortion"]),
        "clusters": samples[:, 0].tolist(),
        "seeds": samples[:, 1].tolist() if samples.shape[1] > 1 else None,
        "scores": {score.name: _terms(protocol, score) for score in scores if score.is_stored},
    }


def _terms(protocol: ProtocolSummary, score: Score) -> dict[str, str]:
    table = protocol.table
    terms = table.terms(score)
    grids = {"values": terms.values, "weights": np.where(terms.usable, terms.weights, 0)}
    if score.level_matched_column in table.rows:
        grids["matched"] = table.level_matched(score)
    return {name: _packed(grid) for name, grid in grids.items()}


def _packed(grid: Floats) -> str:
    return b64encode(grid.astype("<f4").tobytes()).decode()
