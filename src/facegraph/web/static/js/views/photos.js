// All photos by date, or those that show several people together.

import { facePicture, url } from "../core/api.js";
import { h } from "../core/dom.js";
import { people } from "../core/gallery.js";
import { local } from "../core/render.js";
import { go, href, route } from "../core/router.js";
import { baseName, counted, listed } from "../core/words.js";
import { portrait } from "../parts/faces.js";
import { listing } from "../parts/listing.js";
import { nameField } from "../parts/names.js";
import { openPhoto } from "../parts/viewer.js";
import { empty, heading, icon, shown, text } from "../parts/widgets.js";

const THUMBNAIL_SIDE = 400;

export const yearOf = ({ taken }) => taken?.slice(0, 4) ?? "No date";

/** Where the photo cannot be had, its `face` stands in for it. */
export function thumbnail(photo, face) {
  const state = local(`thumbnail ${photo}`, () => ({ isMissing: false }));
  if (state.isMissing) return face ? portrait(face.id) : h("span.blank", icon("photos"));
  const src = url(`photos/${photo}/picture`, { side: THUMBNAIL_SIDE, page: face?.page, time: face?.time });
  return h("img", {
    key: "photo",
    loading: "lazy",
    src,
    alt: "",
    fetchpriority: "low",
    onerror: () => (state.isMissing = true),
  });
}

export function view() {
  const ids = route.query.getAll("person").map(Number);
  const chosen = ids.flatMap((id) => people().data?.find((person) => person.id === id) ?? []);
  const list = listing("photos", { person: ids }, 48);
  const chips = chosen.map(({ id, name, cover }) =>
    h(
      "a.button.chip",
      {
        key: id,
        href: href("photos", { person: ids.filter((other) => other !== id) }),
        "aria-label": `Leave out ${name}`,
      },
      h("img", { src: facePicture(cover), alt: "" }),
      h("span.clipped", text(name)),
      icon("close"),
    ),
  );
  const add = ({ id }) => go(href("photos", { person: [...new Set([...ids, id])] }));
  const field = nameField({
    key: "together",
    label: ids.length ? "Together with…" : "Photos of…",
    knownOnly: true,
    onChoose: add,
  });
  const who = chosen.length ? ` of ${listed(chosen.map(({ name }) => name))}` : "";
  return [
    heading("Photos", list.data && `${counted(list.data.total, "photo")}${who}`, chips, field),
    shown(list, (data) => content(data, ids)),
  ];
}

function content({ items, more }, ids) {
  if (!items.length)
    return ids.length
      ? empty("photos", "No photo shows them all", "Leave someone out.")
      : empty("photos", "No photos yet", "Start facegraph with your folder of photos: facegraph serve ~/Pictures");
  const sequence = items.map(({ id }) => [id]);
  const tiles = items.map((photo, index) => {
    const isUnconfirmed = ids.some((id) => !photo.faces.some((face) => face.person === id));
    const open = () => openPhoto(photo.id, null, sequence);
    return [
      (!index || yearOf(photo) !== yearOf(items[index - 1])) &&
        h("li.section", { key: yearOf(photo) }, h("h3", yearOf(photo))),
      h(
        "li.tile",
        { key: photo.id },
        h(
          "button.picture",
          { type: "button", "aria-label": baseName(photo.file), onclick: open },
          thumbnail(photo.id, photo.faces[0]),
          isUnconfirmed && h("span.badge", "Suggested"),
        ),
      ),
    ];
  });
  return [h("ul.tiles.photos", tiles), more];
}
