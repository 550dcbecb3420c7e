// Paired differences between any two systems, under any filter. They are too many to compute ahead,
// so this follows bench/stats, and a browser test holds the two to the same numbers and verdicts.

const ALPHA = 0.05;
const total = (values) => values.reduce((sum, x) => sum + x, 0);

function remembered(owner, key, make) {
  owner.memory ??= new Map();
  if (!owner.memory.has(key)) owner.memory.set(key, make());
  return owner.memory.get(key);
}

function floats(base64) {
  const text = atob(base64), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Float32Array(bytes.buffer);
}

/** A score's terms: `values` and `matched` are systems x mixtures. A weight of 0 leaves one out. */
const termsOf = (protocol, score) => remembered(protocol, `terms ${score.tested}`, () => {
  const terms = protocol.table.scores[score.tested];
  return terms && Object.fromEntries(Object.entries(terms).map(([name, x]) => [name, floats(x)]));
});

/** The places of the mixtures that a filter admits. Clean speech counts only where it is chosen. */
const mixturesIn = (protocol, noise, snr, distortion) => remembered(protocol, JSON.stringify([noise, snr, distortion]), () => {
  const { noises, snrs, distortions } = protocol.table;
  return snrs.flatMap((own, i) => (snr ? own === snr : own !== CLEAN) && (!distortion || distortions[i] === distortion) &&
    (!noise || snr === CLEAN || noises[i] === noise) ? [i] : []);
});

/** Two-sided p of Student's t, by the finite sums for whole degrees of freedom. */
function studentP(t, df) {
  const angle = Math.atan(Math.abs(t) / Math.sqrt(df)), [sin, cos] = [Math.sin(angle), Math.cos(angle)];
  let sum = 0, term = df % 2 ? cos : 1;
  for (let k = df % 2 + 2; k <= df; k += 2) {
    sum += term;
    term *= cos * cos * (k - 1) / k;
  }
  return Math.max(1 - (df % 2 ? 2 / Math.PI * (angle + sin * sum) : sin * sum), 0);
}

const criticalT = (df) => remembered(DATA, df, () => {
  let [low, high] = [1.9, 13];
  for (let i = 0; i < 40; i++) {
    const middle = (low + high) / 2;
    if (studentP(middle, df) > ALPHA) low = middle; else high = middle;
  }
  return low;
});

/** For each system, sum(difference) / sum(weights), its variance, and the count of clusters. */
function jackknife(protocol, values, weights, mixtures, base, clusterOf) {
  const codes = new Map(), width = weights.length;
  const own = mixtures.map((m) => codes.get(clusterOf(m)) ?? codes.set(clusterOf(m), codes.size).size - 1);
  const n = codes.size, bottom = new Float64Array(n);
  mixtures.forEach((m, i) => { bottom[own[i]] += weights[m]; });
  const weight = total(bottom);
  return protocol.systems.map((_, system) => {
    const top = new Float64Array(n);
    for (let i = 0; i < mixtures.length; i++) {
      const a = values[system * width + mixtures[i]], b = values[base * width + mixtures[i]];
      top[own[i]] += a === b ? 0 : a - b;
    }
    const sum = total(top), without = top.map((x, c) => (sum - x) / (weight - bottom[c]));
    const mean = total(without) / n, variance = (n - 1) / n * total(without.map((x) => (x - mean) ** 2));
    return { value: sum / weight, variance, n };
  });
}

function estimates(protocol, values, weights, mixtures, base) {
  const { clusters, seeds } = protocol.table;
  const by = (clusterOf) => jackknife(protocol, values, weights, mixtures, base, clusterOf);
  const bySeed = seeds && by((m) => seeds[m]), byBoth = seeds && by((m) => `${clusters[m]} ${seeds[m]}`);
  return by((m) => clusters[m]).map(({ value, variance, n }, i) => {
    if (n < 2 || Number.isNaN(value)) return { value, p: NaN };
    if (seeds && bySeed[i].n > 1) {
      const doubt = criticalT(bySeed[i].n - 1) / criticalT(n - 1);
      variance += Math.max((bySeed[i].variance - byBoth[i].variance) * doubt ** 2, 0);
    }
    const error = Math.sqrt(variance), half = criticalT(n - 1) * error;
    // Where all clusters agree exactly, t is infinite: use the sign test.
    const p = error <= 1e-12 * Math.abs(value) ? (value ? 2 ** (1 - n) : 1) : studentP(value / error, n - 1);
    return { value, low: value - half, high: value + half, p };
  });
}

/** Holm's adjusted p-values. A NaN is no test. */
function holm(ps) {
  const order = [...ps.keys()].filter((i) => !Number.isNaN(ps[i])).sort((a, b) => ps[a] - ps[b]);
  const adjusted = ps.map(() => NaN);
  let most = 0;
  order.forEach((i, rank) => { adjusted[i] = most = Math.max(most, ps[i] * (order.length - rank)); });
  return adjusted;
}

function dependsOnLevel({ value }, matched, score) {
  if (!matched || Number.isNaN(matched.value)) return false;
  const remains = Math.sign(value) * matched.value;
  const isClear = matched.p < ALPHA && remains >= Math.max(score.min_effect, 1e-4);
  return !isClear && remains < Math.abs(value) / 2;
}

/** Each system minus the reference, with a verdict that is corrected over these comparisons. */
function against(protocol, score, reference, noise, snr, distortion = view.distortion) {
  return remembered(protocol, JSON.stringify([score.tested, reference, noise, snr, distortion]), () => {
    const terms = termsOf(protocol, score), base = protocol.systemAt.get(reference);
    if (!terms || base === undefined) return [];
    const mixtures = mixturesIn(protocol, noise, snr, distortion).filter((m) => terms.weights[m]);
    const found = estimates(protocol, terms.values, terms.weights, mixtures, base);
    const matched = terms.matched && estimates(protocol, terms.matched, terms.weights, mixtures, base);
    const adjusted = holm(found.map(({ p }, i) => i === base ? NaN : p));
    return found.map((each, i) => ({ ...each, verdict:
      i === base ? "" :
      Number.isNaN(each.value) ? "incomparable" :
      !(adjusted[i] < ALPHA) ? "inconclusive" :
      Math.abs(each.value) < score.min_effect ? "negligible" :
      dependsOnLevel(each, matched?.[i], score) ? "depends on level" :
      score.sign * each.value > 0 ? "better" : "worse" }));
  });
}
