// Across runs: the verdict, each score from run to run, and the regressions.

function acrossRuns() {
  const { runs, history } = DATA, { label } = view.protocol;
  if (!history.length) return null;
  const protocols = runs.map((run) => run.protocols.find((each) => each.label === label));
  const looks = new Map(protocols.flatMap((each) => each?.systems ?? []).map((s) => [s.name, s]));
  const allScores = new Map(runs.flatMap((run) => run.scores).map((score) => [score.name, score]));
  const { noise, snr, distortion } = view, tested = allScores.get(view.metric)?.tested;
  const admitted = history.flatMap((step, at) => step.regressions.map((each) => ({ ...each, at })))
    .filter((each) => each.protocol === label && (!tested || each.score === tested) &&
      (!noise || each.noise === noise) && (!snr || each.snr === snr) && (!distortion || each.distortion === distortion));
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
  const baselines = history.map((step) => new Map(step.baselines.map((each) => [JSON.stringify(each.slice(0, 3)), each[3]])));
  const pointsOf = ({ name }, score) => runs.map((run, at) => ({
    at, from: baselines[at].get(JSON.stringify([label, name, score.tested])),
    line: lineOf(protocols[at], name, score),
    alarm: alarms.has(JSON.stringify([at, name, score.tested])),
    tip: [run.name, timeText(run), run.commit].filter(Boolean).join(", ") }));
  const change = ({ score, difference, low, high }) => {
    const text = (x) => shown(x, allScores.get(score), "gain");
    return difference != null && [text(difference), low != null && html("small", {}, `${text(low)} to ${text(high)}`)];
  };
  const condition = (each) => conditionText(each.noise, each.snr, each.distortion) || "overall";
  const conditions = (each) => [condition(each), each.others.length > 0 && html("details", {},
    html("summary", {}, `and ${each.others.length} more`),
    each.others.map((other) => html("div", {}, `${condition(other)}: `, change(other) || other.verdict)))];
  // If no main score has regressed, those that have are drawn too.
  const scores = [...allScores.values()], chosen = chosenScores(scores);
  const hasRegressed = (score) => found.some((each) => each.score === score.name);
  const drawn = view.metric || chosen.some(hasRegressed) ? chosen : [...chosen, ...scores.filter(hasRegressed)];
  const MOST = 100, text = (title, cell) => ({ title, cell, text: true });
  return [
    html("p", { class: DATA.verdict.is_clear ? "headline" : "headline bad" }, DATA.verdict.text),
    caption(`${statisticText()}, ${conditionText(noise, snr, distortion) || "each run's noises and SNRs"}. `,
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
