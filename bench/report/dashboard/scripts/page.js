// The page: its menus, their place in the address, and drawing the sections.

/** Each returns its content, or nothing if the run has none. */
const SECTIONS = { history: acrossRuns, settings, answer, leaderboard, curves, distortions, sweeps, utterances,
  listening, confusions, failures, notes };
const FILTERED = ["history", "leaderboard", "curves", "distortions", "sweeps", "utterances"];
const MENUS = ["run", "protocol", "noise", "snr", "distortion", "metric", "statistic", "reference"];

function draw(id) {
  const content = SECTIONS[id]();
  byId(id).hidden = !content;
  byId(id).lastElementChild.replaceWith(html("div", {}, content));
}

/** Fill the menus, with the `chosen` values where the run has them. */
function choose(chosen) {
  const menu = (id, choices) => offer(id, choices, chosen.get(id));
  const name = menu("run", DATA.runs.map((run) => [run.name, run.name]).reverse());
  const run = view.run = DATA.runs.find((each) => each.name === name);
  const label = menu("protocol", run.protocols.map((each) => [each.label, each.label]));
  const protocol = view.protocol = run.protocols.find((each) => each.label === label);
  const noises = unique(protocol.conditions.map(([noise]) => noise));
  const rank = (snr) => snr === "" ? -1e9 : snr === CLEAN ? 1e9 : Number(snr);
  view.snrs = unique(protocol.conditions.map(([, snr]) => snr)).sort((a, b) => rank(a) - rank(b));
  view.hasGains = protocol.systems.length > 1;
  view.noise = menu("noise", noises.map((noise) => [noise, noise || "All noises"]));
  view.snr = menu("snr", view.snrs.map((snr) => [snr, snr ? snrText(snr) : "All SNRs"]));
  const distortions = unique(protocol.conditions.map((each) => each[2]));
  view.hasDistortions = distortions.length > 1;
  view.distortion = menu("distortion", distortions.map((name) => [name, name || "All distortions"]));
  view.reference = menu("reference", view.hasGains ? protocol.systems.map((each) => [each.name, each.name]) : []);
  const metrics = run.scores.filter((score) => score.stored || view.reference === NOISY);
  view.metric = menu("metric", [["", "Main scores"], [ALL, "All scores"], ...metrics.map((score) => [score.name, score.title])]);
  view.statistic = menu("statistic", [["mean", "Means"], ["gain", "Differences"]].slice(0, 1 + view.hasGains));
  view.scores = chosenScores(run.scores);
  byId("noise").disabled = view.snr === CLEAN;
  if (view.snr === CLEAN) view.noise = "";
}

function update(sections) {
  const { run } = view;
  byId("synthetic").hidden = !run.synthetic;
  const origin = [DATA.runs.length > 1 && run.folder, timeText(run), run.commit && `commit ${run.commit}`];
  byId("origin").textContent = origin.filter(Boolean).join(" · ");
  sections.forEach(draw);
  document.querySelector("nav").replaceChildren(...[...document.querySelectorAll("section:not([hidden])")]
    .map((section) => html("a", { href: `#${section.id}` }, section.firstElementChild.textContent)));
}

/** Put the view into the address, as far as it is not the default one. */
function remember() {
  const query = new URLSearchParams(MENUS.filter((id) => byId(id).selectedIndex > 0).map((id) => [id, byId(id).value]));
  if (view.system) query.set("system", view.system);
  if (view.order) query.set(view.order.sign > 0 ? "descending" : "ascending", view.order.id);
  history.pushState(null, "", `?${query}${location.hash}`);
  view.query = location.search;
}

function restore() {
  if (view.query === location.search) return; // Only the anchor has changed.
  const query = new URLSearchParams(view.query = location.search);
  const id = query.get("descending") ?? query.get("ascending");
  view.order = id && { id, sign: query.has("descending") ? 1 : -1 };
  view.system = query.get("system");
  choose(query);
  update(Object.keys(SECTIONS));
}

document.querySelector("form").onchange = ({ target }) => {
  if (target.id === "reference") byId("statistic").value = "gain";
  choose(new Map(MENUS.map((id) => [id, byId(id).value])));
  update(["run", "protocol"].includes(target.id) ? Object.keys(SECTIONS) : FILTERED);
  remember();
};
let drawnWidth = innerWidth;
onresize = () => {
  if (innerWidth !== drawnWidth) update(FILTERED);
  drawnWidth = innerWidth;
};
onpopstate = restore;
restore();
