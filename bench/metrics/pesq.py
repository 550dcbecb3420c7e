"""PESQ (ITU-T P.862) through the `pesq` package.

The package returns MOS-LQO (P.862.1). The papers report the raw score, so we give both.
"""

import numpy as np
from pesq import PesqError, pesq

from bench.audio import pieces
from bench.errors import ScoreError
from bench.fingerprint import fingerprint
from denoisers.base import Audio, rms

#: The ITU code overruns its arrays beyond 50 utterances in a file: first it is silently wrong,
#: then it crashes. An utterance and the pause after it last 0.4 s or more, so 20 s is safe.
LONGEST_PIECE_S = 20


def raw_from_lqo(lqo: float) -> float:
    """The inverse of P.862.1's mapping."""
    return float((4.6607 - np.log(4 / (lqo - 0.999) - 1)) / 1.4945)


def _measure(reference: Audio, estimate: Audio, sample_rate: int, mode: str) -> dict[str, float]:
    # The package scales both by their joint peak, in single precision.
    reference, estimate = reference / rms(reference), estimate / rms(estimate)
    lqo, weights = [], []
    for piece in pieces(reference, sample_rate, LONGEST_PIECE_S):
        if not estimate[piece].any():
            raise ScoreError("the output is silent where the reference has speech")
        try:
            lqo.append(pesq(sample_rate, reference[piece], estimate[piece], mode))
        except PesqError as error:
            raise ScoreError(error.args[0].decode().lower()) from error
        weights.append(len(reference[piece]))
    raw = [raw_from_lqo(each) for each in lqo]
    scores = {"pesq_wb": lqo} if mode == "wb" else {"pesq_raw": raw, "pesq_lqo": lqo}
    return {name: float(np.average(each, weights=weights)) for name, each in scores.items()}


_latest: dict[str, tuple[str, dict[str, float]]] = {}


def in_mode(reference: Audio, estimate: Audio, sample_rate: int, mode: str) -> dict[str, float]:
    """The "nb" or "wb" scores. The latest are kept, as the composite measures ask for them too."""
    pair = fingerprint(reference, estimate, sample_rate)
    if mode not in _latest or _latest[mode][0] != pair:
        _latest[mode] = pair, _measure(reference, estimate, sample_rate, mode)
    return dict(_latest[mode][1])


def score(reference: Audio, estimate: Audio, sample_rate: int) -> dict[str, float]:
    """Narrowband raw and MOS-LQO, and wideband at 16 kHz; long files by duration over pieces."""
    wideband = in_mode(reference, estimate, sample_rate, "wb") if sample_rate == 16000 else {}
    return in_mode(reference, estimate, sample_rate, "nb") | wideband
