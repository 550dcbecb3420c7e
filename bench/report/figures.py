"""The figures that every run gets."""

import re
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd
from matplotlib.figure import Figure

from bench.report import plots, style
from bench.report.analysis import Analysis, ProtocolSummary
from bench.report.curves import Panel, draw_curves, has_bars
from bench.report.looks import MOST_CURVES, palette_of, thinned
from bench.report.wording import decimals, has_value, key_name, key_title, settings_names
from bench.scoring import RELATIVE_PESQ, Score
from bench.store import NOISY


def files(analysis: Analysis) -> dict[str, bytes]:
    """Every figure as PNG and PDF, by file name."""
    with style.styled():
        return {
            re.sub(r"[^\w.-]", "_", name) + f".{suffix}": content
            for name, figure in draw(analysis)
            for suffix, content in style.render(figure).items()
        }


def draw(analysis: Analysis) -> Iterator[tuple[str, Figure]]:
    """Each figure with its name. Call it inside `style.styled`."""
    protocols = analysis.protocols
    looks = palette_of(analysis.summary, "system")
    for number, protocol in enumerate(protocols, 1):
        suffix = f"_{number}" if len(protocols) > 1 else ""
        if len(looks) > MOST_CURVES and NOISY in looks:
            yield f"gains{suffix}", _by_system(protocol, analysis.main_scores, looks)
        if not protocol.by_distortion.empty and len(looks) > 1:
            for score in analysis.main_scores:
                yield f"distortions_{score.name}{suffix}", _by_distortion(protocol, score, looks)
        if not protocol.lines("snr").empty:
            shown = thinned(looks, protocol.pooled, "system", analysis.main_scores[0])
            yield f"snr{suffix}", _against_snr(protocol, analysis.main_scores, shown)
            if len(protocols) == 1 and protocol.lines("noise_snr")["noise"].nunique() > 1:
                yield "snr_by_noise", _by_noise(analysis, protocol, shown)

    pooled, keys = analysis.with_labels(analysis.pooled), analysis.varied_keys
    for key in analysis.whole_keys:
        if any(key in sweep.keys for sweep in analysis.sweeps):
            yield f"sweep_{key_name(key)}", _against_setting(analysis, analysis.main_scores, key)
        else:
            yield f"sweep_{key_name(key)}", _against_key(analysis, analysis.main_scores, key, keys)
    if len(keys) == len(analysis.whole_keys) == 2:
        first, second = (has_value(pooled[key]) for key in keys)
        for denoiser, lines in pooled[first & second].groupby("denoiser", sort=False):
            if denoiser != NOISY:
                yield (
                    f"heat_{denoiser}",
                    _heat_maps(analysis, lines, pooled[~first & ~second], keys),
                )


@style.styled()
def of_scores(analysis: Analysis, scores: list[Score]) -> Figure:
    """One figure of these scores: against SNR if there are several, or else system by system."""
    looks = palette_of(analysis.summary, "system")
    protocol, *others = analysis.protocols
    if others:
        keys = analysis.varied_keys
        return _against_key(analysis, scores, analysis.run.protocol_keys[0], keys)
    if protocol.lines("snr")["snr_db"].nunique() > 1:
        return _against_snr(protocol, scores, thinned(looks, protocol.pooled, "system", scores[0]))
    return _by_system(protocol, scores, looks)


def _gaps(lines: pd.DataFrame, sign: str) -> str:
    remarks = {
        "own_failures": f" A system that failed on some rows has {sign}.",
        "left_out": " Mixtures that cannot be scored are left out.",
    }
    return "".join(remark for column, remark in remarks.items() if lines[column].any())


def _per_score(scores: list[Score], lines: pd.DataFrame, key: str) -> list[Panel]:
    return [_panel(score.title, lines[lines["score"] == score.name], key) for score in scores]


