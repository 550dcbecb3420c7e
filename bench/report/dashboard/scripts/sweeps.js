// Scores against SNR, by distortion, and against the swept keys.

function curves() {
  const labels = view.snrs.filter((snr) => snr && snr !== CLEAN);
  return labels.length > 1 && [
    caption(`${statisticText()}, ${conditionText(view.noise || "all noises", "", view.distortion)}. A system that failed has no point.`),
    charts({ title: "SNR (dB)", labels, numeric: true }, view.protocol.systems, (system, score) =>
      labels.map((snr, at) => ({ at, from: at - 1, tip: snrText(snr),
        line: lineOf(view.protocol, system.name, score, view.noise, snr) })))];
}

function distortions() {
  const labels = unique(view.protocol.conditions.map((each) => each[2])).filter(Boolean);
  const statistic = view.hasGains ? "gain" : "mean";
  const table = (score) => scrolling(titleOf(score, statistic), list([
    { title: "System", text: true, cell: (system) => named(system.name) },
    ...labels.map((distortion) => ({ title: distortion, cell: ({ name }) => {
      const line = lineOf(view.protocol, name, score, view.noise, view.snr, view.reference, distortion);
      const own = name === view.reference ? "mean" : statistic;
      return line?.[own] == null ? absent(line) : [shown(line[own], score, own), html("small", {}, interval(line, score, own))];
    } }))], view.protocol.systems));
  return labels.length > 0 && [
    caption(`The means of ${referenceText()}, and each other system's difference from them, `,
      `${conditionText(view.noise, view.snr) || "all noises and SNRs"}. Intervals are before correction: `,
      "choose a distortion above for its verdicts."),
    view.scores.map((score) => [html("h3", {}, score.title, direction(score)), table(score)])];
}

/** Viridis, from 0 to 1. */
function heat(share) {
  const stops = [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]];
  const i = Math.min(3, Math.floor(4 * share)), part = 4 * share - i;
  const rgb = stops[i].map((c, k) => Math.round(c + part * (stops[i + 1][k] - c)));
  return `background: rgb(${rgb}); color: ${share < 0.42 ? "#fff" : "#000"}`;
}

function sweeps() {
  const { run, statistic } = view;
  const line = (point, score) => point && lineOf(run.protocols[point.protocol], point.system, score);
  const heatMap = ({ axes: [x, y], points }, score) => {
    const grid = new Map(points.map((point) => [JSON.stringify(point.at), line(point, score)]));
    const [low, high] = span([...grid.values()].map((each) => each?.[statistic]));
    const title = titleOf(score, statistic), rows = [...y.labels].reverse();
    return html("figure", {}, html("figcaption", {}, title, direction(score)),
      caption(`Rows: ${y.title}. Columns: ${x.title}.`),
      scrolling(title, matrix("", x.short, [...y.short].reverse(), (r, c) => {
        const found = grid.get(JSON.stringify([x.labels[c], rows[r]])), value = found?.[statistic];
        if (value == null) return html("td", {}, absent(found));
        const share = high > low ? (score.sign > 0 ? value - low : high - value) / (high - low) : 0.5;
        return html("td", { style: heat(share), title: interval(found, score, statistic) },
          shown(value, score, statistic));
      })));
  };
  const fromBest = (point, score) => {
    const protocol = run.protocols[point.protocol], { sweep } = protocol.systems[protocol.systemAt.get(point.system)];
    const best = remembered(protocol, JSON.stringify(["best", sweep, score.name, view.noise, view.snr, view.distortion]), () =>
      leaderOf(protocol, protocol.systems.filter((each) => each.sweep === sweep).map((each) => each.name), score));
    return best && lineOf(protocol, point.system, score, view.noise, view.snr, best);
  };
  const condition = conditionText(view.noise, view.snr, view.distortion) || "all noises and SNRs";
  const along = ({ axis, series }) => [html("h3", {}, axis.title),
    caption(axis.fromBest ? `Each setting minus its denoiser's best on that score, ${condition}.` :
      `${statisticText()}, ${condition}. A flat line is a system without the setting.`),
    charts(axis, series, (curve, score) => curve.points.map((point) => {
      const at = curve.flat ? -1 : axis.labels.indexOf(point.at[0]);
      return { at, from: axis.numeric && at > 0 ? at - 1 : null, line: (axis.fromBest ? fromBest : line)(point, score) };
    }), axis.fromBest ? storedScores() : view.scores)];
  return run.sweeps.length > 0 && [run.sweeps.map(along),
    run.heat_maps.map((map) => [html("h3", {}, `${map.name}: both settings`),
      caption(`${statisticText()}, ${condition}. Brighter is better.`),
      panels(view.scores.map((score) => heatMap(map, score)))])];
}
