// The keys that the user has chosen, by the question's position. The server has each before it is shown as chosen.
const decisions = JSON.parse(byId("download").dataset.decisions);
const listed = (labels) => labels.join(", ");
const isChanged = (row) => row.position in decisions && [...decisions[row.position]].sort().join() !== [...row.key].sort().join();
let saving = Promise.resolve();

function showDecision(entry) {
  const { row } = entry;
  const key = decisions[row.position];
  entry.querySelector(".decided")?.remove();
  if (key) {
    const text = isChanged(row) ? `✓ key changed to ${listed(key)}` : "✓ key kept";
    entry.querySelector(".about").append(element("span", "tag decided", text));
  }
  for (const box of entry.querySelectorAll(".decide input")) box.checked = (key ?? row.key).includes(box.value);
}

function showChangedCount() {
  const count = rows.filter(isChanged).length;
  byId("changed").textContent = `${count || "No"} key${count === 1 ? "" : "s"} changed`;
}

// With no labels, the decision is taken back. Quick choices are saved one after another, so that the last one stands.
function decide(entry, labels) {
  saving = saving.then(() => attempt(entry.querySelector(".message"), "", async () => {
    try {
      await call("PUT", `${location.pathname}/keys/${entry.row.position}`, new URLSearchParams(labels.map((label) => ["key", label])));
      if (labels.length) decisions[entry.row.position] = labels;
      else delete decisions[entry.row.position];
    } finally {
      showDecision(entry);
      showChangedCount();
    }
  }));
}

function decisionControls(entry) {
  const { row } = entry;
  const button = (className, text, labels) => {
    const made = element("button", className, text);
    made.addEventListener("click", () => decide(entry, labels));
    return made;
  };
  const type = row.multiple ? "checkbox" : "radio";
  const boxes = [...entry.querySelectorAll("[data-label]")].map(({ dataset }) => (
    Object.assign(document.createElement("input"), { type, name: `key-${row.position}`, value: dataset.label })
  ));
  const choices = element("span", "choices", "Key:", ...boxes.map((box) => element("label", "choice", box, box.value)));
  Object.assign(choices, { role: "group", ariaLabel: "Key" });
  choices.addEventListener("change", () => decide(entry, boxes.filter((box) => box.checked).map((box) => box.value)));

  const actions = element("div", "actions decide");
  if (row.suggested.length) actions.append(button("primary", `Change the key to ${listed(row.suggested)}`, row.suggested));
  if (row.findings.length && row.key.length) actions.append(button("", `Keep ${listed(row.key)}`, row.key));
  actions.append(choices, button("link undo", "Undo", []), Object.assign(element("p", "message"), { role: "alert" }));
  return actions;
}

list.addEventListener("listed", () => [...list.children].forEach(showDecision));
list.addEventListener("filled", ({ target: entry }) => {
  entry.querySelector(".folds").before(decisionControls(entry));
  showDecision(entry);
});

byId("download").addEventListener("submit", (event) => {
  event.preventDefault();
  const [format] = byId("download").querySelector("select").selectedOptions;
  attempt(byId("notice"), "Writing…", async () => {
    await saving;
    const response = await call("GET", `${location.pathname}/${format.value}`);
    save(await response.blob(), `${byId("download").dataset.title.replace(/\.\w+$/, "")}-${format.dataset.ending}`);
    const leftOut = Number(response.headers.get("X-Left-Out"));
    return leftOut ? `${leftOut} question(s) of other types cannot be written in this format. The bank's own format keeps them.` : "";
  });
});
showChangedCount();
