// Colours the query as it is typed, and offers a field for each of its parameters.

const form = document.querySelector("#query");
const { query, language } = form.elements;
const copy = form.querySelector("pre");
const fields = form.querySelector("[data-parameters]");
const isCypher = language.value === "cypher";
const KEYWORDS = `all and as asc ask bind by case construct contains desc describe distinct else end exists filter from
  graph group having in is limit match minus not null offset optional or order prefix return select skip then union
  unwind values when where with`.split(/\s+/);
const TOKENS = new RegExp(
  [
    `(?<comment>${isCypher ? "//" : "#"}.*)`,
    String.raw`(?<text>"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'${isCypher ? "" : String.raw`|<[^\s<>]*>`})`,
    String.raw`(?<variable>[?$]\w+)`,
    String.raw`(?<keyword>(?<![:.])\b(?:${KEYWORDS.join("|")})\b(?!:))`,
    String.raw`\w+|[^]`,
  ].join("|"),
  "gi",
);

function field(name) {
  const label = Object.assign(document.createElement("label"), { textContent: `${name} ` });
  label.append(Object.assign(document.createElement("input"), { name }));
  return label;
}

function redraw() {
  const parameters = new Set();
  copy.replaceChildren();
  for (const { 0: text, groups } of `${query.value}\n`.matchAll(TOKENS)) {
    const className = Object.keys(groups).find((name) => groups[name]);
    copy.append(className ? Object.assign(document.createElement("span"), { className, textContent: text }) : text);
    if (className === "variable" && text[0] === "$") parameters.add(text);
  }
  copy.normalize();
  if (isCypher) fields.replaceChildren(...[...parameters].map((name) => form.elements[name]?.parentNode ?? field(name)));
}

query.addEventListener("input", redraw);
form.addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit());
form.addEventListener("submit", () => (form.querySelector(".hint").textContent = "Running. The first query builds an index, which can take a while."));
query.parentNode.classList.add("coloured");
redraw();
