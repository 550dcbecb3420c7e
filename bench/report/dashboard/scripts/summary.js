// Looking up the summary.

const FIELDS = ["mean", "mean_low", "mean_high", "gain", "gain_low", "gain_high",
  "utterances", "own_failures", "left_out", "depends_on_level"];

for (const protocol of DATA.runs.flatMap((run) => run.protocols)) {
  protocol.systemAt = new Map(protocol.systems.map((system, i) => [system.name, i]));
  protocol.conditionAt = new Map(protocol.conditions.map((pair, i) => [JSON.stringify(pair), i]));
}

/** A line of the summary. Its gain is over `reference`. */
function lineOf(protocol, system, score, noise = view.noise, snr = view.snr, reference = view.reference,
  distortion = view.distortion) {
  const condition = protocol?.conditionAt.get(JSON.stringify([snr === CLEAN ? "" : noise, snr, distortion]));
  const place = protocol?.systemAt.get(system), fields = protocol?.lines[score.name]?.[place]?.[condition];
  if (!fields) return undefined;
  const line = Object.fromEntries(FIELDS.map((name, i) => [name, fields[i]]));
  if (reference === NOISY || !reference) return line;
  const paired = score.stored ? against(protocol, score, reference, noise, snr, distortion)[place] : null;
  const [gain, gain_low, gain_high] = [paired?.value, paired?.low, paired?.high].map((x) => Number.isFinite(x) ? x : null);
  return { ...line, gain, gain_low, gain_high };
}

/** Of these systems, the one with the best mean under the filters. It has no failure. */
function leaderOf(protocol, names, score) {
  const merit = (name) => {
    const mean = lineOf(protocol, name, score, view.noise, view.snr, NOISY)?.mean;
    return mean == null ? -Infinity : score.sign * mean;
  };
  const leader = names.reduce((best, name) => merit(name) > merit(best) ? name : best);
  return merit(leader) > -Infinity ? leader : null;
}

const scope = () => conditionText(view.noise, view.snr, view.distortion) || view.protocol.scope;
const referenceText = () => view.reference === NOISY ? "the noisy input" : view.reference;
const statisticText = () => view.statistic === "gain" ? `Differences from ${referenceText()}` : "Means";

/** Relative PESQ is a gain already, so it stands among the means only if it is asked for. */
const chosenScores = (scores) => scores.filter((score) =>
  view.metric === ALL ? score.stored || (view.statistic === "gain" && view.reference === NOISY) :
  view.metric ? score.name === view.metric : score.main);
const ALL = "*";

/** The chosen scores as the rows hold them: raw PESQ stands for relative PESQ. */
const storedScores = () =>
  unique(view.scores.map((score) => view.run.scores.find((each) => each.name === score.tested)));
