// One system against the reference, recording by recording.

const MOST_LISTED = 5;

/** Each admitted recording with its two scores, from the most harmed to the most helped. */
function changesOf(system, score) {
  const { protocol } = view, { values, weights } = termsOf(protocol, score), { table } = protocol;
  const at = (name, m) => values[protocol.systemAt.get(name) * weights.length + m] / weights[m];
  return mixturesIn(protocol, view.noise, view.snr, view.distortion).filter((m) => weights[m])
    .map((m) => ({ m, before: at(view.reference, m), after: at(system, m), change: at(system, m) - at(view.reference, m) }))
    .filter(({ change }) => Number.isFinite(change)).sort((a, b) => score.sign * (a.change - b.change))
    .map((each) => ({ ...each, name: [table.names[table.utterances[each.m]],
      conditionText(table.noises[each.m], table.snrs[each.m], table.distortions[each.m])].filter(Boolean).join(", ") }));
}

function changesChart(changes, score) {
  const width = Math.min(byId("notes").firstElementChild.clientWidth, 900), [height, left, top, bottom] = [190, 44, 8, 22];
  let [low, high] = span([0, ...changes.map((each) => each.change)]);
  const margin = Math.max(0.06 * (high - low), 10 ** -score.digits);
  [low, high] = [low - margin, high + margin];
  const Y = (y) => top + (height - top - bottom) * (high - y) / (high - low);
  const step = (width - left) / changes.length, X = (i) => left + step * (i + 0.5);
  const bars = (name, sign) => svg("path", { class: name, "stroke-width": Math.max(Math.min(0.8 * step, 14), 0.5),
    d: changes.map(({ change }, i) => sign * score.sign * change > 0 ? `M${X(i).toFixed(1)} ${Y(0)}V${Y(change).toFixed(1)}` : "").join("") });
  const picture = svg("svg", { class: "chart", style: `max-width: ${width}px`, viewBox: `0 0 ${width} ${height}`,
    "aria-label": `The change in ${score.title} of every recording` },
  ticks(low, high).map(([y, digits]) => [svg("path", { class: "grid", d: `M${left} ${Y(y)}H${width}` }),
    svg("text", { x: left - 5, y: Y(y) + 3.5, "text-anchor": "end" }, number(y, digits))]),
  bars("harmed", -1), bars("helped", 1),
  svg("text", { x: (left + width) / 2, y: height - 5, "text-anchor": "middle" }, "Recordings, from the most harmed to the most helped"));
  const stops = () => changes.map(({ name, change }, i) => ({ x: X(i), y: Y(change), text: `${name}: ${shown(change, score, "gain")}` }));
  return html("figure", {}, html("figcaption", {}, `Change in ${score.gain_title}`, direction(score)), withKeys(picture, stops));
}

function utterances() {
  const names = view.protocol.systems.map((each) => each.name).filter((name) => name !== view.reference);
  const [score] = storedScores();
  if (!view.reference || !names.length) return null;
  const system = names.includes(view.system) ? view.system : names.find((name) => name !== NOISY) ?? names[0];
  const select = html("select", { id: "system", onchange: () => {
    view.system = select.value;
    draw("utterances");
    remember();
    byId("system").focus({ preventScroll: true });
  } }, names.map((name) => new Option(name, name, false, name === system)));
  const changes = changesOf(system, score), having = (sign) => changes.filter(({ change }) => sign * score.sign * change > 0);
  const table = (title, rows) => rows.length > 0 && html("figure", {}, html("figcaption", {}, title), scrolling(title, list([
    { title: "Recording", text: true, cell: (each) => each.name },
    { title: "Before", cell: (each) => shown(each.before, score, "mean") },
    { title: "After", cell: (each) => shown(each.after, score, "mean") },
    { title: "Change", cell: (each) => shown(each.change, score, "gain") }], rows.slice(0, MOST_LISTED))));
  const own = examplesHere().filter((each) => each.system === system);
  return [html("label", {}, "System ", select),
    caption(`Against ${referenceText()}, ${scope()}. Of ${changes.length} recordings with ${score.title}, `,
      `${having(-1).length} got worse and ${having(1).length} better.`),
    changes.length > 0 && changesChart(changes, score),
    html("div", { class: "halves" }, table("Most harmed", having(-1)), table("Most helped", having(1).reverse())),
    own.length > 0 && caption("To hear and read, against the noisy input and whatever the filters:"),
    own.map((each, i) => example(each, i === 0)),
    caption(html("small", {}, "For the audio of any others: ", html("code", {}, "python -m bench export RUN OUT system=… utterance=…")))];
}
