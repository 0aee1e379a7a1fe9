import { fragment } from "./server.js";
import { study } from "./viewer.js";

study(document.querySelector(".study"), true);

const related = document.querySelector("[data-load]");
fragment(related.dataset.load).then(
  (page) => related.replaceChildren(page.querySelector("[data-content]")),
  (error) => related.append(error.message),
);
