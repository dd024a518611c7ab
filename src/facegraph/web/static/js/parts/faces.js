// Stored faces as tiles, and the decisions that every view offers on them.

import { facePicture } from "../core/api.js";
import { h } from "../core/dom.js";
import { change, label, leaving, people } from "../core/gallery.js";
import { baseName } from "../core/words.js";
import { grid, selectionBar } from "./grid.js";
import { nameField, who } from "./names.js";
import { openPhoto } from "./viewer.js";
import { explainFace } from "./why.js";
import { button, icon, iconButton, text } from "./widgets.js";

/** By the estimated share of strangers who look as much like the person. "Why?" gives the exact figure. */
const STRENGTHS = [
  [1e-6, "Strong match"],
  [1e-4, "Good match"],
  [Infinity, "Possible match"],
];

export const portrait = (id) => h("img", { loading: "lazy", src: facePicture(id), alt: "", draggable: "false" });

export const faceTile = (face) => ({
  label: `the face in ${baseName(face.file) || "an upload"}`,
  picture: portrait(face.id),
});

/** Opens a face's photo, with those of the `faces` around it as the previous and next. */
export const opener = (faces) => (face) =>
  openPhoto(
    face.photo,
    face.id,
    faces.map(({ photo, id }) => [photo, id]),
  );

/** An action on a list of faces. */
export const decide = (decision) => (faces) =>
  leaving(
    faces,
    label(
      faces.map(({ id }) => id),
      decision,
    ),
  );

export const action = (selection, run, look, ...words) => button(look, () => selection.spend(run), words);

export const nameSelection = (selection, words = "Name them") =>
  nameField({ key: "selection", label: words, onChoose: (person) => selection.spend(decide(who(person))) });

export const dismissals = (selection) => [
  action(selection, decide({ ignore: true }), "", "Ignore"),
  action(selection, decide({ no_face: true }), "", "Not a face"),
];

/** Each face is answered for the person who was suggested when the user looked at it. */
const review = (answer) => (faces) =>
  leaving(
    faces,
    change("POST", "suggestions", { json: { [answer]: faces.map((face) => [face.id, face.suggested_person]) } }),
  );
export const [confirm, reject] = [review("confirm"), review("reject")];

export function suggestionGrid(selection, { showsNames, section }) {
  const covers = new Map((showsNames && people().data?.map(({ id, cover }) => [id, cover])) || []);
  const tile = (face) => ({
    label: `${face.suggested}, suggested in ${baseName(face.file)}`,
    picture: [
      portrait(face.id),
      covers.has(face.suggested_person) &&
        h("img.likeness", { loading: "lazy", src: facePicture(covers.get(face.suggested_person)), alt: "" }),
    ],
    beneath: [
      showsNames && h("strong.clipped", { title: face.suggested }, text(face.suggested)),
      h("span.small.muted.clipped", STRENGTHS.find(([most]) => face.rate <= most)[1]),
      h(
        "div.answers",
        iconButton("check", `Confirm ${face.suggested}`, () => confirm([face]), { class: "yes", tabindex: -1 }),
        iconButton("close", `Reject ${face.suggested}`, () => reject([face]), { class: "no", tabindex: -1 }),
        h("button.link", { type: "button", tabindex: -1, onclick: () => explainFace(face) }, "Why?"),
      ),
    ],
  });
  const keys = { y: confirm, n: reject, i: decide({ ignore: true }), w: ([face]) => explainFace(face) };
  return [
    grid({ selection, tile, onOpen: opener(selection.items), selectsFirst: true, keys, section, look: "suggested" }),
    selectionBar(selection, () => [
      action(selection, confirm, "primary", icon("check"), "Confirm"),
      action(selection, reject, "", icon("close"), "Reject"),
      nameSelection(selection, "Someone else"),
      dismissals(selection),
    ]),
  ];
}
