"use strict";
// Every mean, interval and verdict comes finished from Python. Text enters the page only as text
// nodes and attribute values, never as markup.

const byId = (id) => document.getElementById(id);
const DATA = JSON.parse(byId("data").textContent);
const FIELDS = ["mean", "mean_low", "mean_high", "gain", "gain_low", "gain_high",
  "utterances", "own_failures", "left_out", "depends_on_level"];
const NOISY = "noisy", CLEAN = "inf";
const GAP = 20; // between panels, as in page.css
const view = { order: null, confused: null };

// Elements

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return node;
}
const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const caption = (...text) => html("p", {}, text);
const panels = (figures, columns) => html("div", { class: "panels",
  style: columns && `grid-template-columns: repeat(${columns}, minmax(0, 640px))` }, figures);
const scrolling = (label, table) =>
  html("div", { class: "scroll", tabindex: 0, role: "region", "aria-label": label }, table);

/** Set a menu's [value, text] choices, keeping what was chosen if it is still there. */
function offer(id, choices) {
  const select = byId(id), chosen = select.value;
  select.replaceChildren(...choices.map(([value, text]) => new Option(text, value)));
  if (choices.some(([value]) => value === chosen)) select.value = chosen;
  select.parentNode.hidden = choices.length < 2;
  return select.value;
}

/** Columns have a `title`, a `cell(row)` with the content, and maybe a `kind(row)` of class. */
function list(columns, rows, header = (column) => html("th", {}, column.title)) {
  const head = columns.map((c) => fill(header(c), { scope: "col", class: c.text && "text" }, []));
  const body = rows.map((row) => html("tr", {}, columns.map((c, i) => html(i ? "td" : "th",
    { scope: !i && "row", class: c.kind?.(row) ?? (c.text && "text") }, c.cell(row)))));
  return html("table", { class: "list" }, html("thead", {}, html("tr", {}, head)),
    html("tbody", {}, body));
}

function matrix(corner, columns, rows, cell) {
  return html("table", { class: "matrix" },
    html("thead", {}, html("tr", {}, [corner, ...columns].map((c) => html("th", { scope: "col" }, c)))),
    html("tbody", {}, rows.map((name, r) => html("tr", {}, html("th", { scope: "row" }, name),
      columns.map((_, c) => cell(r, c))))));
}

// Numbers and words

function number(value, digits, signed = false) {
  const text = Math.abs(value).toFixed(digits);
  return (Number(text) && value < 0 ? "−" : signed ? "+" : "") + text;
}
const shown = (value, score, statistic) => number(value, score.digits, statistic === "gain");
const interval = (line, score, statistic) => line[`${statistic}_low`] == null ? "" :
  ["low", "high"].map((end) => shown(line[`${statistic}_${end}`], score, statistic)).join(" to ");
const absent = (line) => line?.own_failures ? `${line.own_failures} failed` : "n/a";
const titleOf = (score, statistic) => statistic === "gain" ? score.gain_title : score.title;
const direction = (score) => score.sign < 0 && html("small", {}, " lower is better");
const snrText = (snr) => snr === CLEAN ? "clean speech" : `${snr.replace("-", "−")} dB`;
const conditionText = (noise, snr) =>
  [snr !== CLEAN && noise, snr && snrText(snr)].filter(Boolean).join(" at ");
const timeText = (run) => run.created && `${run.created.slice(0, 16).replace("T", " ")} UTC`;
const unique = (values) => [...new Set(values)];
const span = (values) => values.reduce(
  ([low, high], x) => x == null ? [low, high] : [Math.min(low, x), Math.max(high, x)],
  [Infinity, -Infinity]);

// Looking up the summary

for (const protocol of DATA.runs.flatMap((run) => run.protocols)) {
  protocol.systemAt = new Map(protocol.systems.map((system, i) => [system.name, i]));
  protocol.conditionAt = new Map(protocol.conditions.map((pair, i) => [JSON.stringify(pair), i]));
}

function lineOf(protocol, system, score, noise = view.noise, snr = view.snr) {
  const condition = protocol?.conditionAt.get(JSON.stringify([snr === CLEAN ? "" : noise, snr]));
  const fields = protocol?.lines[score.name]?.[protocol.systemAt.get(system)]?.[condition];
  return fields && Object.fromEntries(FIELDS.map((name, i) => [name, fields[i]]));
}

const scope = () => conditionText(view.noise, view.snr) || view.protocol.scope;
const statisticText = () => view.statistic === "gain" ? "Gains over the noisy input" : "Means";

