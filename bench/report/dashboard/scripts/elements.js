// Building elements, and putting numbers into words. Text enters the page only as text nodes and
// attribute values, never as markup.

const byId = (id) => document.getElementById(id);
const DATA = JSON.parse(byId("data").textContent);
const NOISY = "noisy", CLEAN = "inf";
const GAP = 20; // between panels, as in page.css
/** What the reader has chosen, and what follows from that. */
const view = { order: null, confused: null };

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

/** Set a menu's [value, text] choices, and choose `chosen` if it is among them. */
function offer(id, choices, chosen) {
  const select = byId(id);
  select.replaceChildren(...choices.map(([value, text]) => new Option(text, value)));
  if (choices.some(([value]) => value === chosen)) select.value = chosen;
  select.parentNode.hidden = choices.length < 2;
  return select.value;
}

/** Columns have a `title`, a `cell(row)` with the content, and maybe a `kind(row)` of class. */
function list(columns, rows, header = (column) => html("th", {}, column.title)) {
  const head = columns.map((c) => fill(header(c), { scope: "col", class: c.text && "text" }, []));
  const body = rows.map((row) => html("tr", {}, columns.map((c, i) => html(i ? "td" : "th",
    { scope: !i && "row", "data-label": c.label ?? c.title, class: c.kind?.(row) ?? (c.text && "text") }, c.cell(row)))));
  return html("table", { class: "list" }, html("thead", {}, html("tr", {}, head)),
    html("tbody", {}, body));
}

function matrix(corner, columns, rows, cell) {
  return html("table", { class: "matrix" },
    html("thead", {}, html("tr", {}, [corner, ...columns].map((c) => html("th", { scope: "col" }, c)))),
    html("tbody", {}, rows.map((name, r) => html("tr", {}, html("th", { scope: "row" }, name),
      columns.map((_, c) => cell(r, c))))));
}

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
const distortionText = (name) => name === "none" ? view.hasDistortions && "no distortion" : name;
const conditionText = (noise, snr, distortion) => [
  [snr !== CLEAN && noise, snr && snrText(snr)].filter(Boolean).join(" at "), distortionText(distortion),
].filter(Boolean).join(", ");
const timeText = (run) => run.created && `${run.created.slice(0, 16).replace("T", " ")} UTC`;
const unique = (values) => [...new Set(values)];
const span = (values) => values.reduce(
  ([low, high], x) => x == null ? [low, high] : [Math.min(low, x), Math.max(high, x)],
  [Infinity, -Infinity]);