def _panel(title: str, lines: pd.DataFrame, key: str, scale: str = "") -> Panel:
    """Means against a key. Unless the lines say otherwise, each system is a curve."""
    if "curve" not in lines:
        lines = lines.assign(curve=lines["system"])
    return Panel(title, lines, key, key_title(key), statistic="mean", scale=scale)


def _bars(
    protocols: list[ProtocolSummary], lines: pd.DataFrame, looks: dict[str, style.Look]
) -> str:
    if has_bars(looks) and lines["gain_high"].notna().any():
        return f" Bars: the gain over the noisy input, with its {_interval(protocols)}."
    return ""


def _interval(protocols: list[ProtocolSummary]) -> str:
    """The most cautious of their names for an interval."""
    return max((protocol.interval for protocol in protocols), key=len)


def _over(protocols: list[ProtocolSummary]) -> str:
    scopes = {protocol.scope for protocol in protocols}
    return scopes.pop() if len(scopes) == 1 else "all noises and SNRs"


def _scope(protocols: list[ProtocolSummary]) -> str:
    return f"Means over {_over(protocols)}."


def _title(text: str, protocol: ProtocolSummary) -> str:
    return f"{text}, {protocol.label}" if protocol.label else text


def _by_system(
    protocol: ProtocolSummary, scores: list[Score], looks: dict[str, style.Look]
) -> Figure:
    """A point for each system: its gain over the noisy input or, if there is none, its mean."""
    statistic, title = (
        ("gain", "Gains over the noisy input") if NOISY in looks else ("mean", "Means")
    )
    looks = {name: look for name, look in looks.items() if name != NOISY}
    lines = protocol.pooled[protocol.pooled["score"].isin([score.name for score in scores])]
    figure, axes = style.sheet(
        _title(title, protocol),
        f"{_scope([protocol])} Bars: {protocol.interval}.{_gaps(lines, 'no point')}",
        [score.gain_title if statistic == "gain" else score.title for score in scores],
        statistic,
        {},
        synthetic=protocol.synthetic,
        y_names=list(looks),
    )
    for panel, score in zip(axes, scores, strict=True):
        plots.points(panel, lines[lines["score"] == score.name], looks, statistic)
    return figure


def _by_distortion(protocol: ProtocolSummary, score: Score, looks: dict[str, style.Look]) -> Figure:
    """A panel for each distortion, with a point for each system's gain."""
    lines = protocol.by_distortion[protocol.by_distortion["score"] == score.name]
    looks = {name: look for name, look in looks.items() if name != NOISY}
    parts = {str(name): own for name, own in lines.groupby("distortion", sort=False)}
    figure, axes = style.sheet(
        _title(f"Gain in {score.gain_title} under each distortion", protocol),
        f"{_scope([protocol])} Bars: {protocol.interval}.{_gaps(lines, 'no point')}",
        list(parts),
        "Gain over the input" + ("" if score.higher_is_better else ", lower is better"),
        {},
        synthetic=protocol.synthetic,
        y_names=list(looks),
    )
    for panel, own in zip(axes, parts.values(), strict=True):
        plots.points(panel, own, looks, "gain")
        for mean in own["mean"][own["system"] == NOISY].dropna():
            style.footnote(panel, f"The input has {mean:z.{decimals(score)}f}")
    lows, highs = zip(*(panel.get_xlim() for panel in axes), strict=True)
    for panel in axes:
        panel.set_xlim(min(lows), max(highs))
    return figure


def _against_snr(
    protocol: ProtocolSummary, scores: list[Score], looks: dict[str, style.Look]
) -> Figure:
    lines = protocol.lines("snr")
    return draw_curves(
        _title("Scores against SNR", protocol),
        f"Means over {protocol.noises or 'all files'}.{_bars([protocol], lines, looks)}",
        _per_score(scores, lines, "snr_db"),
        looks,
        synthetic=protocol.synthetic,
    )[0]