// Charts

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

const hasBars = (axis, looks) => view.hasGains && !axis.bare &&
  looks.filter((look) => !look.faint).length <= DATA.most_with_bars;

/**
 * One score along an axis. A series has a look and `points`, each with its place `at` on the axis
 * (-1: a flat line), its summary `line`, the place that it is joined `from`, and maybe an `alarm`.
 */
function chart(score, axis, series, width) {
  const [height, left, right, top] = [Math.max(190, 0.42 * width), 38, 4, 8];
  const bottom = axis.below ? 44 : 34, { statistic } = view;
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
    const label = axis.numeric ? whole.replace("-", "−") : whole.length > 11 ? `…${whole.slice(-10)}` : whole;
    const half = 3.1 * Math.max(label.length, axis.below?.[i].length ?? 0) + 2;
    if (X[i] - half < freeFrom) return;
    freeFrom = X[i] + half;
    frame.push(text(X[i], height - bottom + 14, "middle", label),
      axis.below && text(X[i], height - bottom + 26, "middle", axis.below[i]));
  });
  frame.push(text((left + width - right) / 2, height - 4, "middle", axis.title));

  const full = series.filter((each) => !each.faint);
  const drawn = series.map((each) => {
    // Side by side, so that one system's bar does not hide another's.
    const shift = bars && !each.faint ? 2.4 * (full.indexOf(each) - (full.length - 1) / 2) : 0;
    const heights = new Map(each.points.map((point) => [point.at, Y(point.y)]));
    if (each.faint && !each.points.some((point) => point.alarm || point.at < 0)) {
      // One element for a whole curve keeps a sweep of hundreds of settings quick.
      const path = each.points.map(({ at, from, y }) => heights.has(from) ?
        `M${X[from]} ${heights.get(from)}L${X[at]} ${Y(y)}` : `M${X[at] - 2} ${Y(y)}h4`);
      return fill(stroke(each, path.join("")), { "data-series": each.name, class: "faint" },
        [svg("title", {}, each.name)]);
    }
    const marks = each.points.map((point) => {
      const x = X[point.at] + shift, y = Y(point.y), range = interval(point.line, score, statistic);
      const tip = svg("title", {}, [each.name, point.tip ?? axis.labels[point.at],
        shown(point.y, score, statistic) + (range && ` (${range})`)].filter(Boolean).join("\n"));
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
  return html("figure", {}, heading, svg("svg", { class: "chart", viewBox: `0 0 ${width} ${height}`,
    role: "img", "aria-label": `${title} against ${axis.title}` }, frame, drawn, crosses));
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
    hasBars(axis, looks) && `Bars: the gain over the noisy input, with its ${view.protocol.interval}.`,
    entries.length < looks.length && "Named: each denoiser's best setting on the run's first score. Thin: its others.",
  ];
  return [html("div", { class: "legend" }, entries), body,
    caption(html("small", {}, remarks.filter(Boolean).join(" ")))];
}

// Sections. Each returns its content, or nothing if the run has none.

function scoreColumn(score, statistic) {
  const { protocol } = view, line = (system) => lineOf(protocol, system.name, score);
  const value = (system) => line(system)?.[statistic];
  const isUnearned = (system) => line(system).depends_on_level && score.sign * line(system).gain > 0;
  const merit = (system) => value(system) == null || isUnearned(system) ? null : score.sign * value(system).toFixed(score.digits);
  const best = protocol.systems.length > 1 ? span(protocol.systems.map(merit))[1] : NaN;
  const gain = statistic === "gain", both = view.scores.length === 1;
  return {
    id: score.name + (both && statistic !== view.statistic ? ` ${statistic}` : ""),
    title: [gain && both ? "Gain in " : "", titleOf(score, statistic), direction(score)],
    value, sign: score.sign,
    kind: (system) => line(system)?.own_failures ? "bad" :
      merit(system) === best && !(gain && best <= 0) ? "best" : "",
    cell: (system) => value(system) == null ? absent(line(system)) : [
      html("span", {}, shown(value(system), score, statistic), line(system).left_out > 0 && "†",
        line(system).depends_on_level > 0 && "‡"),
      !(gain && system.name === NOISY) && html("small", {}, interval(line(system), score, statistic))],
  };
}

function whiskerColumn(score) {
  const line = (system) => lineOf(view.protocol, system.name, score) ?? {};
  const [low, high] = span([0, ...view.protocol.systems.map(line)
    .flatMap((each) => [each.gain, each.gain_low, each.gain_high])]);
  const X = (x) => 6 + 228 * (x - low) / (high - low || 1);
  return { title: "Gain and its interval", text: true, cell: (system) => {
    const { gain, gain_low, gain_high } = line(system);
    return gain != null && svg("svg", { class: "whisker", "aria-hidden": "true" },
      svg("path", { d: `M${X(0)} 0V18`, stroke: "#8c959f" }),
      stroke(system, `M${X(gain_low ?? gain)} 9H${X(gain_high ?? gain)}`), marker(system, X(gain), 9));
  } };
}

function leaderboard() {
  const { protocol, scores, statistic } = view, [first] = scores;
  const single = scores.length === 1 && view.hasGains;
  const measures = single ?
    [first.stored && scoreColumn(first, "mean"), scoreColumn(first, "gain"), whiskerColumn(first)].filter(Boolean) :
    scores.map((score) => scoreColumn(score, statistic));
  const utterances = (system) => lineOf(protocol, system.name, first)?.utterances;
  const columns = [
    { id: "system", title: "System", text: true, sign: -1, value: (s) => s.name, cell: (s) => named(s.name) },
    ...measures,
    { id: "speed", title: "Real-time factor", sign: -1, value: (s) => s.speed,
      cell: (s) => s.speed == null ? "–" : String(Number(s.speed.toPrecision(2))) },
    { id: "side", title: "Side information", text: true, sign: -1, value: (s) => s.side, cell: (s) => s.side || "none" },
    { id: "utterances", title: "Utterances", sign: 1, value: utterances, cell: utterances },
  ];
  const asked = columns.find((column) => column.id && column.id === view.order?.id);
  const sorted = asked ?? measures[0], sign = asked ? view.order.sign : sorted.sign;
  const systems = [...protocol.systems].sort((a, b) => {
    const [x, y] = [a, b].map(sorted.value);
    // A system without a value comes last in either direction.
    if (x == null || y == null) return (x == null) - (y == null);
    return sign * (typeof x === "string" ? y.localeCompare(x, "en", { numeric: true }) : y - x);
  });
  const header = (column) => html("th",
    { "aria-sort": column === sorted && (sign > 0 ? "descending" : "ascending") },
    !column.id ? column.title : html("button", { onclick: () => {
      const { scrollLeft } = byId("leaderboard").querySelector(".scroll");
      view.order = { id: column.id, sign: column === sorted ? -sign : column.sign };
      draw("leaderboard");
      byId("leaderboard").querySelector(".scroll").scrollLeft = scrollLeft;
      byId("leaderboard").querySelector("[aria-sort] button").focus({ preventScroll: true });
    } }, column.title));
  const table = list(columns, systems, header);
  return [
    caption(`${statisticText()}, ${scope()}${view.protocol.rate && `, scored at ${view.protocol.rate}`}, with the ${view.protocol.interval}. The best value is marked, whether or not its lead is significant. `,
      view.hasGains && statistic === "mean" && !single && "Show gains for paired intervals. ",
      table.tBodies[0].textContent.includes("†") && "† Without the rows that cannot be scored: see the notes. ",
      table.tBodies[0].textContent.includes("‡") && "‡ The difference from the noisy input depends on the level."),
    scrolling("Leaderboard", table)];
}

function curves() {
  const labels = view.snrs.filter((snr) => snr && snr !== CLEAN);
  return labels.length > 1 && [
    caption(`${statisticText()}, ${view.noise || "all noises"}. A system that failed has no point.`),
    charts({ title: "SNR (dB)", labels, numeric: true }, view.protocol.systems, (system, score) =>
      labels.map((snr, at) => ({ at, from: at - 1, tip: snrText(snr),
        line: lineOf(view.protocol, system.name, score, view.noise, snr) })))];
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
      scrolling(title, matrix("", x.labels, rows, (r, c) => {
        const found = grid.get(JSON.stringify([x.labels[c], rows[r]])), value = found?.[statistic];
        if (value == null) return html("td", {}, absent(found));
        const share = high > low ? (score.sign > 0 ? value - low : high - value) / (high - low) : 0.5;
        return html("td", { style: heat(share), title: interval(found, score, statistic) },
          shown(value, score, statistic));
      })));
  };
  return run.sweeps.length > 0 && [
    caption(`${statisticText()}, ${conditionText(view.noise, view.snr) || "all noises and SNRs"}. `,
      "A flat line is a system without the setting."),
    run.sweeps.map(({ axis, series }) => [html("h3", {}, `Against ${axis.title}`),
      charts(axis, series, (curve, score) => curve.points.map((point) => {
        const at = curve.flat ? -1 : axis.labels.indexOf(point.at[0]);
        return { at, from: axis.numeric && at > 0 ? at - 1 : null, line: line(point, score) };
      }))]),
    run.heat_maps.map((map) => [
      html("h3", {}, `${map.name}: ${map.axes[0].title} across, ${map.axes[1].title} up. Brighter is better`),
      panels(view.scores.map((score) => heatMap(map, score)))])];
}

