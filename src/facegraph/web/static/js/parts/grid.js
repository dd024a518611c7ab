// A grid of tiles that can be selected by mouse, touch or keyboard, and the bar that acts on the selection.

import { h } from "../core/dom.js";
import { local } from "../core/render.js";
import { number } from "../core/words.js";
import { button, icon, iconButton } from "./widgets.js";

/** The selection among `items`. What leaves the list leaves the selection, so nothing unseen is ever acted on. */
export function selectionOf(key, items, idOf = (item) => item.id) {
  const selection = local(`selection ${key}`, () => new Selection());
  return Object.assign(selection, { items, idOf });
}

class Selection {
  #ids = new Set();
  #anchor = null;
  /** The tile that Tab leads to, and its place in the grid. */
  current = { id: null, index: 0, hasFocus: false };

  get chosen() {
    return this.items.filter((item) => this.has(item));
  }

  get isEmpty() {
    return !this.#ids.size || !this.items.some((item) => this.has(item));
  }

  has(item) {
    return this.#ids.has(this.idOf(item));
  }

  /** With `among`, all of those between the item that was toggled last and this one are selected. */
  toggle(item, among) {
    const [from, to] = [this.#anchor, this.idOf(item)].map((id) =>
      (among || []).findIndex((one) => this.idOf(one) === id),
    );
    if (from >= 0) this.add(among.slice(Math.min(from, to), Math.max(from, to) + 1));
    else if (!this.#ids.delete(this.idOf(item))) this.add([item]);
    this.#anchor = this.idOf(item);
  }

  add(items) {
    for (const item of items) this.#ids.add(this.idOf(item));
  }

  clear() {
    this.#ids.clear();
  }

  /** Runs `action` on the selected items, and lets go of them unless it fails. */
  async spend(action, items = this.chosen) {
    if (await action(items)) for (const item of items) this.#ids.delete(this.idOf(item));
  }
}

/**
 * `tile(item)` gives its `label`, `picture`, and what goes `beneath`. A click calls `onOpen`, unless something is
 * selected or the grid `selectsFirst`. `keys` maps a letter to an action on the selection, or else on the focused tile.
 * `section(item)` is the heading under which an item stands.
 */
export function grid({ selection, items = selection.items, tile, onOpen, selectsFirst, keys = {}, section, look }) {
  const { idOf, current } = selection;
  const found = items.findIndex((item) => idOf(item) === current.id);
  current.index = found >= 0 ? found : Math.min(current.index, items.length - 1);
  const isSelecting = selectsFirst || !selection.isEmpty;
  const tiles = items.map((item, index) => {
    const { label, picture, beneath } = tile(item);
    const isCurrent = index === current.index;
    const main = h(
      "button.picture",
      {
        type: "button",
        tabindex: isCurrent ? 0 : -1,
        "aria-label": label,
        "aria-pressed": isSelecting ? selection.has(item) : null,
        onclick: (event) =>
          isSelecting || event.shiftKey || event.ctrlKey || event.metaKey
            ? selection.toggle(item, event.shiftKey && items)
            : onOpen(item),
        onfocus: () => Object.assign(current, { id: idOf(item), index, hasFocus: true }),
        onblur: ({ target }) =>
          setTimeout(
            () =>
              target.isConnected &&
              !target.closest(".tiles").contains(document.activeElement) &&
              (current.hasFocus = false),
          ),
        onkeydown: (event) => onKey(event, item),
        // When the focused tile has been decided on and is gone, the one that takes its place gets the focus.
        updated:
          isCurrent &&
          current.hasFocus &&
          ((element) => document.activeElement === document.body && element.focus({ preventScroll: true })),
      },
      picture,
    );
    const tick = iconButton("check", `Select ${label}`, (event) => selection.toggle(item, event.shiftKey && items), {
      class: "tick",
      tabindex: -1,
    });
    const open =
      isSelecting && iconButton("photos", `Open ${label}`, () => onOpen(item), { class: "corner", tabindex: -1 });
    const title = section?.(item);
    return [
      title && title !== (index && section(items[index - 1])) && h("li.section", { key: title }, h("h3", title)),
      h("li.tile", { key: idOf(item), class: selection.has(item) && "selected" }, main, tick, open, beneath),
    ];
  });

  function onKey(event, item) {
    const key = event.key.toLowerCase();
    const withControl = event.ctrlKey || event.metaKey;
    if (withControl && key === "a") selection.add(items);
    else if (withControl || event.altKey) return;
    else if (key.startsWith("arrow")) neighbour(event.target, key)?.focus();
    else if (key === " ") selection.toggle(item, event.shiftKey && items);
    else if (key === "enter") onOpen(item);
    else if (key === "escape") selection.clear();
    else if (keys[key]) event.repeat || selection.spend(keys[key], selection.isEmpty ? [item] : selection.chosen);
    else return;
    event.preventDefault();
  }

  // Firefox clicks a button when Space is released, even after its keydown was cancelled.
  const onkeyup = (event) => event.key === " " && event.target.matches(".picture") && event.preventDefault();
  return h("ul.tiles", { class: [look, isSelecting && "selecting"], onkeyup }, tiles);
}

function neighbour(from, key) {
  const all = [...from.closest(".tiles").querySelectorAll(".picture")];
  const index = all.indexOf(from);
  const onward = ["arrowright", "arrowdown"].includes(key) ? all.slice(index + 1) : all.slice(0, index).reverse();
  if (["arrowleft", "arrowright"].includes(key)) return onward[0];
  const { left } = from.getBoundingClientRect();
  return onward.find((other) => Math.abs(other.getBoundingClientRect().left - left) < from.offsetWidth / 2);
}

export const selectAll = (selection) =>
  button("", () => selection.add(selection.items), icon("check"), `Select ${number(selection.items.length)}`);

/** `actions()` gives the bar's controls. It shows only while something is selected. */
export const selectionBar = (selection, actions) =>
  !selection.isEmpty &&
  h(
    "div.selection-bar",
    { role: "group", "aria-label": "Selection" },
    h(
      "div.row.count",
      iconButton("close", "Select nothing", () => selection.clear()),
      h("strong", { role: "status" }, `${number(selection.chosen.length)} selected`),
    ),
    actions(),
  );
