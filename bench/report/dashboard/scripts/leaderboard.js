// The leaderboard: means, differences from the reference with their verdicts, and who leads.

const verdictOf = (system, score) => score.stored || view.reference === NOISY ?
  against(view.protocol, score, view.reference, view.noise, view.snr)[view.protocol.systemAt.get(system.name)]?.verdict : "";

/** The system with the best mean, and those that are not shown to be worse than it. */
function leadOf(score) {
  const { protocol } = view, names = protocol.systems.map((system) => system.name);
  const leader = names.length > 1 && leaderOf(protocol, names, score);
  if (!leader) return null;
  const found = against(protocol, score, leader, view.noise, view.snr);
  const having = (...verdicts) => names.filter((_, i) => verdicts.includes(found[i]?.verdict));
  return { leader, beaten: having("worse"), rivals: having("inconclusive", "negligible", "depends on level") };
}

function leadText(score) {
  const lead = leadOf(score);
  if (!lead) return null;
  const { leader, beaten, rivals } = lead, more = rivals.length > 3 ? ` and ${rivals.length - 3} more` : "";
  return html("li", {}, html("b", {}, score.title), ": ", rivals.length ?
    `${leader} has the best mean, but is not shown to beat ${rivals.slice(0, 3).join("; ")}${more}.` :
    beaten.length ? `${leader} beats every other system that has a mean.` : `only ${leader} has a mean.`);
}

function scoreColumn(score, statistic) {
  const line = (system) => lineOf(view.protocol, system.name, score);
  const value = (system) => line(system)?.[statistic];
  const gain = statistic === "gain", both = view.scores.length === 1, lead = leadOf(score);
  const isReference = (system) => system.name === view.reference;
  const verdict = (system) => !view.reference || (both && !gain) ? "" :
    isReference(system) ? "reference" : verdictOf(system, score) ?? "";
  const mark = (system) => shown(value(system), score, statistic) + (line(system).left_out > 0 ? "†" : "");
  const range = (system) => gain && isReference(system) ? "" : interval(line(system), score, statistic);
  const label = (gain && both ? "Difference in " : "") + titleOf(score, statistic);
  return {
    id: score.name + (both && statistic !== view.statistic ? ` ${statistic}` : ""),
    title: [label, direction(score)], label, value, sign: score.sign,
    kind: (system) => line(system)?.own_failures ? "bad" :
      lead?.leader === system.name && lead.beaten.length && !lead.rivals.length ? "best" : "",
    cell: (system) => value(system) == null ? absent(line(system)) : [
      html("span", {}, mark(system)), html("small", {}, range(system)),
      html("small", { class: "verdict", "data-verdict": verdict(system) }, verdict(system))],
    parts: (system) => value(system) == null ? [absent(line(system)), "", ""] : [mark(system), range(system), verdict(system)],
  };
}

function whiskerColumn(score) {
  const line = (system) => lineOf(view.protocol, system.name, score) ?? {};
  const [low, high] = span([0, ...view.protocol.systems.map(line)
    .flatMap((each) => [each.gain, each.gain_low, each.gain_high])]);
  const X = (x) => 6 + 228 * (x - low) / (high - low || 1);
  return { title: "Its interval", text: true, cell: (system) => {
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
      remember();
      byId("leaderboard").querySelector(".scroll").scrollLeft = scrollLeft;
      byId("leaderboard").querySelector("[aria-sort] button").focus({ preventScroll: true });
    } }, column.title));
  const table = list(columns, systems, header);
  const summary = `${statisticText()}, ${scope()}${protocol.rate && `, scored at ${protocol.rate}`}, with the ${protocol.interval}.`;
  const remarks = [
    view.reference && `Verdicts are paired, against ${referenceText()}, and corrected for the number of systems.`,
    table.querySelector('[data-verdict="inconclusive"]') && "Inconclusive: the difference could be chance, even if its own interval leaves out 0.",
    table.tBodies[0].textContent.includes("†") && "† Without the rows that cannot be scored: see the notes.",
    view.run.synthetic && "The data is synthetic.",
  ].filter(Boolean).join(" ");
  return [html("ul", { class: "leads" }, scores.filter((score) => score.stored || single).map(leadText)),
    caption(`${summary} ${remarks} A lead is marked only if it is shown over every other system.`),
    scrolling("Leaderboard", table), copyButtons(columns.filter((column) => column.id), systems, `${summary} ${remarks}`)];
}