function player(clip, name) {
  const head = html("i");
  const audio = html("audio", { controls: "", preload: "none", src: `${DATA.clips}/${clip.audio}`,
    "aria-label": name,
    onplay: () => document.querySelectorAll("audio").forEach((other) => other !== audio && other.pause()),
    ontimeupdate: () => { head.style.left = `${100 * audio.currentTime / clip.seconds}%`; } });
  const onclick = ({ clientX, currentTarget }) => {
    const box = currentTarget.getBoundingClientRect();
    audio.currentTime = clip.seconds * (clientX - box.left) / box.width;
    // Starting another clip before this one has loaded aborts it, which is no fault.
    audio.play().catch((error) => { if (error.name !== "AbortError") throw error; });
  };
  return [html("div", { class: "spectrogram", onclick },
    html("img", { src: `${DATA.clips}/${clip.picture}`, alt: `Spectrogram of ${name}` }),
    html("span", { style: "top: 0" }, `${clip.sample_rate / 2000} kHz`),
    html("span", { style: "bottom: 0; right: 0" }, `${clip.seconds.toFixed(1)} s`), head), audio];
}

function clipCard(clip, transcript) {
  const name = clip.system ?? "clean";
  const word = ([said, heard]) => said === heard ? said : heard === null ? html("del", {}, said) :
    said === null ? html("ins", {}, heard) : html("b", { class: "wrong", title: `Said: ${said}` }, heard);
  const facts = view.run.scores.filter((score) => clip.scores?.[score.name] != null)
    .map((score) => `${score.title} ${number(clip.scores[score.name], score.digits)}`.replaceAll(" ", "\xa0"));
  if (clip.level_db != null) facts.push(`Level\xa0${number(clip.level_db, 1, true)}\xa0dB`);
  const warnings = [clip.failure,
    clip.turned_down_db > 0 && `Played ${clip.turned_down_db.toFixed(1)} dB softer than it is, or it would clip.`];
  return html("figure", {},
    html("figcaption", {}, clip.system === null ? name : named(name)),
    clip.audio && player(clip, name),
    html("p", { class: "words" }, clip.system === null ? transcript : clip.words?.map((pair) => [word(pair), " "])),
    caption(facts.join(" · ")),
    clip.whole_seconds > clip.seconds && caption(
      `The first ${clip.seconds} s of ${clip.whole_seconds.toFixed(1)} s. Words and scores are of the whole.`),
    warnings.filter(Boolean).map((text) => html("p", { class: "bad" }, text)));
}

