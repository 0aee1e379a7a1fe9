// The map of works and shared symbols. Its address lists the nodes that it has grown from.

import { LENGTH, arrange } from "./layout.js";
import { ask, attempt } from "./server.js";
import { zoomable } from "./zoom.js";

const MOST_BRANCHES = 4;
const SMALLEST_ZOOM = 0.75; // at which a title can still be read
const SVG = "http://www.w3.org/2000/svg";
const atlas = document.querySelector(".atlas");
if (atlas) explore(...[".field", ".plane", ".chosen-node"].map((name) => atlas.querySelector(name)));

function explore(field, plane, panel) {
  const branches = new Map(); // by key, such as "symbol=lily"
  const nodes = new Map();
  const lines = new Map();
  const keyOf = (kind, id) => String(new URLSearchParams({ [kind]: id }));
  let grown = [];

  const zoom = zoomable(field, plane, atlas.querySelector(".controls"), {
    bound: (view) => ({ ...view, zoom: Math.max(0.2, Math.min(2.5, view.zoom)) }),
    fit: () => viewOf([...nodes.values()]),
  });

  function viewOf(some) {
    const [[x, width], [y, height]] = [["x", "width"], ["y", "height"]].map(([axis, size]) => {
      const edges = some.flatMap((node) => [node[axis] - node[size] / 2, node[axis] + node[size] / 2]);
      return [(Math.min(...edges) + Math.max(...edges)) / 2, Math.max(...edges) - Math.min(...edges) + 60];
    });
    const scale = Math.min(field.clientWidth / width, field.clientHeight / height, 1.35);
    return { zoom: scale, x: -x * scale, y: -y * scale };
  }

  function addNode(key, kind, item, parent, heading) {
    const element = Object.assign(document.createElement("button"), { className: `node ${kind}`, type: "button" });
    if (item.image) {
      const picture = Object.assign(new Image(), { src: item.image, alt: "", draggable: false });
      picture.style.aspectRatio = item.ratio;
      element.append(picture);
    }
    element.append(Object.assign(document.createElement("span"), { textContent: item.title ?? item.label }));
    element.addEventListener("click", () => grow(key));
    for (const start of ["pointerenter", "focus"]) element.addEventListener(start, () => point(key));
    for (const end of ["pointerleave", "blur"]) element.addEventListener(end, () => point(null));
    element.addEventListener("focus", () => element.matches(":focus-visible") && reveal(element));
    plane.append(element);
    const [x, y, reach] = parent ? [parent.x, parent.y, LENGTH] : [0, 0, nodes.size && 4 * LENGTH];
    element.style.translate = `${x}px ${y}px`;
    nodes.set(key, {
      item, element, width: element.offsetWidth, height: element.offsetHeight,
      x: x + reach * Math.cos(heading), y: y + reach * Math.sin(heading),
    });
  }

  function reveal(element) {
    const [box, frame] = [element, field].map((one) => one.getBoundingClientRect());
    const by = (start, end) => Math.max(0, frame[start] + 20 - box[start]) + Math.min(0, frame[end] - 20 - box[end]);
    zoom.panBy(by("left", "right"), by("top", "bottom"));
  }

  /** The joins of the branches are always drawn. Others, to any symbol on the map, show when a node is pointed at. */
  function draw() {
    const [items, joins, shown] = [new Map(), new Map(), []];
    for (const [root, branch] of grown.map((key) => [key, branches.get(key)])) {
      // A work that is on the map already keeps its one line, or the map would soon be a tangle.
      const fresh = branch.joins.filter(([work]) => !items.has(keyOf("artwork", work)) || keyOf("artwork", work) === root);
      for (const work of branch.works) items.set(keyOf("artwork", work.id), ["artwork", work]);
      for (const symbol of branch.symbols) items.set(keyOf("symbol", symbol.id), ["symbol", symbol]);
      const ends = ([work, symbol]) => [keyOf("artwork", work), keyOf("symbol", symbol)];
      for (const pair of fresh.map(ends)) joins.set(String(pair), pair);
      shown.push(...Object.entries(branch.shown).flatMap(([work, symbols]) => symbols.map((symbol) => ends([work, symbol]))));
    }
    const every = new Map(shown.filter(([, symbol]) => items.has(symbol)).map((pair) => [String(pair), pair]));
    for (const [key, pair] of joins) every.set(key, pair);
    for (const [held, wanted] of [[nodes, items], [lines, every]]) {
      for (const [key, { element }] of held) if (!wanted.has(key) && held.delete(key)) element.remove();
    }
    for (const root of grown) {
      if (!nodes.has(root)) addNode(root, ...items.get(root), null, nodes.size);
      // New nodes fan out from the one that led to them, away from the middle, so that lines seldom cross.
      for (const [key, parent] of nodes) {
        const children = [...joins.values()].filter((pair) => pair.includes(key)).flat().filter((end) => !nodes.has(end));
        const step = parent.x || parent.y ? Math.min(0.9, 3.6 / children.length) : (2 * Math.PI) / children.length;
        const first = Math.atan2(parent.y, parent.x) - (step * (children.length - 1)) / 2;
        children.forEach((child, place) => addNode(child, ...items.get(child), parent, first + step * place));
      }
    }
    const edges = [...joins.values()].map((pair) => pair.map((key) => nodes.get(key)));
    arrange([...nodes.values()], edges, field.clientWidth / field.clientHeight);
    for (const [key, node] of nodes) {
      node.placed = true;
      node.element.style.translate = `${node.x}px ${node.y}px`;
      node.element.classList.toggle("grown", grown.includes(key));
      node.element.ariaCurrent = key === grown.at(-1) ? "true" : null;
    }
    for (const [key, ends] of every) {
      if (!lines.has(key)) lines.set(key, { ends, element: plane.firstChild.appendChild(document.createElementNS(SVG, "path")) });
      const [a, b] = ends.map((end) => nodes.get(end));
      lines.get(key).element.setAttribute("d", `M${a.x} ${a.y}L${b.x} ${b.y}`);
      lines.get(key).element.classList.toggle("aside", !joins.has(key));
    }
  }

  function point(key) {
    const near = new Set([key]);
    for (const { ends, element } of lines.values()) {
      if (element.classList.toggle("near", ends.includes(key))) ends.forEach((end) => near.add(end));
    }
    for (const [other, { element }] of nodes) element.classList.toggle("near", near.has(other));
    plane.classList.toggle("pointed", Boolean(key));
    describe(key ?? grown.at(-1));
  }

  function describe(key) {
    const { item } = nodes.get(key) ?? {};
    if (!item) return;
    Object.assign(panel, { hidden: false, href: item.url });
    Object.assign(panel.querySelector("img"), { hidden: !item.image, src: item.image ?? "data:," });
    panel.querySelector(".name").textContent = item.title ?? item.label;
    panel.querySelector(".by").textContent = [item.artist, item.date].filter(Boolean).join(", ");
    panel.querySelector(".onward").textContent = item.title ? "Read this work" : "About this symbol";
  }

  function show(keys) {
    return attempt("Looking for links…", async () => {
      for (const key of keys) if (!branches.has(key)) branches.set(key, await (await ask(`/api/graph?${key}`)).json());
      grown = keys;
      draw();
      point(null);
      const [whole, latest] = [viewOf([...nodes.values()]), nodes.get(keys.at(-1))];
      const around = { zoom: SMALLEST_ZOOM, x: -latest.x * SMALLEST_ZOOM, y: -latest.y * SMALLEST_ZOOM };
      plane.classList.add("gliding");
      zoom.show(whole.zoom < SMALLEST_ZOOM && keys.length > 1 ? around : whole);
      setTimeout(() => plane.classList.remove("gliding"), 600);
      const works = plane.querySelectorAll(".artwork").length;
      return branches.get(keys.at(-1)).joins.length ? `Works: ${works}. Symbols: ${nodes.size - works}.` : "It shares no symbol with another work.";
    });
  }

  const addressed = () => [...new URLSearchParams(location.search)].filter(([kind]) => ["artwork", "symbol"].includes(kind)).map((pair) => keyOf(...pair));
  const asked = () => (addressed().length ? addressed().slice(-MOST_BRANCHES) : [keyOf("artwork", atlas.dataset.start)]);

  function grow(key) {
    const keys = [...asked().filter((other) => other !== key), key].slice(-MOST_BRANCHES);
    history.pushState(null, "", `?${keys.join("&")}`);
    show(keys);
  }

  addEventListener("popstate", () => show(asked()));
  show(asked());
}
