// One unnamed group: all of its faces, to name together or to take apart.

import { change, read } from "../core/gallery.js";
import { go, href, route } from "../core/router.js";
import { counted } from "../core/words.js";
import { action, decide, dismissals, faceTile, nameSelection, opener } from "../parts/faces.js";
import { grid, selectionBar, selectionOf } from "../parts/grid.js";
import { listing } from "../parts/listing.js";
import { nameField, who } from "../parts/names.js";
import { backLink, button, empty, heading, shown } from "../parts/widgets.js";
import { groupSuggestion, labelGroup } from "./review.js";

export function view() {
  const number = Number(route.query.get("number"));
  const [group, list] = [read(`groups/${number}`), listing(`groups/${number}/faces`)];
  const back = backLink(href("groups"), "Review");
  if (group.error?.kind === "not_found" || group.data?.size === 0) {
    return [back, empty("done", "This group is gone", "Its faces have been named, ignored or moved to another group.")];
  }
  const selection = selectionOf(`group ${number}`, list.data?.items ?? []);
  const settle = async (decision) => (await labelGroup({ number }, decision)) && go(href("groups"));
  const name = (person) => settle(who(person));
  const split = (faces) => change("POST", "groups", { json: { faces: faces.map(({ id }) => id) } });
  const content = ({ items, total, more }) => [
    heading(
      `A group of ${counted(total, "face")}`,
      "Select any face that does not belong, then name the rest.",
      group.data && groupSuggestion(group.data, name),
      nameField({ key: "group", label: "Who is this?", onChoose: name }),
      button("", () => settle({ ignore: true }), "Ignore all"),
    ),
    grid({
      selection,
      tile: faceTile,
      onOpen: opener(items),
      selectsFirst: true,
      keys: { i: decide({ ignore: true }) },
    }),
    more,
  ];
  return [
    back,
    shown(list, content),
    selectionBar(selection, () => [
      action(selection, split, "primary", "Split off"),
      nameSelection(selection),
      dismissals(selection),
    ]),
  ];
}
