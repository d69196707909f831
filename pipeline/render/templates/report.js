"use strict";
const PAGE = 100;
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("rows").textContent);
const rows = data.rows.map((row, position) => ({
  ...row, position, words: `${row.id} ${row.stem} ${row.more}`.toLowerCase(),
}));
const orders = {
  file: (a, b) => a.position - b.position,
  doubt: (a, b) => b.doubt - a.doubt,
  unsure: (a, b) => a.confidence - b.confidence,
  sure: (a, b) => b.confidence - a.confidence,
};
let chosen = [];
let details = null;

function element(tag, className, text) {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function item(row) {
  const outcome = row.key === null ? "" : row.answer === row.key ? "good" : "bad";
  const mark = { good: " ✓", bad: ` ✗ key ${row.key}`, "": "" }[outcome];
  const verdict = (row.answer ?? "no answer") + mark;
  const summary = element("summary", "", "");
  summary.append(
    element("span", "id", row.id),
    element("span", "text", row.stem),
    element("span", `tag ${outcome}`, verdict),
    element("span", "tag", `${Math.round(100 * row.confidence)}%`),
  );
  const entry = element("details", "", "");
  entry.append(summary);
  entry.addEventListener("toggle", () => {
    // This is markup that the templates made and escaped. It is large, so it is parsed on first use.
    details ??= JSON.parse(byId("details").textContent);
    entry.insertAdjacentHTML("beforeend", details[row.position]);
  }, { once: true });
  return entry;
}

function showMore() {
  const list = byId("list");
  const added = chosen.slice(list.children.length, list.children.length + PAGE).map(item);
  list.append(...added);
  byId("more").hidden = list.children.length === chosen.length;
  return added[0];
}

function update() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const tag = byId("filter").value;
  chosen = rows.filter((row) => (!tag || row.tags.includes(tag)) && words.every((word) => row.words.includes(word)));
  chosen.sort(orders[byId("order").value]);
  byId("count").textContent = `${chosen.length} of ${rows.length} questions`;
  byId("list").replaceChildren();
  showMore();
}

byId("controls").addEventListener("input", update);
byId("more").addEventListener("click", () => showMore().firstChild.focus());
byId("export").addEventListener("click", () => {
  const file = new Blob(["\ufeff", data.header, ...chosen.map((row) => row.csv)], { type: "text/csv" });
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: "questions.csv" }).click();
});
for (const button of document.querySelectorAll("[data-tag]")) {
  button.addEventListener("click", () => {
    byId("search").value = "";
    byId("filter").value = button.dataset.tag;
    byId("order").value = button.dataset.tag === "disputed key" ? "doubt" : "file";
    update();
    byId("filter").focus();
    byId("questions").scrollIntoView();
  });
}
update();
