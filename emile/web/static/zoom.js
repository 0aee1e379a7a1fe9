// Panning and zooming by pointer, wheel, pinch, keys and buttons, for the picture and for the graph.

const STEP = 1.6;
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/**
 * Keeps --x, --y (from the middle of `frame`) and --zoom on `content`.
 * `bound` puts a view within its limits, `fit` gives the view of the whole, and `free` says whether the wheel and
 * the arrows are for the view, or else for the page.
 */
export function zoomable(frame, content, buttons, { bound, fit, free = () => true, moved = () => {} }) {
  let view = { x: 0, y: 0, zoom: 1 };
  const pointers = new Map();
  let travelled = 0;

  function show(wanted) {
    view = bound(wanted);
    content.style.setProperty("--x", `${view.x}px`);
    content.style.setProperty("--y", `${view.y}px`);
    content.style.setProperty("--zoom", view.zoom);
    moved(view);
  }

  function zoomBy(factor, at) {
    const box = frame.getBoundingClientRect();
    const x = at ? at.clientX - box.x - box.width / 2 : 0;
    const y = at ? at.clientY - box.y - box.height / 2 : 0;
    const zoom = bound({ ...view, zoom: view.zoom * factor }).zoom;
    show({ zoom, x: x + ((view.x - x) * zoom) / view.zoom, y: y + ((view.y - y) * zoom) / view.zoom });
  }

  const panBy = (x, y) => show({ ...view, x: view.x + x, y: view.y + y });
  const actions = { in: () => zoomBy(STEP), out: () => zoomBy(1 / STEP), fit: () => show(fit()) };

  buttons.addEventListener("click", ({ target }) => frame.hidden || actions[target.dataset.zoom]?.());
  frame.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const action = actions[{ "+": "in", "=": "in", "-": "out", 0: "fit" }[event.key]];
    if (action) action();
    else if (event.key in ARROWS && free()) panBy(...ARROWS[event.key].map((way) => way * 60));
    else return;
    event.preventDefault();
  });
  frame.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !free()) return;
    event.preventDefault();
    zoomBy(Math.exp(-Math.max(-40, Math.min(40, event.deltaY)) / 160), event);
  }, { passive: false });
  frame.addEventListener("dblclick", (event) => event.target.closest("button") || zoomBy(STEP ** 2, event));

  frame.addEventListener("pointerdown", (event) => {
    travelled = 0;
    if (event.button === 0) pointers.set(event.pointerId, event);
  });
  addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    pointers.set(event.pointerId, event);
    const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    const other = [...pointers.values()].find((one) => one !== event);
    travelled += apart(event, last);
    if (other) zoomBy((apart(event, other) + 1) / (apart(last, other) + 1), other);
    else panBy(event.clientX - last.clientX, event.clientY - last.clientY);
  });
  for (const end of ["pointerup", "pointercancel"]) addEventListener(end, (event) => pointers.delete(event.pointerId));
  // The end of a drag is no click on whatever lies under it.
  frame.addEventListener("click", (event) => event.detail && travelled > 6 && event.stopPropagation(), true);

  return { show, panBy, fit: actions.fit };
}
