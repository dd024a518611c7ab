// Search: who is in photos that are not in the archive. The results follow every change to the gallery.

import { facePicture, uploadInTurn } from "../core/api.js";
import { h } from "../core/dom.js";
import { change, gallery, people, tell } from "../core/gallery.js";
import { resource } from "../core/resource.js";
import { href } from "../core/router.js";
import { dropZone } from "../parts/files.js";
import { inPages } from "../parts/listing.js";
import { nameField, who } from "../parts/names.js";
import { methodChoice } from "../parts/settings.js";
import { NO_FACE, Upload, uploadStage } from "../parts/upload.js";
import { explain } from "../parts/why.js";
import { button, heading, iconButton, notice, shown, text } from "../parts/widgets.js";

let uploads = [];
const settings = { method: null };

export function take(files) {
  uploads = [...files.map((file) => new Upload(file)), ...uploads];
}

export function view() {
  const { items, more } = inPages("search", uploads, 6);
  return [
    heading(
      "Search",
      "Find out who is in a photo. It is not kept, unless you name a face.",
      uploads.length > 0 && button("", () => (uploads = []), "Clear"),
    ),
    people().data?.length === 0 &&
      notice("info", [
        "Nobody has a name yet. ",
        h("a", { href: href("people") }, "Add a person"),
        ", or drop a photo and name its faces.",
      ]),
    h("div", { class: uploads.length > 0 && "slim" }, dropZone("Photos to search", take)),
    items.map(card),
    more,
    uploads.length > 0 && h("details", h("summary", "Method"), h("div.row", methodChoice(settings))),
  ];
}

function card(upload) {
  const { id, file } = upload;
  const form = { photo: file, portraits: true, ...settings };
  const search = resource(
    `search ${id} ${settings.method}`,
    (signal) => uploadInTurn("identify", form, signal),
    gallery.calmRevision,
  );
  const remove = iconButton(
    "close",
    `Remove ${file.name}`,
    () => (uploads = uploads.filter((other) => other !== upload)),
  );
  return h(
    "article.card.searched",
    { key: id, "aria-label": file.name },
    h("header", h("bdi.clipped", file.name), remove),
    shown(search, ({ faces }) => findings(upload, faces), "Searching…"),
  );
}

function findings(upload, faces) {
  if (!faces.length) return notice("info", NO_FACE);
  const chosen = upload.picked ?? 1;
  const boxes = faces.map((face, index) => ({
    ...face,
    label: face.name,
    look: face.name && "named",
    isChosen: index + 1 === chosen,
  }));
  return h(
    "div.findings",
    h(
      "div.sheet",
      uploadStage(upload, faces[chosen - 1].page, boxes, (index) => (upload.picked = index + 1)),
    ),
    h(
      "ul.face-rows",
      faces.map((found, index) => faceRow(upload, found, index + 1, index + 1 === chosen)),
    ),
  );
}

function faceRow(upload, found, face, isChosen) {
  const form = { photo: upload.file, face };
  const enrol = async (person) => {
    const answer = await change("POST", "people", { form: { ...form, ...who(person), move: true } });
    if (!answer) return;
    const undo = answer.outcome === "added" && (() => change("DELETE", `faces/${answer.id}`));
    tell({ words: [`Saved this face as ${answer.name}.`, ...answer.notices].join(" "), undo });
  };
  const candidate = ({ name, person, photo, rate_in_words }) =>
    h(
      "li.candidate",
      { key: person },
      h("img", { src: facePicture(photo.id), alt: "" }),
      h(
        "div",
        h("strong", text(name)),
        h("p.small.muted", name === found.name ? rate_in_words : `No match. ${rate_in_words}`),
      ),
      h(
        "div.row",
        button("compact", () => enrol({ id: person }), "Confirm"),
        button("link", () => explain(name, "POST", "identify", { form: { ...form, name, ...settings } }), "Why?"),
      ),
    );
  const summary = h(
    "button.summary",
    { type: "button", "aria-expanded": isChosen, onclick: () => (upload.picked = face) },
    h("img", { src: found.portrait, alt: "" }),
    h("strong.clipped", { class: !found.name && "muted" }, text(found.name ?? "Unknown")),
  );
  const details =
    isChosen &&
    h(
      "div.stack",
      found.reason ? h("p.small.muted", found.reason) : null,
      h("ul", found.candidates.map(candidate)),
      found.name && h("p.small.muted", found.caution),
      nameField({
        key: `found ${upload.id} ${face}`,
        label: found.candidates.length ? "Someone else" : "Who is this?",
        onChoose: enrol,
      }),
    );
  return h("li", { key: face, class: isChosen && "chosen" }, summary, details);
}
