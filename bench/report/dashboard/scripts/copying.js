// The leaderboard as text for a paper or a spreadsheet. Whatever a user named stays text in each.

const oneLine = (text) => text.replace(/\p{Cc}/gu, " ");
const latexText = (text) => [...oneLine(text)].map((c) => DATA.latex[c] ?? c).join("").replace(/-(?=-)/g, "-{}");
const markdownText = (text) => oneLine(text).replace(/[\\`*_[\]<>|&~$#@]|:(?=\/)|(?<=www)\./g, "\\$&");

function csvText(text) {
  const plain = text.replaceAll("−", "-"), isNumber = /^[-+]?[\d.]+$/.test(plain);
  const guarded = isNumber ? plain : /^\s*[=+\-@]|^['\t\r]/.test(text) ? `'${text}` : text;
  return /[",\r\n]/.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
}

/** For each column and system: the value and, for a score, its interval and its verdict. */
function partsOf(column, system) {
  if (column.parts) return column.parts(system);
  return [String(column.id === "system" ? system.name : column.cell(system) ?? "")];
}

function asRows(columns, systems) {
  const joined = ([value, range, verdict]) => [value, range && `[${range}]`, verdict].filter(Boolean).join(" ");
  return [columns.map((column) => column.label ?? column.title),
    ...systems.map((system) => columns.map((column) => joined(partsOf(column, system))))];
}

const FORMATS = {
  LaTeX(columns, systems, title) {
    const [head, ...body] = asRows(columns, systems).map((row) => `${row.map(latexText).join(" & ")} \\\\`);
    return ["% Needs \\usepackage{booktabs,graphicx}", "\\begin{table*}[t]", `\\caption{${latexText(title)}}`,
      "\\centering\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%",
      `\\begin{tabular}{${columns.map((column) => column.text ? "l" : "r").join("")}}`,
      "\\toprule", head, "\\midrule", ...body, "\\bottomrule", "\\end{tabular}}", "\\end{table*}", ""].join("\n");
  },
  Markdown(columns, systems, title) {
    const [head, ...body] = asRows(columns, systems).map((row) => row.map(markdownText));
    const rows = [head, columns.map((column) => column.text ? ":--" : "--:"), ...body];
    return [...rows.map((row) => `| ${row.join(" | ")} |`), "", markdownText(title), ""].join("\n");
  },
  CSV(columns, systems) {
    const head = columns.flatMap(({ label, title, parts }) =>
      parts ? [label, `${label} low`, `${label} high`, `${label} against ${view.reference}`] : [title]);
    const split = ([value, range, verdict]) => range === undefined ? [value] :
      [value.replace("†", ""), ...(range || " to ").split(" to "), verdict];
    const body = systems.map((system) => columns.flatMap((column) => split(partsOf(column, system))));
    return [head, ...body].map((row) => `${row.map(csvText).join(",")}\n`).join("");
  },
};

/** The text is also shown, selected, since a browser may deny a file its clipboard. */
function copyButtons(columns, systems, title) {
  const box = html("textarea", { readonly: "", hidden: "", rows: 6, "aria-label": "The table as text" });
  const status = html("span", { role: "status" });
  const buttons = Object.entries(FORMATS).map(([name, format]) => html("button", { onclick: async () => {
    Object.assign(box, { value: format(columns, systems, title), hidden: false }).select();
    const isCopied = await navigator.clipboard?.writeText(box.value).then(() => true, () => false);
    status.textContent = isCopied ? `Copied as ${name}.` : "Copy the selected text.";
  } }, name));
  return [html("p", { class: "buttons" }, "Copy as", buttons, status), box];
}
