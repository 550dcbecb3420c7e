// Charts of a score along an axis.

function marker(look, x, y, radius = 3.2) {
  const shapes = { s: [4, 45], D: [4, 0], "^": [3, 0], v: [3, 180], "<": [3, 270], ">": [3, 90],
    p: [5, 0], h: [6, 0], P: [8, 22.5, 0.55], X: [8, 0, 0.45] };
  if (!shapes[look.marker]) return svg("circle", { cx: x, cy: y, r: radius, fill: look.colour });
  const [corners, turn, notch = 1] = shapes[look.marker];
  const points = Array.from({ length: corners }, (_, i) => {
    const angle = (i / corners + turn / 360) * 2 * Math.PI, r = 1.3 * radius * (i % 2 ? notch : 1);
    return `${x + r * Math.sin(angle)},${y - r * Math.cos(angle)}`;
  });
  return svg("polygon", { points: points.join(" "), fill: look.colour });
}

const stroke = (look, d) => svg("path", { d, fill: "none", stroke: look.colour,
  "stroke-width": look.faint ? 1 : 1.6, "stroke-dasharray": !look.marker && "4 3" });
const swatch = (look) => svg("svg", { class: "swatch", viewBox: "0 0 22 12", "aria-hidden": "true" },
  stroke(look, "M0 6H22"), Boolean(look.marker) && marker(look, 11, 6));
const named = (name) => {
  const look = view.protocol.systems[view.protocol.systemAt.get(name)];
  return [look && swatch(look), name];
};

function ticks(low, high) {
  const rough = (high - low) / 7, power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const digits = Math.max(0, -Math.floor(Math.log10(step) + 1e-9)), found = [];
  for (let i = Math.ceil(low / step); i * step <= high; i++) found.push([i * step, digits]);
  return found;
}

/** Where each label of an axis lies, from 0 to 1. Values that span decades get a log scale. */
function places({ labels, numeric }) {
  let at = labels.map((label, i) => numeric ? Number(label) : i);
  const [low, high] = span(at);
  if (numeric && low > 0 && high >= 16 * low && at[at.length >> 1] < high / 3) at = at.map(Math.log);
  const [first, last] = span(at);
  return at.map((x) => last > first ? (x - first) / (last - first) : 0.5);
}

const hasBars = (axis, looks) => (view.hasGains || axis.fromBest) && !axis.bare &&
  looks.filter((look) => !look.faint).length <= DATA.most_with_bars;

/**
 * One score along an axis. A series has a look and `points`, each with its place `at` on the axis
 * (-1: a flat line), its summary `line`, the place that it is joined `from`, and maybe an `alarm`.
 */
function chart(score, axis, series, width) {
  const [height, left, right, top] = [Math.max(190, 0.42 * width), 38, 4, 8];
  const bottom = axis.below ? 44 : 34, statistic = axis.fromBest ? "gain" : view.statistic;
  const bars = hasBars(axis, series);
  const failed = series.flatMap(({ name, points }) => points
    .filter((point) => point.alarm && point.line?.[statistic] == null).map((point) => ({ ...point, name })));
  series = series.map((each) => ({ ...each, points: each.points
    .filter((point) => point.line?.[statistic] != null)
    .map((point) => {
      const { line } = point, y = line[statistic];
      const hasBar = bars && !each.faint && point.at >= 0 && line.gain_high > line.gain_low;
      return { ...point, y, bar: hasBar ? [line.gain_low, line.gain_high].map((g) => y + g - line.gain) : [] };
    }) }));
  const title = titleOf(score, statistic), heading = html("figcaption", {}, title, direction(score));
  let [low, high] = span(series.flatMap((each) => each.points.flatMap((p) => [p.y, ...p.bar])));
  if (low > high) return html("figure", {}, heading, caption("No score here."));
  const margin = Math.max(0.06 * (high - low), 10 ** -score.digits);
  [low, high] = [low - margin, high + margin];
  const Y = (y) => top + (height - top - bottom) * (high - y) / (high - low);
  const inset = axis.below || !axis.numeric ? 32 : 16;
  const X = places(axis).map((x) => left + inset + x * (width - left - right - 2 * inset));
  const text = (x, y, anchor, ...words) => svg("text", { x, y, "text-anchor": anchor }, words);

  const frame = ticks(low, high).map(([y, digits]) => [
    svg("path", { class: "grid", d: `M${left} ${Y(y)}H${width - right}` }),
    text(left - 5, Y(y) + 3.5, "end", number(y, digits))]);
  let freeFrom = 0;
  axis.labels.forEach((whole, i) => {
    const label = axis.numeric ? whole.replace("-", "−") : axis.short?.[i] ?? whole;
    const half = 3.1 * Math.max(label.length, axis.below?.[i].length ?? 0) + 2;
    if (X[i] - half < freeFrom) return;
    freeFrom = X[i] + half;
    frame.push(text(X[i], height - bottom + 14, "middle", label),
      axis.below && text(X[i], height - bottom + 26, "middle", axis.below[i]));
  });
  frame.push(text((left + width - right) / 2, height - 4, "middle", axis.title));

  const tipOf = (each, point) => {
    const range = interval(point.line, score, statistic);
    return [each.name, point.tip ?? axis.labels[point.at],
      shown(point.y, score, statistic) + (range && ` (${range})`)].filter(Boolean);
  };
  const full = series.filter((each) => !each.faint);
  const drawn = series.map((each) => {
    // Side by side, so that one system's bar does not hide another's.
    const shift = bars && !each.faint ? 3.2 * (full.indexOf(each) - (full.length - 1) / 2) : 0;
    const heights = new Map(each.points.map((point) => [point.at, Y(point.y)]));
    if (each.faint && !each.points.some((point) => point.alarm || point.at < 0)) {
      // One element for a whole curve keeps a sweep of hundreds of settings quick.
      const path = each.points.map(({ at, from, y }) => heights.has(from) ?
        `M${X[from]} ${heights.get(from)}L${X[at]} ${Y(y)}` : `M${X[at] - 2} ${Y(y)}h4`);
      return fill(stroke(each, path.join("")), { "data-series": each.name, class: "faint" },
        [svg("title", {}, each.name)]);
    }
    const marks = each.points.map((point) => {
      const x = X[point.at] + shift, y = Y(point.y);
      const tip = svg("title", {}, tipOf(each, point).join("\n"));
      if (point.at < 0) return svg("g", {}, tip, stroke(each, `M${left} ${y}H${width - right}`));
      return svg("g", {}, tip,
        heights.has(point.from) && stroke(each, `M${X[point.from] + shift} ${heights.get(point.from)}L${x} ${y}`),
        point.bar.length > 0 && svg("path", { d: `M${x} ${Y(point.bar[0])}V${Y(point.bar[1])}`, stroke: each.colour, opacity: 0.55 }),
        marker(each, x, y, each.faint || !each.marker ? 1.8 : 3),
        point.alarm && svg("circle", { class: "alarm", cx: x, cy: y, r: 7.5 }));
    });
    return svg("g", { "data-series": each.name }, marks);
  });
  const crosses = failed.map(({ at, name, tip }) => svg("path", { class: "alarm",
    d: `M${X[at] - 4} ${height - bottom - 8}l8 8m0 -8l-8 8` }, svg("title", {}, `${name} failed\n${tip}`)));
  const picture = svg("svg", { class: "chart", viewBox: `0 0 ${width} ${height}`,
    "aria-label": `${title} against ${axis.title}` }, frame, svg("g", { class: "marks" }, drawn), crosses);
  const stops = () => [...full, ...series.filter((each) => each.faint)].flatMap((each) => each.points
    .map((point) => ({ x: X[point.at] ?? left, y: Y(point.y), text: tipOf(each, point).join(", ") })));
  return html("figure", {}, heading, withKeys(picture, stops));
}