def _by_noise(
    analysis: Analysis, protocol: ProtocolSummary, looks: dict[str, style.Look]
) -> Figure:
    score = RELATIVE_PESQ if RELATIVE_PESQ in analysis.scores else analysis.main_scores[0]
    lines = protocol.lines("noise_snr")
    lines = lines[lines["score"] == score.name]
    per_noise = lines.groupby("noise", sort=False)
    return draw_curves(
        f"{score.title} against SNR",
        f"One panel for each noise.{_bars([protocol], lines, looks)}",
        [_panel(str(noise), own, "snr_db", scale="all") for noise, own in per_noise],
        looks,
        synthetic=protocol.synthetic,
    )[0]


def from_the_best(
    analysis: Analysis, scores: list[Score], key: str
) -> tuple[pd.DataFrame, dict[str, style.Look]]:
    """Each setting's paired difference from its denoiser's best, in curves along a key."""
    sweeps = [sweep for sweep in analysis.sweeps if key in sweep.keys]
    lines = pd.concat([sweep.differences(score) for sweep in sweeps for score in scores])
    lines["curve"] = settings_names(lines, [k for k in analysis.varied_keys if k != key])
    return lines, thinned(palette_of(lines, "curve"), lines, "curve", scores[0])


def _against_setting(analysis: Analysis, scores: list[Score], key: str) -> Figure:
    lines, looks = from_the_best(analysis, scores, key)
    caption = (
        f"Each setting minus its denoiser's best on that score, over {_over(analysis.protocols)}."
    )
    if has_bars(looks) and (lines["gain_high"] > lines["gain_low"]).any():
        caption += f" Bars: paired {_interval(analysis.protocols)}, before correction."
    own = [lines[lines["score"] == score.name] for score in scores]
    figure, axes = draw_curves(
        f"Distance from the best setting, by {key_name(key)}",
        caption,
        [
            Panel(s.gain_title, part, key, key_title(key))
            for s, part in zip(scores, own, strict=True)
        ],
        looks,
        synthetic=analysis.run.synthetic,
    )
    for panel, score, part in zip(axes, scores, own, strict=True):
        if len(best := part[part["gain"] == 0].drop_duplicates("mean")) == 1:
            style.footnote(panel, f"The best has {best['mean'].iloc[0]:z.{decimals(score)}f}")
    return figure


def _against_key(analysis: Analysis, scores: list[Score], key: str, keys: list[str]) -> Figure:
    """Means against a key along which there is no best setting, such as the corpus."""
    pooled = analysis.with_labels(analysis.pooled)
    lines = pooled.assign(curve=settings_names(pooled, [k for k in keys if k != key]))
    looks = thinned(palette_of(lines, "curve"), lines, "curve", scores[0])
    flat = lines["curve"][~has_value(lines[key])].unique()
    caption = _scope(analysis.protocols)
    if len(flat):
        caption += " Flat lines: systems without this setting."
    return draw_curves(
        f"Scores by {key_name(key)}",
        caption + _bars(analysis.protocols, lines, looks),
        _per_score(scores, lines, key),
        looks | {name: replace(looks[name], marker="") for name in flat},
        synthetic=analysis.run.synthetic,
    )[0]


def _heat_maps(
    analysis: Analysis, lines: pd.DataFrame, references: pd.DataFrame, keys: list[str]
) -> Figure:
    x_key, y_key = keys
    caption = f"{_scope(analysis.protocols)} Brighter is better.{_gaps(lines, 'a cross')}"
    figure, axes = style.sheet(
        f"{lines['denoiser'].iloc[0]}: {key_name(x_key)} and {key_name(y_key)}",
        caption,
        [score.title for score in analysis.main_scores],
        "",
        {},
        synthetic=analysis.run.synthetic,
    )
    for panel, score in zip(axes, analysis.main_scores, strict=True):
        plots.heat_map(panel, lines[lines["score"] == score.name], x_key, y_key, score)
        others = references[references["score"] == score.name].dropna(subset="mean")[:3]
        text = ", ".join(
            f"{system} {mean:z.{decimals(score)}f}"
            for system, mean in zip(others["system"], others["mean"], strict=True)
        )
        style.footnote(panel, text)
    return figure
