// Getting files from the user: picked, dropped or pasted.

import { h } from "../core/dom.js";
import { redraw } from "../core/render.js";
import { icon } from "./widgets.js";

const takers = new WeakMap();

/** The attributes of an element that takes files. A paste goes to the one with the focus, or under the pointer. */
export const takesFiles = (take) => ({ "data-takes-files": true, updated: (element) => takers.set(element, take) });

export function pickFiles(take) {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  input.onchange = () => {
    take([...input.files]);
    redraw();
  };
  input.click();
}

export const dropZone = (title, take) =>
  h(
    "button.drop",
    { type: "button", onclick: () => pickFiles(take) },
    icon("upload"),
    title,
    h("span.small.muted", "Drop, paste or choose photos"),
  );

/** `elsewhere` takes the files that no element does. */
export function listenForFiles(elsewhere) {
  const zoneOf = (element) =>
    element?.closest?.("[data-takes-files]") ?? document.querySelector("dialog [data-takes-files]");
  const deliver = (event, files, zone) => {
    if (!files.length) return;
    event.preventDefault(); // or the browser leaves the page to show the file
    (takers.get(zone) ?? elsewhere)([...files]);
    redraw();
  };
  const highlight = (zone) => {
    for (const other of document.querySelectorAll("[data-takes-files]")) {
      other.toggleAttribute("data-dragged-over", other === zone);
    }
  };
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    highlight(zoneOf(event.target));
  });
  addEventListener("dragleave", () => highlight(null));
  addEventListener("drop", (event) => {
    highlight(null);
    deliver(event, event.dataTransfer.files, zoneOf(event.target));
  });
  addEventListener("paste", (event) => {
    const zone = document.querySelector("[data-takes-files]:hover") ?? zoneOf(document.activeElement);
    deliver(event, event.clipboardData.files, zone);
  });
}