function listening() {
  const examples = view.run.examples.filter((each) => view.run.protocols[each.protocol] === view.protocol);
  if (!examples.length) return null;
  const [kept, all] = [examples[0].clips.filter((clip) => clip.system !== null).length - 1,
    view.protocol.systems.length - 1];
  return [kept < all && caption(`${kept} of ${all} systems: each denoiser's best setting, then the next best.`),
    examples.map(({ why, mixture, clips }, i) => html("details", { open: i === 0 && "" },
      html("summary", {}, html("b", {}, why), ` · ${mixture}`),
      panels(clips.map((clip) => clipCard(clip, clips.find((each) => each.transcript)?.transcript)))))];
}

function confusions() {
  if (!view.protocol.confusions) return null;
  const { words, matrices } = view.protocol.confusions, names = Object.keys(matrices);
  const holder = scrolling("Confusion matrix"), n = words.length;
  const show = (name) => {
    const counts = matrices[view.confused = name];
    const columns = [...words, "(other)", "(missed)"].map((word, c) => [word, c])
      .filter(([, c]) => c !== n || counts.some((row) => row[n]));
    const most = (right) => span(counts.flatMap((row, r) => row.filter((_, c) => (r === c && r < n) === right)))[1];
    const [mostRight, mostWrong] = [most(true), most(false)];
    holder.replaceChildren(matrix("said \\ heard", columns.map(([word]) => word), [...words, "added"], (r, i) => {
      const c = columns[i][1], count = counts[r][c];
      const tint = r === c && r < n ? `0 114 178 / ${0.45 * count / mostRight}` : `213 94 0 / ${0.1 + 0.5 * count / mostWrong}`;
      return html("td", { style: count > 0 && `background: rgb(${tint})` }, count || "");
    }));
  };
  const select = html("select", { onchange: () => show(select.value) }, names.map((name) => new Option(name, name)));
  select.value = names.includes(view.confused) ? view.confused : names.find((name) => name !== NOISY) ?? NOISY;
  show(select.value);
  return [caption(`Words in the recognized rows of ${view.protocol.scope}, whatever the filters. Right answers are blue.`),
    html("label", {}, "System ", select), holder];
}

