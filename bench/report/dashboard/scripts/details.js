// The answers, confusions, failures and notes.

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
  const where = ([utterance, ...condition]) =>
    html("div", {}, [utterance, conditionText(...condition)].filter(Boolean).join(", "));
  return [caption("All conditions, whatever the filters. scores.csv has every row. ",
    unlisted_rows > 0 && `${unlisted_rows} rows with rarer reasons are not listed.`),
  scrolling("Failures", list([
    { title: "System", text: true, cell: (each) => named(each.system) },
    { title: "Rows", cell: (each) => each.rows },
    { title: "Reason", text: true, kind: () => "text long", cell: (each) => each.reason },
    { title: "Such as", text: true, kind: () => "text long", cell: (each) => each.where.map(where) },
  ], listed))];
}

const answers = (paragraphs) => paragraphs.length > 0 &&
  [paragraphs.map((text) => html("p", { class: "answer" }, text)), caption("Over all conditions, whatever the filters.")];
const answer = () => answers(view.run.answer);
const settings = () => answers(view.run.settings);

function notes() {
  const links = view.run.files.map(([name, href]) => [html("a", { href }, name), " "]);
  return html("ul", {}, view.run.notes.map((note) => html("li", {}, note)),
    view.run.command ? html("li", {}, "Made by ", html("code", {}, view.run.command)) : null,
    links.length > 0 && html("li", { class: "files" }, "Files: ", links));
}
