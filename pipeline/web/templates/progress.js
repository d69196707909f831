const POLL_MILLISECONDS = 1000;
const stage = byId("progress").dataset.stage;
// The first advance that was seen, from which the pace is measured.
let start = null;
let last = null;

function showCount({ answered, of }) {
  if (answered === last) return;
  if (last !== null) start ??= { answered, time: Date.now() };
  last = answered;
  const minutes = start && (of - answered) * (Date.now() - start.time) / (answered - start.answered) / 60_000;
  const left = start && Number.isFinite(minutes) ? `, about ${Math.ceil(minutes)} min left` : "";
  Object.assign(document.querySelector("progress"), { max: of, value: answered });
  byId("done").textContent = `${answered} of ${of} questions${left}`;
}

async function poll() {
  try {
    const progress = await (await call("GET", `${location.pathname}/progress`)).json();
    if (progress.stage !== stage) return location.reload();
    if (stage === "checking questions") showCount(progress);
    byId("notice").textContent = "";
  } catch (error) {
    byId("notice").textContent = error.message;
  }
  setTimeout(poll, POLL_MILLISECONDS);
}

for (const button of document.querySelectorAll("[data-retry]")) {
  button.addEventListener("click", () => attempt(byId("notice"), "", async () => {
    await call("POST", `${location.pathname}/retry?without_culprit=${button.dataset.retry}`);
    location.reload();
  }));
}
if (document.querySelector("progress")) poll();
