// One person: what is suggested for them, apart from what is confirmed, by date.

import { facePicture } from "../core/api.js";
import { h } from "../core/dom.js";
import { people } from "../core/gallery.js";
import { href, route } from "../core/router.js";
import { counted, number } from "../core/words.js";
import { askToEnrol } from "../parts/enrol.js";
import { action, decide, faceTile, nameSelection, opener, suggestionGrid } from "../parts/faces.js";
import { grid, selectAll, selectionBar, selectionOf } from "../parts/grid.js";
import { listing } from "../parts/listing.js";
import { askToForget, askToRename } from "../parts/person-dialogs.js";
import { backLink, button, empty, icon, iconButton, shown, text, toggle } from "../parts/widgets.js";
import { thumbnail, yearOf } from "./photos.js";

let showsPhotos = false;

const openPerson = () => people().data?.find(({ id }) => id === Number(route.query.get("id")));

export const take = (files) => askToEnrol(openPerson()?.id, files);

export function view() {
  const id = Number(route.query.get("id"));
  const showsSuggested = route.query.has("suggested");
  const list = listing(`people/${id}/faces`, { suggested: showsSuggested });
  const content = () => {
    const person = openPerson();
    if (!person) return empty("people", "This person is gone", "They were forgotten, or merged into someone else.");
    const selection = selectionOf(route.place, list.data?.items ?? []);
    const tab = (words, count, query, isOpen) =>
      h(
        "a",
        { href: href("person", query), "aria-current": isOpen ? "page" : null },
        words,
        h("span.count", { class: !isOpen && "suggested" in query && count > 0 && "accent" }, number(count)),
      );
    return [
      header(person),
      h(
        "div.row.spread",
        h(
          "nav.tabs",
          { "aria-label": "Photos" },
          tab("Confirmed", person.confirmed, { id }, !showsSuggested),
          tab("Suggested", person.suggested, { id, suggested: 1 }, showsSuggested),
        ),
        showsSuggested
          ? selection.items.length > 0 && selectAll(selection)
          : toggle("Whole photos", showsPhotos, (isOn) => (showsPhotos = isOn)),
      ),
      shown(list, ({ more }) => [showsSuggested ? suggested(selection) : confirmed(person, selection), more]),
    ];
  };
  return [backLink(href("people"), "People"), shown(people(), content)];
}

const header = (person) =>
  h(
    "div.heading.person",
    h(
      "div",
      h("img", { src: facePicture(person.cover), alt: "" }),
      h(
        "div",
        h(
          "h1",
          text(person.name),
          iconButton("edit", "Rename or merge", () => askToRename(person.id)),
        ),
        h("p", counted(person.confirmed, "photo")),
      ),
    ),
    h(
      "div.row",
      button("", () => take([]), icon("add"), "Add photos"),
      button("danger", () => askToForget(person), "Forget"),
    ),
  );

const suggested = (selection) =>
  selection.items.length
    ? suggestionGrid(selection, { section: yearOf })
    : empty("done", "Nothing to confirm", "Faces that look like this person appear here.");

function confirmed(person, selection) {
  const notThem = decide({ not_person: person.id });
  const tile = (face) => ({ ...faceTile(face), ...(showsPhotos && { picture: thumbnail(face.photo, face) }) });
  return [
    grid({
      selection,
      tile,
      onOpen: opener(selection.items),
      section: yearOf,
      keys: { n: notThem },
      look: showsPhotos && "photos",
    }),
    selectionBar(selection, () => [
      action(selection, notThem, "primary", "Not this person"),
      nameSelection(selection, "Someone else"),
    ]),
  ];
}
