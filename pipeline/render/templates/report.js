// The list of questions. What is shown follows from the address alone, so that reloading, Back and links all work.
const ROWS_PER_PAGE = 100;
const FILTERS = ["search", "show", "group", "order"];
const controls = byId("controls").elements;
const list = byId("list");
const rows = JSON.parse(byId("rows").textContent).map((row, position) => (
  { ...row, position, words: folded(`${row.id} ${row.stem} ${row.more}`) }
));
const orders = {
  "": (a, b) => a.urgency[0] - b.urgency[0] || a.urgency[1] - b.urgency[1],
  file: () => 0,
  doubt: (a, b) => b.doubt - a.doubt,
  unsure: (a, b) => a.confidence - b.confidence,
  sure: (a, b) => b.confidence - a.confidence,
};
const unpackedBlocks = [];
let chosen = [];

const state = () => new URLSearchParams(location.hash.slice(1));

function unpack(script) {
  const bytes = Uint8Array.from(atob(script.textContent), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// Markup that the templates made and escaped.
async function detailsOf(row) {
  const size = Number(byId("rows").dataset.perBlock);
  const block = Math.floor(row.position / size);
  unpackedBlocks[block] ??= unpack(document.querySelectorAll("script.block")[block]);
  return (await unpackedBlocks[block])[row.position % size];
}

function summaryOf(row) {
  const marks = row.findings.map((name) => element("span", `tag ${name.replace(" ", "-")}`, name));
  const answer = row.answers.length ? `answer ${row.answers.join(", ")}` : "no answer";
  const key = row.key.length ? `key ${row.key.join(", ")}` : "";
  if (!row.reason) marks.push(element("span", "", row.tags.includes("right") ? `${key} ✓` : [key, answer].filter(Boolean).join(", ")));
  const summary = element("summary", "", element("span", "about", element("span", "id", row.id), ...marks));
  summary.append(element("span", "stem", row.stem));
  if (row.reason) summary.append(element("span", "reason", row.reason));
  if (row.quote) summary.append(element("span", "quote", `“${row.quote[0]}” `, element("cite", "", row.quote[1])));
  return summary;
}

function entryOf(row, open) {
  const entry = Object.assign(element("details", "", summaryOf(row)), { open, row });
  entry.addEventListener("toggle", async () => {
    entry.insertAdjacentHTML("beforeend", await detailsOf(row));
    const link = element("a", "permalink", "Link to this question");
    entry.querySelector(".folds").append(Object.assign(link, { href: `#${new URLSearchParams({ open: row.id })}` }));
    entry.dispatchEvent(new Event("filled", { bubbles: true }));
  }, { once: true });
  entry.addEventListener("toggle", rememberOpen);
  return entry;
}

function rememberOpen() {
  const next = state();
  next.delete("open");
  for (const entry of list.querySelectorAll(":scope > [open]")) next.append("open", entry.row.id);
  history.replaceState(null, "", `#${next}`);
}

function showRows(count) {
  const open = new Set(state().getAll("open"));
  const added = chosen.slice(list.children.length, count).map((row) => entryOf(row, open.has(row.id)));
  list.append(...added);
  list.dispatchEvent(new Event("listed"));
  byId("more").hidden = list.children.length === chosen.length;
  return added[0];
}

function render() {
  const now = state();
  for (const control of controls) {
    const value = now.get(control.name) ?? "";
    if (control.value !== value) control.value = value;
    if (control.selectedIndex === -1) control.value = "";
  }
  const view = byId("views") && now.get("view") === "statistics" ? "statistics" : "";
  byId("findings").hidden = Boolean(view);
  byId("statistics").hidden = !view;
  for (const tab of document.querySelectorAll("[data-view]")) tab.ariaPressed = tab.dataset.view === view;

  const show = controls.show.value;
  for (const tile of document.querySelectorAll(".tile")) tile.ariaPressed = tile.dataset.show === show;
  const positions = controls.group?.selectedOptions[0].dataset.positions?.split(" ");
  const matches = searchFor(controls.search.value);
  const isShown = (row) => (show === "finding" ? row.findings.length : [...row.findings, ...row.tags, ""].includes(show));
  chosen = (positions?.map((position) => rows[position]) ?? rows).filter((row) => isShown(row) && matches(row.words));
  chosen.sort(orders[controls.order.value]);
  byId("count").textContent = `${chosen.length} of ${rows.length} questions`;

  const open = now.getAll("open");
  list.replaceChildren();
  showRows(Math.max(ROWS_PER_PAGE, chosen.findLastIndex((row) => open.includes(row.id)) + 1));
}

function go(changes) {
  const [before, next] = [state(), state()];
  for (const [name, value] of Object.entries(changes)) value ? next.set(name, value) : next.delete(name);
  if (FILTERS.some((name) => name in changes)) next.delete("open");
  // Back undoes a whole search, not its last letter.
  const isTyping = before.has("search") && Object.keys(changes).join() === "search";
  history[isTyping ? "replaceState" : "pushState"](null, "", `#${next}`);
  render();
}

function arrive() {
  render();
  const first = list.querySelector(":scope > [open]");
  first?.addEventListener("filled", () => first.scrollIntoView({ block: "nearest" }));
}

byId("controls").addEventListener("input", ({ target }) => go({ [target.name]: target.value }));
byId("controls").addEventListener("submit", (event) => event.preventDefault());
byId("more").addEventListener("click", () => showRows(list.children.length + ROWS_PER_PAGE).firstChild.focus());
byId("export").addEventListener("click", async () => {
  const [header, lines] = await unpack(byId("table"));
  save(new Blob(["\ufeff", header, ...chosen.map((row) => lines[row.position])], { type: "text/csv" }), "findings.csv");
});
for (const tab of document.querySelectorAll("[data-view]")) tab.addEventListener("click", () => go({ view: tab.dataset.view }));
for (const button of document.querySelectorAll("[data-show]")) {
  button.addEventListener("click", () => {
    go({ view: "", search: "", group: "", show: button.ariaPressed === "true" ? "" : button.dataset.show });
    if (!button.matches(".tile")) controls.show.focus();
  });
}
addEventListener("popstate", arrive);
addEventListener("DOMContentLoaded", arrive);

