// The outcome of the user's last change, with its Undo.

import { h } from "../core/dom.js";
import { gallery, tell } from "../core/gallery.js";
import { button, canRetry, iconButton, text } from "./widgets.js";

export function toast() {
  const { words, error, undo, retry } = gallery.message ?? {};
  const once = (action) => () => {
    tell(null);
    return action();
  };
  return h(
    "div.toasts",
    { role: "status" },
    gallery.message &&
      h(
        "div.toast",
        { class: error && "failed" },
        h("p", text(error?.message ?? words)),
        undo && button("link", once(undo), "Undo"),
        retry && canRetry(error) && button("link", once(retry), "Try again"),
        iconButton("close", "Dismiss", () => tell(null)),
      ),
  );
}
