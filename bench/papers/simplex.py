"""Fig. 1 of the exemplar paper: why a compact dictionary can leave the speech manifold."""

import librosa
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.spatial.distance import cdist

from bench.corpus.dataset import Dataset
from bench.corpus.manifest import Recordings, Signal, spread
from bench.papers.layout import Exhibit
from bench.report import style
from bench.report.looks import HUES
from denoisers.base import Matrix, unit_sum
from denoisers.dictionary import Sampling, mel_filters
from denoisers.nmf import Factorisation, learn_dictionary, sparse_activations
from denoisers.stft import Stft

SENTENCES, MEL_BANDS = 54, 26
#: The paper does not say which three it shows. These lie near the first three formants.
BANDS = [4, 10, 15]
POINTS, MIXTURES, MOST_FRAMES, STEPS = 500, 200, 40_000, 2000
#: Frames this far under a source's loud ones are pauses, which show the noise floor's shape.
PAUSE_DB = 30
_CORNERS = np.array([[0, 1, 0.5], [0, 0, np.sqrt(0.75)]])


def figure(dataset: Dataset, data: str, *, synthetic: bool) -> list[Exhibit]:
    name, noise = next(iter(dataset.noises.stretches("train").items()))
    speech = [
        utterance.audio for utterance in spread(dataset.training_data.general_speech, SENTENCES)
    ]
    frames = {"speech": _frames(dataset, speech), name: _frames(dataset, [noise])}
    how = Factorisation(3, steps=STEPS)
    atoms = {source: learn_dictionary(v, how, dataset.seed) for source, v in frames.items()}
    marks = example(frames["speech"], frames[name], atoms["speech"], atoms[name])

    caption = (
        f"Frames in three of {MEL_BANDS} Mel bands, scaled to sum to one. Dashed: the hull of each "
        f"source's three NMF atoms. Of {MIXTURES} mixtures of two frames, the example is the one "
        f"whose speech estimate lies farthest from any speech frame. {data}"
    )
    title = f"Speech and {name} on a simplex"
    sheet, [axis] = style.sheet(title, caption, [""], "", {}, synthetic=synthetic, panel_height=3.7)
    _outline(axis, dataset.rate)
    for (source, v), colour in zip(frames.items(), (HUES[0], style.INK), strict=True):
        label = source.capitalize()
        axis.plot(*_CORNERS @ v, "o", color=colour, markersize=2, alpha=0.55, label=label)
        hull = _CORNERS @ atoms[source][:, [0, 1, 2, 0]]
        axis.plot(*hull, "--", color=colour, linewidth=0.9, label=f"{label} hull")
    estimates = [marks["Speech estimate"], marks["Noise estimate"]]
    axis.plot(*_CORNERS @ np.column_stack(estimates), color=HUES[1], linewidth=0.8)
    looks = zip("osX^v", (HUES[2], HUES[4], HUES[1], HUES[1], HUES[1]), strict=True)
    for (label, point), (marker, colour) in zip(marks.items(), looks, strict=True):
        axis.plot(*_CORNERS @ point, marker, color=colour, ms=8, mec="white", mew=0.7, label=label)
    axis.legend(loc="upper right", handlelength=1.6, bbox_to_anchor=(1.2, 1.05))

    points = {f"{source} atom {i + 1}": w[:, i] for source, w in atoms.items() for i in range(3)}
    numbers = pd.DataFrame(points | marks, [f"band_{band + 1}" for band in BANDS])
    return [Exhibit(sheet, numbers.T.reset_index(names="point"))]


def _frames(dataset: Dataset, signals: list[Signal]) -> Matrix:
    """Frames drawn at random, 3 x `POINTS` at most, each summing to one."""
    window = round(0.064 * dataset.rate)
    sampling = Sampling(Stft(window, window // 4), MOST_FRAMES, dataset.seed)
    magnitude = np.hstack(sampling.spectrograms(Recordings(tuple(signals), dataset.rate)))
    mel = mel_filters(sampling.stft, dataset.rate, MEL_BANDS)[BANDS] @ magnitude
    level = mel.sum(axis=0)
    loud = np.flatnonzero(level > np.quantile(level, 0.95) * 10 ** (-PAUSE_DB / 20))
    return unit_sum(mel[:, np.random.default_rng(dataset.seed).permutation(loud)[:POINTS]])


def example(speech: Matrix, noise: Matrix, w_speech: Matrix, w_noise: Matrix) -> dict[str, Matrix]:
    """A mixture at equal levels and its split by NMF, as points that sum to one."""
    n = min(MIXTURES, speech.shape[1], noise.shape[1])
    noisy = (speech[:, :n] + noise[:, :n]) / 2
    h = sparse_activations(noisy, np.hstack([w_speech, w_noise]), steps=STEPS)
    points = {
        "True speech": speech,
        "True noise": noise,
        "Noisy frame": noisy,
        "Speech estimate": unit_sum(w_speech @ h[:3]),
        "Noise estimate": unit_sum(w_noise @ h[3:]),
    }
    worst = cdist(points["Speech estimate"].T, speech.T).min(axis=1).argmax()
    return {label: v[:, worst] for label, v in points.items()}


def _outline(axis: Axes, sample_rate: int) -> None:
    axis.set(aspect="equal", anchor="W", xlim=(-0.03, 1.03), ylim=(-0.02, 0.89))
    axis.set_axis_off()
    axis.plot(*_CORNERS[:, [0, 1, 2, 0]], color=style.MUTED, linewidth=0.6)
    centres_hz = librosa.mel_frequencies(MEL_BANDS + 2, fmax=sample_rate / 2, htk=True)[1:-1]
    for band, (x, y) in zip(BANDS, _CORNERS.T, strict=True):
        label = f"Band {band + 1} ({centres_hz[band]:.0f} Hz)"
        axis.text(x, y + (0.02 if y else -0.06), label, ha="center")
