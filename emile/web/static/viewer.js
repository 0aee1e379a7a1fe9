// The picture's layers, and the light that a reason casts on it.

import { zoomable } from "./zoom.js";

const MOST_ZOOM = 12;
const LAYERS = { boxes: "boxes", heat: "heat-on", poses: "poses" };
const all = (root, selector) => [...root.querySelectorAll(selector)];
const marksOf = (element) => JSON.parse(element.dataset.marks);

/** With `addressed`, the layers and the picture in view are kept in the page's address. */
export function study(root, addressed = false) {
  const viewer = root.querySelector(".viewer");
  const controls = viewer.querySelector(".controls");
  if (!controls) return;
  const stages = all(viewer, ".stage");
  const [heatChoice, plateChoice] = ["[data-heat]", "[data-plate]"].map((name) => controls.querySelector(name));
  const switches = all(controls, "[data-layer]");
  const isOn = (button) => button.getAttribute("aria-pressed") === "true";
  const current = () => stages.find((stage) => !stage.hidden);
  let pinned = null;

  function turnTo(number) {
    stages.forEach((stage, place) => (stage.hidden = place !== number));
    if (plateChoice) plateChoice.value = number;
    heatChoice.replaceChildren(...all(current(), ".heat").map((map) => new Option(map.dataset.label, marksOf(map)[0])));
  }

  function drawLayers() {
    for (const button of switches) viewer.classList.toggle(LAYERS[button.dataset.layer], isOn(button));
    for (const map of all(viewer, ".heat")) map.classList.toggle("chosen", marksOf(map)[0] === heatChoice.value);
    heatChoice.hidden = !viewer.classList.contains(LAYERS.heat) || !heatChoice.length;
    partLabels(current());
  }

  function chosenByHand() {
    viewer.dataset.lit = "[]";
    light((pinned = null));
    if (!addressed) return;
    const address = new URL(location);
    const layers = switches.filter(isOn).map((button) => button.dataset.layer).join(" ");
    const state = { show: layers, heat: heatChoice.selectedIndex > 0 && heatChoice.value, picture: +plateChoice?.value };
    for (const [name, value] of Object.entries(state)) {
      if (value) address.searchParams.set(name, value);
      else address.searchParams.delete(name);
    }
    history.replaceState(null, "", address);
  }

  function light(reason) {
    const wanted = JSON.parse(reason?.dataset.lights ?? viewer.dataset.lit);
    const isWanted = (element) => marksOf(element).some((mark) => wanted.includes(mark));
    const holds = (stage) => all(stage, "[data-marks]").some(isWanted);
    if (!holds(current()) && stages.some(holds)) turnTo(stages.findIndex(holds));
    for (const one of all(root, "[data-lights]")) {
      one.classList.toggle("lighting", one === reason);
      one.querySelector("[aria-pressed]")?.setAttribute("aria-pressed", one === pinned);
    }
    for (const element of all(viewer, "[data-marks]")) element.classList.toggle("lit", isWanted(element));
    spotlight(current().querySelector(".sheet"));
    drawLayers();
  }

  for (const stage of stages) magnify(stage, controls);
  for (const button of switches) {
    button.addEventListener("click", () => {
      button.setAttribute("aria-pressed", !isOn(button));
      chosenByHand();
    });
  }
  heatChoice.addEventListener("change", chosenByHand);
  plateChoice?.addEventListener("change", () => {
    turnTo(+plateChoice.value);
    chosenByHand();
  });
  for (const reason of all(root, "[data-lights]")) {
    for (const start of ["pointerenter", "focusin"]) reason.addEventListener(start, () => light(reason));
    for (const end of ["pointerleave", "focusout"]) reason.addEventListener(end, () => light(pinned));
    reason.addEventListener("click", ({ target }) => {
      if (!target.closest("a")) light((pinned = pinned === reason ? null : reason));
    });
  }
  root.addEventListener("keydown", ({ key }) => key === "Escape" && light((pinned = null)));

  const asked = new URLSearchParams(addressed ? location.search : "");
  turnTo(stages[+asked.get("picture")] ? +asked.get("picture") : 0);
  for (const button of switches) {
    button.setAttribute("aria-pressed", !button.disabled && (asked.get("show") ?? "").includes(button.dataset.layer));
  }
  heatChoice.selectedIndex = Math.max(0, [...heatChoice.options].findIndex((one) => one.value === asked.get("heat")));
  light(null);
}

function magnify(stage, controls) {
  const sheet = stage.querySelector(".sheet");
  const picture = sheet.querySelector(".picture");
  const within = (value, most) => Math.max(-most, Math.min(most, value));
  let shown = 1;
  zoomable(stage, sheet, controls, {
    fit: () => ({ x: 0, y: 0, zoom: 1 }),
    free: () => shown > 1,
    bound({ x, y, zoom }) {
      zoom = Math.max(1, Math.min(MOST_ZOOM, zoom));
      const spare = (side) => Math.max(0, ((sheet[`offset${side}`] / shown) * zoom - stage[`client${side}`]) / 2);
      return { zoom, x: within(x, spare("Width")), y: within(y, spare("Height")) };
    },
    moved({ zoom }) {
      shown = zoom;
      stage.classList.toggle("zoomed", zoom > 1);
      const blurred = picture && sheet.offsetWidth * devicePixelRatio > picture.naturalWidth;
      if (blurred && picture.getAttribute("width") > picture.naturalWidth && picture.src.endsWith("/medium.jpg")) {
        picture.src = picture.src.replace("/medium.jpg", "/large.jpg");
      }
      partLabels(stage);
    },
  });
}

/** Dims the picture, and lays a bright copy of it in each lit box. */
function spotlight(sheet) {
  const picture = sheet.querySelector(".picture");
  const areas = all(sheet, ".area.lit");
  for (const copy of all(sheet, ".spot")) copy.remove();
  sheet.classList.toggle("pointed", Boolean(sheet.querySelector(".lit")));
  sheet.classList.toggle("dimmed", areas.length > 0);
  for (const { style } of picture ? areas : []) {
    const copy = Object.assign(new Image(), { src: picture.src, alt: "", className: "spot", draggable: false });
    const rest = (start, length) => `calc(100% - ${start} - ${length})`;
    copy.style.clipPath = `inset(${style.top} ${rest(style.left, style.width)} ${rest(style.top, style.height)} ${style.left})`;
    picture.after(copy);
  }
}

/** Moves labels down until none covers another, and in from the picture's edge. */
function partLabels(stage) {
  const pointed = stage.querySelector(".pointed");
  const edge = stage.querySelector(".sheet").getBoundingClientRect().right;
  const taken = [];
  for (const label of all(stage, pointed ? ".area.lit span" : ".area.listed span")) {
    label.style.translate = "";
    const box = label.getBoundingClientRect();
    const [x, y] = [box.x, box.y];
    box.x -= Math.max(0, box.right - edge);
    const covers = (other) => box.left < other.right && other.left < box.right && box.top < other.bottom && other.top < box.bottom;
    for (let other; (other = taken.find(covers)); ) box.y = other.bottom + 1;
    label.style.translate = `${box.x - x}px ${box.y - y}px`;
    taken.push(box);
  }
}
