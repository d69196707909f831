// Calls the server. A refusal becomes an error whose message is the server's own sentence.
async function call(method, address, body) {
  const response = await fetch(address, { method, body }).catch(() => {
    throw new Error("The server does not answer. Start it again; your work is kept.");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(typeof detail === "string" ? detail : "Something went wrong in the server; its terminal has the details.");
}

// Runs what a control asks for, once at a time, and shows in `message` that it is busy or what went wrong.
async function attempt(message, busy, action) {
  if (message.matches(".busy")) return;
  Object.assign(message, { textContent: busy, className: "message busy" });
  try {
    Object.assign(message, { textContent: await action() ?? "", className: "message" });
  } catch (error) {
    // A file's name keeps its own case.
    const sentence = error.message.replace(/^(the|there|no|an?|those|too|option) /, (word) => word[0].toUpperCase() + word.slice(1));
    Object.assign(message, { textContent: sentence, className: "message failed" });
  }
}

for (const button of document.querySelectorAll("[data-delete]")) {
  button.addEventListener("click", () => {
    if (!confirm(`Delete “${button.dataset.title}”, with its documents, its findings and the keys that you chose?`)) return;
    attempt(byId("notice"), "Deleting…", async () => {
      await call("DELETE", button.dataset.delete);
      location.replace("/");
    });
  });
}

