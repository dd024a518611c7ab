// A photo with its faces boxed. It zooms by wheel, pinch, double click or buttons, and a box can be drawn on it.

import { h } from "../core/dom.js";
import { local, redraw } from "../core/render.js";
import { iconButton } from "./widgets.js";

const MOST_ZOOM = 16;
const STEP = 1.6;
const SMALLEST_DRAWN = 8;
const LABEL = { height: 20, letter: 7, padding: 14, widest: 150 };

/**
 * `faces` have a `box` in the `width` x `height` photo, a `label`, a `look` and `isChosen`. `onPick` gets an index.
 * With `onDraw`, dragging draws a box. `sharper` is the address of a larger picture, for zooming.
 * Unless the stage `fillsScreen`, the wheel scrolls the page, and zooms only with Ctrl.
 */
export function stage({ key, picture, sharper, alt, width, height, faces, onPick, onDraw, fillsScreen }) {
  const view = local(`stage ${key}`, () => new View());
  const place = ([left, top, across, down]) => ({
    left: `${(100 * left) / width}%`,
    top: `${(100 * top) / height}%`,
    width: `${(100 * across) / width}%`,
    height: `${(100 * down) / height}%`,
  });
  const sides = roomForLabels(faces, view.shownWidth / width);
  const boxes = faces.map(({ box, label, look, isChosen }, index) =>
    h(
      "button.box",
      {
        type: "button",
        class: [look, sides[index]],
        style: place(box),
        "aria-label": `Face ${index + 1} in the photo`,
        "aria-pressed": Boolean(isChosen),
        onclick: () => onPick(index),
        updated: isChosen && ((element) => view.reveal(element)),
      },
      label && h("span", h("bdi", label)),
    ),
  );
  const frame = h(
    "div.frame",
    { style: { "--aspect": width / height }, mounted: (element) => view.attach(element) },
    h("img", { src: picture, alt, draggable: "false" }),
    sharper && view.zoom > 1 && h("img", { src: sharper, alt: "", draggable: "false" }),
    boxes,
    onDraw && view.drawn && h("div.drawn", { style: place(view.drawnBox(width, height)) }),
  );
  const finishDrag = () => {
    const box = onDraw && view.drawn && view.drawnBox(width, height);
    view.drag = view.drawn = null;
    if (box && (Math.min(box[2], box[3]) * view.shownWidth) / width >= SMALLEST_DRAWN) return onDraw(box);
  };
  const handlers = {
    onwheel: (event) => (fillsScreen || event.ctrlKey) && view.wheel(event),
    ondblclick: (event) => view.zoomTo(view.zoom > 1 ? 1 : 3, event),
    ontouchstart: (event) => view.pinch(event, true),
    ontouchmove: (event) => view.pinch(event, false),
    onpointerdown: (event) => view.startDrag(event, onDraw),
    onpointermove: (event) => view.moveDrag(event),
    onpointerup: finishDrag,
    onpointercancel: () => (view.drag = view.drawn = null),
  };
  return h(
    "div.stage",
    { key, class: [onDraw && "drawing", view.zoom > 1 && "zoomed"] },
    h("div.window", handlers, frame),
    h(
      "div.zoom",
      iconButton("zoomOut", "Zoom out", () => view.zoomTo(view.zoom / STEP)),
      iconButton("zoomIn", "Zoom in", () => view.zoomTo(view.zoom * STEP)),
    ),
  );
}

/** Zooming widens the frame and panning scrolls its window, so boxes and labels keep their weight. */
class View {
  zoom = 1;
  shownWidth = 0;
  drag = null;
  drawn = null;
  #frame = null;
  #revealed = null;
  #pinched = null;
  #observer = new ResizeObserver(([{ contentRect }]) => {
    this.shownWidth = contentRect.width;
    redraw();
  });

  attach(frame) {
    this.#frame = frame;
    this.#observer.observe(frame);
  }

  dispose() {
    this.#observer.disconnect();
  }

  /** Scrolls to a face when it becomes the chosen one. */
  reveal(box) {
    if (box !== this.#revealed && this.zoom > 1) box.scrollIntoView({ block: "nearest", inline: "nearest" });
    this.#revealed = box;
  }

  /** What lies under `point` stays there: by default the chosen face, or else the middle. */
  zoomTo(zoom, point = centreOf(this.#frame.querySelector('[aria-pressed="true"]') ?? this.#frame.parentNode)) {
    const [x, y] = this.#share(point);
    this.zoom = Math.min(Math.max(zoom, 1), MOST_ZOOM);
    this.#frame.style.setProperty("--zoom", this.zoom);
    const { left, top, width, height } = this.#frame.getBoundingClientRect();
    this.#frame.parentNode.scrollBy(left + x * width - point.clientX, top + y * height - point.clientY);
  }

  wheel(event) {
    event.preventDefault();
    this.zoomTo(this.zoom * Math.exp(-Math.min(Math.max(event.deltaY, -30), 30) / 100), event);
  }

  pinch(event, isStart) {
    if (event.touches.length !== 2) return;
    if (event.cancelable) event.preventDefault();
    const [a, b] = event.touches;
    const spread = Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    if (isStart) this.#pinched = this.zoom / spread;
    this.zoomTo(this.#pinched * spread, { clientX: (a.clientX + b.clientX) / 2, clientY: (a.clientY + b.clientY) / 2 });
  }

  startDrag(event, isDrawing) {
    if (event.button !== 0) return;
    if (isDrawing) this.drawn = [this.#share(event), this.#share(event)];
    else if (event.pointerType === "mouse" && !event.target.closest(".box")) this.drag = event;
    else return;
    event.currentTarget.setPointerCapture(event.pointerId);
  }

  moveDrag(event) {
    if (this.drawn) this.drawn[1] = this.#share(event);
    if (!this.drag) return;
    this.#frame.parentNode.scrollBy(this.drag.clientX - event.clientX, this.drag.clientY - event.clientY);
    this.drag = event;
  }

  drawnBox(width, height) {
    const [[x1, y1], [x2, y2]] = this.drawn;
    const shares = [Math.min(x1, x2), Math.min(y1, y2), Math.abs(x2 - x1), Math.abs(y2 - y1)];
    return shares.map((share, index) => Math.floor(share * (index % 2 ? height : width)));
  }

  #share({ clientX, clientY }) {
    const { left, top, width, height } = this.#frame.getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height].map((share) => Math.min(Math.max(share, 0), 1));
  }
}

function centreOf(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return { clientX: left + width / 2, clientY: top + height / 2 };
}

/** For each label, the side of its box where it covers no face and no other label. Those with none show when their face is pointed at or chosen. */
function roomForLabels(faces, scale) {
  const taken = faces.map(({ box }) => box.map((value) => value * scale));
  const overlap = (a, b) => [0, 1].every((axis) => a[axis] < b[axis] + b[axis + 2] && b[axis] < a[axis] + a[axis + 2]);
  return faces.map(({ label }, index) => {
    if (!label || !scale) return null;
    const [left, top, across, down] = taken[index];
    const width = Math.min(label.length * LABEL.letter + LABEL.padding, LABEL.widest);
    const areas = Object.entries({ below: top + down + 1, above: top - LABEL.height - 1 }).map(([side, y]) => [
      side,
      [left + (across - width) / 2, y, width, LABEL.height],
    ]);
    const [side, area] = areas.find(([, area]) => area[1] >= 0 && !taken.some((other) => overlap(area, other))) ?? [];
    if (area) taken.push(area);
    return side;
  });
}
