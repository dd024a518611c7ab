// The whole page is one function of the state. Anything that changes the state calls `redraw`; event handlers need not.

import { patch } from "./dom.js";

let page = null;
let isDue = false;
let kept = new Map();
let keptBefore = new Map();

/** Shows `view()` in `root` from now on, and calls `afterDrawing` each time. */
export function mount(root, view, afterDrawing) {
  page = { root, view, afterDrawing };
  redraw();
}

export function redraw() {
  if (isDue || !page) return;
  isDue = true;
  // Not a microtask: that would run between the handlers of one event, and between a click and its default action.
  turns.port2.postMessage(null);
}

const turns = new MessageChannel();
turns.port1.onmessage = () => {
  isDue = false;
  [keptBefore, kept] = [kept, new Map()];
  patch(page.root, page.view(), afterEvent);
  for (const [key, state] of keptBefore) if (!kept.has(key)) state.dispose?.();
  page.afterDrawing();
};

function afterEvent(result) {
  redraw();
  if (result instanceof Promise) result.finally(redraw);
}

/** State that lives for as long as every drawing asks for `key`. Then its `dispose`, if any, is called. */
export function local(key, create = () => ({})) {
  if (!kept.has(key)) kept.set(key, keptBefore.get(key) ?? create());
  return kept.get(key);
}
