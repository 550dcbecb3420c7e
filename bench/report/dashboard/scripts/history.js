// Across runs: the verdict, each score from run to run, and the regressions.

/** Of all scores, conditions and protocols, so that no filter can make it an all-clear. */
function verdictText() {
  const { runs, history } = DATA, newest = runs.at(-1).name, step = history.at(-1);
  const names = (places) => unique(places.map((i) => runs[i].name)).join(", ");
  const systems = unique(step.regressions.map((each) => each.system));
  const more = systems.length > 3 ? ` and ${systems.length - 3} more` : "";
  const judged = step.baselines.filter(([system]) => system !== NOISY);
  const earlier = [...history.keys()].slice(0, -1).filter((i) => history[i].regressions.length);
  const before = earlier.length ? ` Earlier, there was a regression in ${names(earlier)}.` : "";
  if (systems.length) return `Regression in ${newest}, against ${names(step.regressions.map((each) => each.baseline))}: ${systems.slice(0, 3).join("; ")}${more}.${before}`;
  if (step.doubts.length) return `Inconclusive: ${newest} has large drops that are not proved.${before}`;
  if (!judged.length) return `${newest} cannot be judged: no earlier run is comparable and has its systems.${before}`;
  const against = names(judged.map(([, i]) => i));
  return earlier.length ? `${newest} is no worse than ${against}.${before}` : `No regression in ${newest}, against ${against}.`;
}

function acrossRuns() {
  const { runs, history } = DATA, { label } = view.protocol;
  if (!history.length) return null;
  const protocols = runs.map((run) => run.protocols.find((each) => each.label === label));
  const looks = new Map(protocols.flatMap((each) => each?.systems ?? []).map((s) => [s.name, s]));
  const allScores = new Map(runs.flatMap((run) => run.scores).map((score) => [score.name, score]));
  const { noise, snr } = view, tested = allScores.get(view.metric)?.tested;
  const admitted = history.flatMap((step, at) => step.regressions.map((each) => ({ ...each, at })))
    .filter((each) => each.protocol === label && (!tested || each.score === tested) &&
      (!noise || each.noise === noise) && (!snr || each.snr === snr));
  // The gate lists the widest condition first. That one stands for the others.
  const alarms = new Map();
  for (const each of admitted) {
    const key = JSON.stringify([each.at, each.system, each.score]);
    if (alarms.has(key)) alarms.get(key).others.push(each);
    else alarms.set(key, { ...each, others: [] });
  }
  const found = [...alarms.values()];
  const doubts = history.flatMap((step, at) => step.doubts.map((text) => ({ text, at })));
  const hidden = total(history.map((step) => step.regressions.length)) - admitted.length;
  const axis = { title: "Runs in order of time, with their commits", bare: true,
    labels: runs.map((run) => run.name), below: runs.map((run) => run.commit.replace(/-dirty$/, "*").slice(-12)) };
  const pointsOf = ({ name }, score) => runs.map((run, at) => ({
    at, from: new Map(history[at].baselines).get(name), line: lineOf(protocols[at], name, score),
    alarm: alarms.has(JSON.stringify([at, name, score.tested])),
    tip: [run.name, timeText(run), run.commit].filter(Boolean).join(", ") }));
  const change = ({ score, difference, low, high }) => {
    const text = (x) => shown(x, allScores.get(score), "gain");
    return difference != null && [text(difference), low != null && html("small", {}, `${text(low)} to ${text(high)}`)];
  };
  const condition = (each) => conditionText(each.noise, each.snr) || "overall";
  const conditions = (each) => [condition(each), each.others.length > 0 && html("details", {},
    html("summary", {}, `and ${each.others.length} more`),
    each.others.map((other) => html("div", {}, `${condition(other)}: `, change(other) || other.verdict)))];
  // A score with a regression is always drawn, unless another has been chosen.
  const scores = [...allScores.values()], chosen = chosenScores(scores);
  const drawn = scores.filter((score) => chosen.includes(score) || (!view.metric && found.some((each) => each.score === score.name)));
  const MOST = 100, text = (title, cell) => ({ title, cell, text: true });
  const verdict = verdictText();
  return [
    html("p", { class: verdict.startsWith("No regression") ? "headline" : "headline bad" }, verdict),
    caption(`${statisticText()}, ${conditionText(noise, snr) || "each run's noises and SNRs"}. `,
      "Lines join only runs that are comparable. A red ring is a regression against the system's ",
      "last comparable run, in any condition that the filters admit, and a cross is a new failure. ",
      "* marks uncommitted changes. ",
      runs.some((run) => run.synthetic) && !view.run.synthetic && "Some runs are on synthetic data."),
    charts(axis, [...looks.values()], pointsOf, drawn),
    found.length > 0 && html("h3", {}, `Regressions: ${found.length}`, found.length > MOST && `, of which the newest ${MOST}`),
    hidden > 0 && html("p", { class: "bad" }, `The filters hide ${hidden} ${found.length ? "further " : ""}finding${hidden > 1 ? "s" : ""} of a regression.`),
    found.length > 0 && scrolling("Regressions", list([
      text("Run", (each) => runs[each.at].name), text("Against", (each) => runs[each.baseline].name),
      text("System", (each) => each.system), text("Score", (each) => allScores.get(each.score)?.title ?? each.score),
      text("Condition", conditions),
      { title: "Change", cell: change },
      { ...text("Verdict", (each) => each.verdict), kind: () => "text bad" },
    ], found.sort((a, b) => b.at - a.at).slice(0, MOST))),
    html("ul", {}, doubts.slice(-MOST).map(({ text, at }) => html("li", {}, html("b", {}, runs[at].name), `: ${text}`)),
      history.map((step, i) => step.differences.length > 0 && html("li", {},
      html("b", {}, runs[i].name), ` is comparable with no earlier run. Against ${runs[i - 1].name}: `,
      step.differences.join(" "))))];
}
