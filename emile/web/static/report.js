import { study } from "./viewer.js";

for (const work of document.querySelectorAll(".study")) study(work);
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((folded) => (folded.open = true)));