/** A legend and a chart per score. Pointing at a name, or pressing it, singles its curves out. */
function charts(axis, looks, pointsOf, scores = view.scores) {
  // Charts are drawn at their size on the screen, so that their text is the same size everywhere.
  const room = byId("notes").firstElementChild.clientWidth + GAP;
  const rows = Math.ceil(scores.length / Math.max(1, Math.floor(room / (axis.below ? 400 : 245))));
  const columns = Math.ceil(scores.length / rows), width = Math.min(640, room / columns - GAP);
  const body = panels(scores.map((score) => chart(score, axis,
    looks.map((look) => ({ ...look, points: pointsOf(look, score) })), width)), columns);
  const pressed = new Set();
  const emphasize = (pointed) => {
    for (const curve of body.querySelectorAll("[data-series]")) {
      const name = curve.dataset.series, chosen = pressed.has(name) || name === pointed;
      curve.classList.toggle("dimmed", !chosen && Boolean(pressed.size || pointed));
    }
  };
  const entries = looks.filter((look) => !look.faint).map((look) => html("button", {
    "aria-pressed": "false",
    onmouseenter: () => emphasize(look.name),
    onmouseleave: () => emphasize(),
    onclick: ({ currentTarget }) => {
      if (!pressed.delete(look.name)) pressed.add(look.name);
      currentTarget.setAttribute("aria-pressed", pressed.has(look.name));
      emphasize();
    },
  }, swatch(look), look.name));
  const remarks = [
    hasBars(axis, looks) && `Bars: the difference from ${axis.fromBest ? "the best" : referenceText()}, with ` +
      `its ${view.protocol.interval}, before correction for the number of systems.`,
    entries.length < looks.length && "Named: each denoiser's best setting on the run's first score. Thin: its others.",
  ];
  return [html("div", { class: "legend" }, entries), body,
    caption(html("small", {}, remarks.filter(Boolean).join(" ")))];
}

/** Let the arrow keys step through a chart's `points`, each with its place and its `text`. */
function withKeys(chart, points) {
  const ring = svg("circle", { class: "cursor", r: 6, visibility: "hidden" });
  const readout = html("output", { "aria-live": "polite" });
  let at = -1;
  const onkeydown = (event) => {
    const all = points(), next = { ArrowRight: at + 1, ArrowDown: at + 1, ArrowLeft: at - 1,
      ArrowUp: at - 1, Home: 0, End: all.length - 1 }[event.key];
    if (next === undefined || !all.length) return;
    event.preventDefault();
    at = Math.min(Math.max(next, 0), all.length - 1);
    fill(ring, { cx: all[at].x, cy: all[at].y, visibility: "visible" }, []);
    readout.textContent = all[at].text;
  };
  const onfocus = () => { readout.textContent ||= "Arrow keys step through the values."; };
  return [fill(chart, { tabindex: 0, role: "application", onkeydown, onfocus }, [ring]), readout];
}
