// Everyone who has a name.

import { h } from "../core/dom.js";
import { people } from "../core/gallery.js";
import { go, href } from "../core/router.js";
import { counted, number } from "../core/words.js";
import { askToEnrol } from "../parts/enrol.js";
import { portrait } from "../parts/faces.js";
import { grid, selectionBar, selectionOf } from "../parts/grid.js";
import { inPages } from "../parts/listing.js";
import { matching } from "../parts/names.js";
import { button, empty, heading, icon, shown, text } from "../parts/widgets.js";

let typed = "";

export const take = (files) => askToEnrol(null, files);

export function view() {
  const everyone = people().data ?? [];
  const filter = h("input", {
    type: "search",
    placeholder: "Find a name",
    "aria-label": "Find a name",
    value: typed,
    oninput: ({ target }) => (typed = target.value),
  });
  return [
    heading(
      "People",
      everyone.length > 0 && `${counted(everyone.length, "person", "people")}. Select several to see them together.`,
      everyone.length > 0 && filter,
      button("", () => take([]), icon("add"), "Add a person"),
    ),
    shown(people(), content),
  ];
}

const tile = ({ name, cover, confirmed, suggested }) => ({
  label: name,
  picture: [
    portrait(cover),
    suggested > 0 && h("span.badge.accent", { title: counted(suggested, "suggestion") }, `+${number(suggested)}`),
    h("strong", { title: name }, text(name)),
    h("span.small.muted", counted(confirmed, "photo")),
  ],
});

function content(everyone) {
  if (!everyone.length)
    return empty("people", "Nobody has a name yet", "Name a group under Review, or add a person from a photo.");
  const { items, more } = inPages(`people ${typed}`, matching(everyone, typed));
  // The selection outlasts the filter, so that people can be found and picked one after another.
  const selection = selectionOf("people", everyone);
  const onOpen = ({ id }) => go(href("person", { id }));
  return [
    items.length
      ? grid({ selection, items, tile, onOpen, look: "people" })
      : empty("search", `Nobody matches “${typed.trim()}”`, "Check the spelling."),
    more,
    selectionBar(selection, () =>
      h(
        "a.button.primary",
        { href: href("photos", { person: selection.chosen.map(({ id }) => id) }) },
        "See them together",
      ),
    ),
  ];
}
