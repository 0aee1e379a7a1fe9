import { ask, attempt, fragment, withPicture } from "./server.js";
import { study } from "./viewer.js";

const intake = document.querySelector(".intake");
const input = intake.querySelector("input");
const preview = intake.querySelector("img");
const analysis = document.querySelector("#analysis");
let busy = false;

async function read(file) {
  if (!file || busy) return;
  busy = true;
  intake.classList.remove("done");
  analysis.replaceChildren();
  preview.src = URL.createObjectURL(file);
  await attempt("Reading it. The first picture takes longest, while the models load.", async () => {
    const most = input.dataset.mostMb;
    if (file.size > most * 2 ** 20) throw new Error(`${file.name} is over ${most} MB. Use \`emile ingest\` for it.`);
    analysis.append(await fragment("/read", withPicture(file)));
    intake.classList.add("done");
    study(analysis);
    analysis.querySelector("form")?.addEventListener("submit", (event) => add(file, event));
    analysis.focus({ preventScroll: true });
    analysis.scrollIntoView();
  });
  URL.revokeObjectURL(preview.src);
  [busy, preview.hidden, input.value] = [false, true, ""];
}

async function add(file, event) {
  event.preventDefault();
  Object.assign(event.submitter, { disabled: true, textContent: "Adding…" });
  await attempt("Adding it to the collection.", async () => {
    location.assign((await (await ask("/api/artworks", withPicture(file, event.target))).json()).url);
  });
  Object.assign(event.submitter, { disabled: false, textContent: "Add" });
}

preview.addEventListener("load", () => (preview.hidden = !busy));
input.addEventListener("change", () => read(input.files[0]));
addEventListener("paste", ({ clipboardData }) => read(clipboardData.files[0]));
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    event.preventDefault();
    intake.classList.toggle("dragging", type === "dragover");
    if (type === "drop") read(event.dataTransfer.files[0]);
  });
}
