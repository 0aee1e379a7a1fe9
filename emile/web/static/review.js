import { study } from "./viewer.js";

const shown = document.querySelector(".study");
if (shown) study(shown, true);

// Until the next claim is on the screen, another key would decide on one that nobody has seen, or on this one again.
let leaving = false;
addEventListener("pageshow", () => (leaving = false));
addEventListener("keydown", (event) => {
  if (event.key === "Escape") event.target.closest("input")?.blur();
  if (leaving || event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, select")) return;
  const control = document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key.toLowerCase())}"]`);
  leaving = Boolean(control);
  control?.click();
});
