"""Figures 2 to 4 of the exemplar paper."""

from bench.papers.layout import Exhibit, View, curve_figure
from bench.report.curves import Panel

NAMES = {
    "dynamic_exemplar": "Dynamic exemplar-based",
    "static_exemplar": "Static exemplar-based",
    "hybrid_mel": "Dynamic exemplar-based, hybrid",
    "sparse_exemplar": "Sparse exemplar-based",
    "gamma_mmse": "Spectral enhancement",
    "dynamic_plca": "Dynamic PLCA",
    "flat_prior": "Flat prior (our control)",
    "atoms=random": "random sampling",
    "atoms=manifold": "manifold-preserving",
}
_GAINS = {"segsnr": "SegSNR gain (dB)", "pesq_raw": "Raw PESQ gain"}
_BARS = "Bars: 95% interval of the gain over the noisy input."


def supervised(view: View) -> list[Exhibit]:
    """Fig. 2."""
    return [_by_noise(view, "Speaker- and noise-dependent models")]


def general(view: View) -> list[Exhibit]:
    """Fig. 4."""
    return [_by_noise(view, "General speech and noise models")]


def sizes(view: View) -> list[Exhibit]:
    """Fig. 3."""
    free, x_label = ["denoiser", "atoms", "n_bases"], "Exemplars per source"
    panels = [
        Panel("", view.gains("overall", score, free), "n_bases", x_label, label)
        for score, label in _GAINS.items()
    ]
    caption = f"Means over {view.protocol.scope}. {_BARS}"
    return [curve_figure(view, "Gains against the number of exemplars", caption, panels, NAMES)[0]]


def _by_noise(view: View, title: str) -> Exhibit:
    """A row for each noise, with SegSNR on the left and PESQ on the right."""
    lines = {score: view.gains("noise_snr", score) for score in _GAINS}
    panels = [
        Panel(
            {"city": "City traffic", "highway": "Highway traffic"}.get(noise, noise.capitalize()),
            lines[score][lines[score]["noise"] == noise],
            "snr_db",
            "Input SNR (dB)",
            label,
        )
        for noise in list(view.protocol.lines("noise")["noise"].unique()) or [""]
        for score, label in _GAINS.items()
    ]
    return curve_figure(view, title, _BARS, panels, NAMES)[0]
