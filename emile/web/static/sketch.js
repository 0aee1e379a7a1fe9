// The drawing pad. Its strokes are kept in the address, so that a sketch can be shared like any other search.

import { attempt, fragment, withPicture } from "./server.js";

const PAUSE_MS = 700;
const canvas = document.querySelector("canvas");
const pen = canvas.getContext("2d");
const matches = document.querySelector("#matches");
const input = document.querySelector("[type=file]");
// A point is two bytes in hexadecimal, and a dash ends a stroke.
const strokes = location.hash.slice(1).split("-").map((stroke) => stroke.match(/[0-9a-f]{4}/g)).filter(Boolean);
let timer, searching, waiting;

function draw() {
  Object.assign(pen, { fillStyle: "#fff", strokeStyle: "#1f1c18", lineWidth: 4, lineCap: "round", lineJoin: "round" });
  pen.fillRect(0, 0, canvas.width, canvas.height);
  for (const stroke of strokes) {
    pen.beginPath();
    for (const point of stroke) pen.lineTo(...point.match(/../g).map((byte) => (parseInt(byte, 16) / 255) * canvas.width));
    pen.stroke();
  }
}

function extend(event) {
  const box = canvas.getBoundingClientRect();
  const shares = [(event.clientX - box.x) / box.width, (event.clientY - box.y) / box.height];
  const point = shares.map((share) => Math.round(255 * Math.max(0, Math.min(1, share))).toString(16).padStart(2, "0")).join("");
  if (strokes.at(-1).at(-1) !== point) strokes.at(-1).push(point);
  draw();
}

/** One search at a time. Of the drawings made meanwhile, only the last is looked for. */
async function search(file) {
  waiting = file;
  if (searching) return;
  searching = true;
  while ((file = waiting)) {
    waiting = null;
    await attempt("Searching. The first search indexes the pictures, which can take a while.", async () => {
      matches.replaceChildren(await fragment("/sketch", withPicture(file)));
      return matches.querySelector("li") ? "The closest first. A frame marks where the sketch fits." : "No picture is like it.";
    });
  }
  searching = false;
}

function changed() {
  draw();
  history.replaceState(null, "", `#${strokes.map((stroke) => stroke.join("")).join("-")}`);
  clearTimeout(timer);
  if (strokes.length) timer = setTimeout(() => canvas.toBlob((blob) => search(new File([blob], "sketch.png"))), PAUSE_MS);
  else matches.replaceChildren();
}

canvas.addEventListener("pointerdown", (event) => {
  clearTimeout(timer);
  canvas.setPointerCapture(event.pointerId);
  strokes.push([]);
  extend(event);
});
canvas.addEventListener("pointermove", (event) => canvas.hasPointerCapture(event.pointerId) && extend(event));
canvas.addEventListener("lostpointercapture", changed);
document.querySelector("[data-undo]").addEventListener("click", () => changed(strokes.pop()));
document.querySelector("[data-clear]").addEventListener("click", () => changed(strokes.splice(0)));
input.addEventListener("change", () => input.files[0] && search(input.files[0]));
changed();
