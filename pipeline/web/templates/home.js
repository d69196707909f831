// A file input forgets its files at each new choice. This one adds to them, and lists them so that one can be removed.
function keepFiles(input) {
  let kept = [];
  const hold = (files) => {
    const transfer = new DataTransfer();
    for (const file of (kept = files)) transfer.items.add(file);
    input.files = transfer.files;
    input.parentElement.nextElementSibling.replaceChildren(...files.map((file) => {
      const remove = Object.assign(element("button", "link", "Remove"), { type: "button", ariaLabel: `Remove ${file.name}` });
      remove.addEventListener("click", () => {
        hold(kept.filter((other) => other !== file));
        input.focus();
      });
      return element("li", "", element("span", "", file.name), remove);
    }));
  };
  const isNew = (file) => !kept.some((other) => ["name", "size", "lastModified"].every((name) => other[name] === file[name]));
  input.addEventListener("change", () => hold(input.multiple ? [...kept, ...[...input.files].filter(isNew)] : [...input.files]));
  addEventListener("pageshow", () => hold([...input.files]));
}

function onSubmit(form, busy, action) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(form.querySelector(".message"), busy, () => action(new FormData(form)));
  });
}

document.querySelectorAll("[type=file]").forEach(keepFiles);

onSubmit(byId("upload"), "Reading your files…", async (fields) => {
  const mostBytes = Number(byId("upload").dataset.mostBytes);
  if ([...fields.values()].reduce((sum, value) => sum + (value.size ?? 0), 0) > mostBytes) {
    throw new Error(`The files are larger than ${mostBytes / 1e6} MB together; leave some out.`);
  }
  location.assign((await (await call("POST", "/reviews", fields)).json()).address);
});

onSubmit(byId("ask"), "Reading…", async (fields) => {
  byId("answer").replaceChildren();
  // Markup that the report's templates made and escaped.
  byId("answer").innerHTML = await (await call("POST", "/ask", fields)).text();
});
