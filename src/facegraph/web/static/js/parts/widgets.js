// Icons, buttons, and the empty, busy and failed states.

import { h } from "../core/dom.js";

const RING = "M12 3a9 9 0 1 0 0 18a9 9 0 0 0 0-18";
const LENS = "M10.5 4a6.5 6.5 0 1 0 0 13a6.5 6.5 0 0 0 0-13M15.5 15.5L20 20";
const CORNERS = "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5";
const ICONS = {
  add: "M12 5v14M5 12h14",
  back: "M14.5 5l-7 7l7 7",
  check: "M5 12.5l5 5l9-10.5",
  close: "M6 6l12 12M18 6L6 18",
  compare: "M12 4v16M8 20h8M5 7h14M5 7l-3 7c1 2 5 2 6 0zM19 7l-3 7c1 2 5 2 6 0z",
  different: "M5 9h14M5 15h14M16 4L8 20",
  done: `${RING}M8 12.5l3 3l5-6`,
  download: "M12 4v11M7 11l5 5l5-5M5 20h14",
  draw: `${CORNERS}M12 9v6M9 12h6`,
  edit: "M4 20l1-4.5L16 4.5L19.5 8l-11 11zM13.5 7l3.5 3.5",
  error: `${RING}M12 7.5v5.5M12 16.5v.1`,
  ignore: `${RING}M5.7 5.7l12.6 12.6`,
  inconclusive: "M8.5 8.5a3.5 3.5 0 1 1 5.2 3c-1.2.8-1.7 1.5-1.7 3M12 18.5v.1",
  info: `${RING}M12 11v5.5M12 7.5v.1`,
  next: "M9.5 5l7 7l-7 7",
  pause: "M9 5v14M15 5v14",
  people:
    "M9 5a3.5 3.5 0 1 0 0 7a3.5 3.5 0 0 0 0-7M2.5 19.5c1-6 12-6 13 0M15.5 5.2a3.5 3.5 0 0 1 0 6.6M18 15.3c2 .7 3.2 2.2 3.5 4.2",
  photos: "M4 5h16v14H4zM4 16l5-5l4 4l2.5-2.5L20 17M15.5 9v.1",
  play: "M8 5l11 7l-11 7z",
  review: `${CORNERS}M9.5 10v.5M14.5 10v.5M9 14.5c1.5 1.7 4.5 1.7 6 0`,
  same: "M5 12.5l5 5l9-10.5",
  search: LENS,
  tools: "M4 7h9M17 7h3M4 17h3M11 17h9M15 5a2 2 0 1 0 0 4a2 2 0 0 0 0-4M9 15a2 2 0 1 0 0 4a2 2 0 0 0 0-4",
  undo: "M9 5L4 10l5 5M4 10h10.5a5 5 0 0 1 0 10H11",
  upload: "M12 16V5M7 9l5-5l5 5M5 20h14",
  warning: "M12 4l9.5 16h-19zM12 10v4.5M12 17.3v.1",
  zoomIn: `${LENS}M10.5 8v5M8 10.5h5`,
  zoomOut: `${LENS}M8 10.5h5`,
};

export const icon = (name) =>
  h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, h("path", { d: ICONS[name] }));

/** `look` is the button's classes, such as "primary compact". */
export const button = (look, onclick, ...children) => h("button", { type: "button", class: look, onclick }, children);

export const iconButton = (name, label, onclick, attributes = {}) =>
  h("button.plain", { type: "button", "aria-label": label, title: label, onclick, ...attributes }, icon(name));

/** A user's own text: any length, any direction. */
export const text = (words) => h("bdi", words);

/** `tone` is "info", "done", "warning" or "error". */
export const notice = (tone, message, ...actions) =>
  h("div.notice", { class: tone, role: tone === "error" ? "alert" : "status" }, icon(tone), h("p", message), actions);

export const busy = (message) => h("div.busy", { role: "status" }, message);

export const empty = (iconName, title, advice, ...actions) =>
  h("div.empty", { role: "status" }, icon(iconName), h("strong", title), h("p", advice), actions);

export const heading = (title, subtitle, ...actions) =>
  h("div.heading", h("div", h("h1", title), subtitle && h("p", subtitle)), h("div.row", actions));

/** Asking again cannot mend what the server has refused for a cause. */
export const canRetry = (error) => [undefined, "server", "busy", "stalled", "no_memory"].includes(error.kind);

export const failure = (error, retry) =>
  notice("error", error.message, canRetry(error) && button("compact", retry, "Try again"));

/** `view(data)` once a Resource has its data, and until then its wait or its failure. */
export function shown(source, view, waiting = "Loading…") {
  if (source.error) return failure(source.error, () => source.retry());
  return source.data === null ? busy(waiting) : view(source.data);
}

/** `options` are [value, label] pairs. */
export const choice = (label, options, value, onChoose) =>
  h(
    "label.field",
    label,
    h(
      "select",
      { value: `${value}`, onchange: ({ target }) => onChoose(target.value) },
      options.map(([option, words]) => h("option", { value: `${option}` }, words)),
    ),
  );

export const toggle = (label, checked, onToggle) =>
  h(
    "label.switch",
    h("input", { type: "checkbox", role: "switch", checked, onchange: ({ target }) => onToggle(target.checked) }),
    label,
  );

/** A piece of work that a button starts. It runs once at a time, and keeps its failure for the page to show. */
export class Task {
  isRunning = false;
  error = null;

  async run(work) {
    if (this.isRunning) return;
    Object.assign(this, { isRunning: true, error: null, again: () => this.run(work) });
    try {
      await work();
    } catch (error) {
      this.error = error;
    }
    this.isRunning = false;
  }

  /** Not `disabled`, which would drop the keyboard's focus. */
  button(look, work, ...children) {
    const onclick = () => this.run(work);
    return h("button", { type: "button", class: look, onclick, "aria-disabled": this.isRunning }, children);
  }

  failure() {
    return this.error && failure(this.error, this.again);
  }
}

export const backLink = (address, words) => h("a.back", { href: address }, icon("back"), words);