function failures() {
  const { listed, unlisted_rows } = view.protocol.failures;
  if (!listed.length) return caption("No row failed.");
  const where = ([utterance, noise, snr]) =>
    html("div", {}, [utterance, conditionText(noise, snr)].filter(Boolean).join(", "));
  return [caption("All conditions, whatever the filters. scores.csv has every row. ",
    unlisted_rows > 0 && `${unlisted_rows} rows with rarer reasons are not listed.`),
  scrolling("Failures", list([
    { title: "System", text: true, cell: (each) => named(each.system) },
    { title: "Rows", cell: (each) => each.rows },
    { title: "Reason", text: true, kind: () => "text long", cell: (each) => each.reason },
    { title: "Such as", text: true, kind: () => "text long", cell: (each) => each.where.map(where) },
  ], listed))];
}

function answer() {
  const paragraphs = view.run.answer.map((text) => html("p", {}, text));
  return paragraphs.length ? [...paragraphs, caption("Over all conditions, whatever the filters.")] : null;
}

function notes() {
  return html("ul", {}, view.run.notes.map((note) => html("li", {}, note)),
    view.run.command ? html("li", {}, "Made by ", html("code", {}, view.run.command)) : null);
}

function acrossRuns() {
  const { runs, history } = DATA, { label } = view.protocol;
  if (!history.length) return null;
  const protocols = runs.map((run) => run.protocols.find((each) => each.label === label));
  const looks = new Map(protocols.flatMap((each) => each?.systems ?? []).map((s) => [s.name, s]));
  const allScores = new Map(runs.flatMap((run) => run.scores).map((score) => [score.name, score]));
  const { noise, snr, metric } = view;
  const admitted = history.flatMap((step, at) => step.regressions.map((each) => ({ ...each, at })))
    .filter((each) => each.protocol === label && (!metric || each.score === metric) &&
      (!noise || each.noise === noise) && (!snr || each.snr === snr));
  // The gate lists the widest condition first. That one stands for the others.
  const alarms = new Map();
  for (const each of admitted) {
    const key = JSON.stringify([each.at, each.system, each.score]);
    if (alarms.has(key)) alarms.get(key).others++;
    else alarms.set(key, { ...each, others: 0 });
  }
  const found = [...alarms.values()];
  const doubts = history.flatMap((step, at) => step.doubts.map((text) => ({ text, at })));
  const oneDay = unique(runs.map((run) => run.created.slice(0, 10))).length === 1;
  const axis = { title: "commit and time (UTC)", bare: true,
    labels: runs.map((run, i) => run.commit.replace(/-dirty$/, "*") || `run ${i + 1}`),
    below: runs.map((run) => oneDay ? run.created.slice(11, 16) : run.created.slice(0, 10)) };
  const pointsOf = ({ name }, score) => runs.map((run, at) => ({
    at, from: new Map(history[at].baselines).get(name), line: lineOf(protocols[at], name, score),
    alarm: alarms.has(JSON.stringify([at, name, score.name])),
    tip: [run.name, timeText(run), run.commit].filter(Boolean).join(", ") }));
  const change = ({ score, difference, low, high }) => {
    const text = (x) => shown(x, allScores.get(score), "gain");
    return difference != null && [text(difference), low != null && html("small", {}, `${text(low)} to ${text(high)}`)];
  };
  const MOST = 100, text = (title, cell) => ({ title, cell, text: true });
  return [
    caption(`${statisticText()}, ${conditionText(noise, snr) || "each run's noises and SNRs"}. `,
      "Lines join only runs that are comparable. A red ring is a regression against the system's ",
      "last comparable run, in any condition that the filters admit, and a cross is a new failure. ",
      "* marks uncommitted changes. ",
      runs.some((run) => run.synthetic) && !view.run.synthetic && "Some runs are on synthetic data."),
    charts(axis, [...looks.values()], pointsOf, chosenScores([...allScores.values()])),
    html("h3", {}, found.length ? `Regressions: ${found.length}` :
      doubts.length ? "Inconclusive: some drops are large, and not proved" :
      history.some((step) => step.baselines.length) ? "No regression among comparable runs" :
        "No two runs are comparable", found.length > MOST && `, of which the newest ${MOST}`),
    found.length > 0 && scrolling("Regressions", list([
      text("Run", (each) => runs[each.at].name), text("Against", (each) => runs[each.baseline].name),
      text("System", (each) => each.system), text("Score", (each) => allScores.get(each.score)?.title ?? each.score),
      text("Condition", (each) => [conditionText(each.noise, each.snr) || "overall",
        each.others > 0 && html("small", {}, `and ${each.others} more`)]),
      { title: "Change", cell: change },
      { ...text("Verdict", (each) => each.verdict), kind: () => "text bad" },
    ], found.sort((a, b) => b.at - a.at).slice(0, MOST))),
    html("ul", {}, doubts.slice(-MOST).map(({ text, at }) => html("li", {}, html("b", {}, runs[at].name), `: ${text}`)),
      history.map((step, i) => step.differences.length > 0 && html("li", {},
      html("b", {}, runs[i].name), ` is comparable with no earlier run. Against ${runs[i - 1].name}: `,
      step.differences.join(" "))))];
}

