// Review: the groups that wait for a name, the suggestions that wait for an answer, and what was set aside.

import { h } from "../core/dom.js";
import { change, gallery, isScanning, leaving, people } from "../core/gallery.js";
import { href, route } from "../core/router.js";
import { counted, number } from "../core/words.js";
import {
  action,
  decide,
  dismissals,
  faceTile,
  nameSelection,
  opener,
  portrait,
  suggestionGrid,
} from "../parts/faces.js";
import { grid, selectAll, selectionBar, selectionOf } from "../parts/grid.js";
import { listing } from "../parts/listing.js";
import { nameField, who } from "../parts/names.js";
import { button, empty, heading, icon, iconButton, shown, text } from "../parts/widgets.js";

const TABS = { groups: "Groups", singles: "Singles", suggestions: "Suggestions", ignored: "Ignored" };

function frame(subtitle, actions, ...content) {
  const { suggested } = gallery.status.counts;
  const tabs = Object.entries(TABS).map(([view, words]) =>
    h(
      "a",
      { href: href(view), "aria-current": route.view === view ? "page" : null },
      words,
      view === "suggestions" && suggested > 0 && h("span.count.accent", number(suggested)),
    ),
  );
  return [heading("Review", subtitle, actions), h("nav.tabs", { "aria-label": "Review" }, tabs), content];
}

export const labelGroup = (group, decision) =>
  leaving([group], change("POST", `groups/${group.number}/label`, { json: decision }));

/** The name that most of a group's faces are suggested as, to accept with one click. */
export function groupSuggestion(group, onChoose) {
  const person = people().data?.find(({ name }) => name === group.suggested);
  return (
    person &&
    button(
      "chip",
      () => onChoose(person),
      portrait(person.cover),
      h("span.clipped", text(person.name), "?"),
      icon("check"),
    )
  );
}

export function groups() {
  const list = listing("groups", {}, 24);
  const selection = selectionOf("groups", list.data?.items ?? [], (group) => group.number);
  const merge = (chosen) => change("POST", "groups/merge", { json: { groups: chosen.map((group) => group.number) } });
  const content = ({ items, more }) =>
    items.length
      ? [
          h(
            "ul.groups",
            items.map((group) => groupCard(group, selection)),
          ),
          more,
        ]
      : nothingToName();
  return frame(
    `${list.data?.total ? counted(list.data.total, "group") : "Groups"} of faces that look like one person. Type a name and press Enter.`,
    null,
    shown(list, content),
    selectionBar(selection, () =>
      selection.chosen.length > 1
        ? action(selection, merge, "primary", "Merge into one group")
        : h("span.muted", "Select another group of the same person to merge them."),
    ),
  );
}

function nothingToName() {
  if (isScanning()) return empty("review", "Looking through your photos", "Groups appear here as faces are found.");
  if (gallery.status.counts.unnamed)
    return empty(
      "done",
      "No group is waiting",
      "Some faces resemble no other.",
      h("a", { href: href("singles") }, "See the single faces"),
    );
  if (gallery.status.counts.faces) return empty("done", "Everyone has a name", "No unnamed face is left.");
  if (gallery.status.folders.length)
    return empty("review", "No faces were found", "Add photos to the folder, and scan again under Tools.");
  return empty(
    "review",
    "No photos have been scanned",
    "Start facegraph with your folder of photos: facegraph serve ~/Pictures",
  );
}

function groupCard(group, selection) {
  const size = counted(group.size, "face");
  const name = (person) => {
    // The next group's field takes the focus, so that one group after another is named without the mouse.
    if (document.activeElement.matches(".group input"))
      document.activeElement.closest(".group").nextSibling?.querySelector("input").focus();
    return labelGroup(group, who(person));
  };
  const open = (event) => {
    if (selection.isEmpty) return;
    event.preventDefault();
    selection.toggle(group, event.shiftKey && selection.items);
  };
  const faces = group.faces.slice(0, group.size >= 6 ? 6 : 3).map(({ id }) => portrait(id));
  return h(
    "li.tile.group",
    { key: group.number, class: selection.has(group) && "selected" },
    h(
      "a.mosaic",
      {
        href: href("group", { number: group.number }),
        "aria-label": `Open the group of ${size}`,
        "data-faces": faces.length,
        onclick: open,
      },
      faces,
      h("span.badge", size),
    ),
    iconButton(
      "check",
      `Select the group of ${size}`,
      (event) => selection.toggle(group, event.shiftKey && selection.items),
      { class: "tick", "aria-pressed": selection.has(group) },
    ),
    h(
      "div.naming",
      nameField({ key: `group ${group.number}`, label: "Who is this?", onChoose: name }),
      iconButton("ignore", "Ignore this group", () => labelGroup(group, { ignore: true })),
    ),
    groupSuggestion(group, name),
  );
}

export function singles() {
  const list = listing("singles");
  const selection = selectionOf("singles", list.data?.items ?? []);
  const content = ({ items, more }) =>
    items.length
      ? [grid({ selection, tile: faceTile, onOpen: opener(items), keys: { i: decide({ ignore: true }) } }), more]
      : empty("done", "No single face is waiting", "Faces that resemble no other appear here.");
  return frame(
    "Faces that resemble no other. Open one to name it in its photo, or select strangers to ignore them.",
    selection.items.length > 0 && selectAll(selection),
    shown(list, content),
    selectionBar(selection, () => [nameSelection(selection), dismissals(selection)]),
  );
}

export function suggestions() {
  const list = listing("suggestions");
  const selection = selectionOf("suggestions", list.data?.items ?? []);
  const keys = h(
    "p.small.muted.keys",
    "Arrow keys move. ",
    hint("Space", "selects"),
    hint("Y", "confirms"),
    hint("N", "rejects"),
    hint("W", "says why"),
    hint("Enter", "opens the photo"),
  );
  const content = ({ items, more }) =>
    items.length
      ? [keys, suggestionGrid(selection, { showsNames: true }), more]
      : empty("done", "Nothing to confirm", "Once you name someone, faces that look like them are suggested here.");
  return frame(
    "Faces that look like someone you have named, the surest first.",
    selection.items.length > 0 && selectAll(selection),
    shown(list, content),
  );
}

const hint = (key, words) => [h("kbd", key), ` ${words}. `];

export function ignored() {
  const list = listing("ignored");
  const selection = selectionOf("ignored", list.data?.items ?? []);
  const content = ({ items, more }) =>
    items.length
      ? [grid({ selection, tile: faceTile, onOpen: opener(items), selectsFirst: true }), more]
      : empty("ignore", "Nothing is ignored", "Strangers that you ignore wait here, in case you change your mind.");
  return frame(
    "Faces that are never suggested or grouped.",
    selection.items.length > 0 && selectAll(selection),
    shown(list, content),
    selectionBar(selection, () => [
      action(selection, decide({ clear: true }), "primary", "Bring back"),
      nameSelection(selection),
    ]),
  );
}
