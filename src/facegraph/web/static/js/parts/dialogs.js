// Modal dialogs. Their content is drawn from the state like everything else, so an open one cannot go stale.

import { h } from "../core/dom.js";
import { local, redraw } from "../core/render.js";
import { Task, button, iconButton } from "./widgets.js";

let opened = [];
let count = 0;

/** Shows `view(close)` over the page until `close` is called. */
export function openDialog(view) {
  const close = () => {
    opened = opened.filter((other) => other !== entry);
    redraw();
  };
  const entry = { key: (count += 1), view: () => view(close) };
  opened.push(entry);
}

addEventListener("hashchange", () => (opened = [])); // a link or Back leads away from them

export const dialogs = () => opened.map(({ key, view }) => h("div", { key }, view()));

/** Without `close`, the dialog cannot be left. */
export const modal = ({ label, look, close, ...attributes }, ...content) =>
  h(
    "dialog",
    {
      class: look,
      "aria-label": label,
      mounted: (element) => element.showModal(),
      tabindex: -1,
      updated: (element) => document.activeElement === document.body && element.focus(), // its button has gone
      unmounted: (element) => element.close(), // gives the focus back
      oncancel: (event) => {
        if (event.target !== event.currentTarget) return; // a file chooser's
        event.preventDefault();
        close?.();
      },
      // Browsers close a dialog on a second Escape, whatever the page says.
      onclose: ({ target }) => target.isConnected && (close ? close() : target.showModal()),
      ...attributes,
    },
    content,
  );

export const dialog = ({ title, close, ...attributes }, ...content) =>
  modal(
    { label: title, close, ...attributes },
    h("header", h("h2", title), close && iconButton("close", "Close", close)),
    h("div.stack", content),
  );

/** A question whose `action` runs `work`. Once that has begun it cannot be stopped, so Cancel goes away. */
export function question({ title, action, look = "primary", work, close }, ...content) {
  const task = local(`question ${title}`, () => new Task());
  const finish = async () => {
    await work();
    close();
  };
  return dialog(
    { title, close: task.isRunning ? null : close },
    content,
    task.failure(),
    h(
      "div.row.actions",
      task.isRunning
        ? h("span.muted", { role: "status" }, "Working. This cannot be stopped now.")
        : button("", close, "Cancel"),
      work && h("span", task.button(look, finish, action)),
    ),
  );
}