// The page

const SECTIONS = { history: acrossRuns, answer, leaderboard, curves, sweeps, listening, confusions, failures, notes };
const FILTERED = ["history", "leaderboard", "curves", "sweeps"];

function draw(id) {
  const content = SECTIONS[id]();
  byId(id).hidden = !content;
  byId(id).lastElementChild.replaceWith(html("div", {}, content));
}

/** Relative PESQ is a gain already, so it stands among the means only if it is asked for. */
const chosenScores = (scores) => scores.filter((score) =>
  view.metric ? score.name === view.metric : score.stored || view.statistic === "gain");

function update(sections) {
  const run = view.run = DATA.runs[byId("run").value];
  const label = offer("protocol", run.protocols.map((each) => [each.label, each.label]));
  const protocol = view.protocol = run.protocols.find((each) => each.label === label);
  const noises = unique(protocol.conditions.map(([noise]) => noise));
  const rank = (snr) => snr === "" ? -1e9 : snr === CLEAN ? 1e9 : Number(snr);
  view.snrs = unique(protocol.conditions.map(([, snr]) => snr)).sort((a, b) => rank(a) - rank(b));
  view.hasGains = protocol.systemAt.has(NOISY);
  view.noise = offer("noise", noises.map((noise) => [noise, noise || "All noises"]));
  view.snr = offer("snr", view.snrs.map((snr) => [snr, snr ? snrText(snr) : "All SNRs"]));
  view.metric = offer("metric", [["", "All metrics"], ...run.scores.map((score) => [score.name, score.title])]);
  view.statistic = offer("statistic", [["mean", "Means"], ["gain", "Gains over noisy"]].slice(0, 1 + view.hasGains));
  view.scores = chosenScores(run.scores);
  byId("noise").disabled = view.snr === CLEAN;
  if (view.snr === CLEAN) view.noise = "";

  byId("synthetic").hidden = !run.synthetic;
  const origin = [DATA.runs.length > 1 && run.name, timeText(run), run.commit && `commit ${run.commit}`];
  byId("origin").textContent = origin.filter(Boolean).join(" · ");
  sections.forEach(draw);
  document.querySelector("nav").replaceChildren(...[...document.querySelectorAll("section:not([hidden])")]
    .map((section) => html("a", { href: `#${section.id}` }, section.firstElementChild.textContent)));
}

offer("run", DATA.runs.map((run, i) => [String(i), run.name]).reverse());
document.querySelector("form").onchange = ({ target }) =>
  update(["run", "protocol"].includes(target.id) ? Object.keys(SECTIONS) : FILTERED);
let drawnWidth = innerWidth;
onresize = () => {
  if (innerWidth !== drawnWidth) update(FILTERED);
  drawnWidth = innerWidth;
};
update(Object.keys(SECTIONS));
