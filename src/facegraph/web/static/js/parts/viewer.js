// A stored photo, large, over the open view. Its faces are named and corrected here, and a missed one is drawn in.

import { facePicture, url } from "../core/api.js";
import { h } from "../core/dom.js";
import { change, label, read, send } from "../core/gallery.js";
import { local } from "../core/render.js";
import { go, href, overlayHref, route } from "../core/router.js";
import { baseName, counted, dateInWords, timeInWords } from "../core/words.js";
import { modal, openDialog, question } from "./dialogs.js";
import { nameField, who } from "./names.js";
import { stage } from "./stage.js";
import { toast } from "./toast.js";
import { explainFace } from "./why.js";
import { button, icon, iconButton, notice, shown, text } from "./widgets.js";

const [SCREEN_SIDE, ZOOMED_SIDE] = [2048, 8192];

/** The [photo, face] pairs of the grid that the viewer was opened from. */
let sequence = [];

const show = (photo, face, options) => go(overlayHref(face ? { photo, face } : { photo }), options);

export function openPhoto(photo, face, among) {
  sequence = among;
  show(photo, face);
}

export function viewer() {
  const [id, faceId] = ["photo", "face"].map((name) => Number(route.query.get(name)));
  if (!id) return null;
  const photo = read(`photos/${id}`);
  const drawing = local(`drawing ${id}`, () => ({ isOn: false }));
  const close = () => (drawing.isOn ? (drawing.isOn = false) : go(overlayHref(), { replace: true }));
  const exact = sequence.findIndex(([other, face]) => other === id && face === faceId);
  const index = exact >= 0 ? exact : sequence.findIndex(([other]) => other === id);
  const turn = (step) => index >= 0 && sequence[index + step] && show(...sequence[index + step], { replace: true });
  const onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step && !event.altKey && !event.target.value) turn(step);
  };
  const header = h(
    "header",
    iconButton("close", "Close", () => go(overlayHref(), { replace: true })),
    h(
      "div",
      h("h2.clipped", { title: photo.data?.file }, text(baseName(photo.data?.file ?? ""))),
      h("p.small.muted", photo.data?.taken && dateInWords(photo.data.taken)),
    ),
    index >= 0 && [
      iconButton("back", "Previous photo", () => turn(-1), { "aria-disabled": index === 0 }),
      iconButton("next", "Next photo", () => turn(1), { "aria-disabled": index === sequence.length - 1 }),
    ],
  );
  return modal(
    { label: "Photo", look: "viewer", close, onkeydown },
    header,
    shown(photo, (data) => body(data, faceId, drawing)),
    toast(),
  );
}

const isMarked = (face) => face.mark === "no face";

function body(photo, faceId, drawing) {
  const faces = photo.faces
    .map((face) => ({ time: null, ...face }))
    .sort((a, b) => isMarked(a) - isMarked(b) || a.page - b.page || a.box[0] - b.box[0]);
  const chosen = faces.find(({ id }) => id === faceId);
  const pick = (face) => show(photo.id, face.id, { replace: true });
  const canDraw = photo.is_served && !photo.is_film;
  return h(
    "div.viewer-body",
    picture(photo, faces, chosen, pick, drawing),
    h(
      "aside.stack",
      h(
        "div.row.spread",
        h("h3", counted(faces.filter((face) => !isMarked(face)).length, "face")),
        canDraw &&
          h(
            "button.compact",
            { type: "button", "aria-pressed": drawing.isOn, onclick: () => (drawing.isOn = !drawing.isOn) },
            icon("draw"),
            "Add a missed face",
          ),
      ),
      drawing.isOn && notice("info", "Drag a box around the face, from the hairline to the chin."),
      h(
        "ul.face-rows",
        faces.map((face) => faceRow(photo, face, face === chosen, pick)),
      ),
    ),
  );
}

function picture(photo, faces, chosen, pick, drawing) {
  const shownFace = chosen ?? faces[0];
  if (!photo.is_served) {
    const cause = photo.away
      ? "The photo is not where it was. Its faces and names are kept."
      : photo.indexed
        ? "The photo is outside the folders that “facegraph serve” was given, so only its faces are shown."
        : "Only the face was kept from this photo.";
    return h("div.unserved", shownFace && h("img", { src: facePicture(shownFace.id), alt: "" }), h("p.muted", cause));
  }
  const { page = 1, time = null } = shownFace ?? {};
  // In a film, a face's box belongs to its best moment, and not to the first, which is shown.
  const boxed = faces.filter((face) => face.page === page && !photo.is_film && (!isMarked(face) || face === chosen));
  const address = (side) => url(`photos/${photo.id}/picture`, { side, page, time });
  const size = read(`photos/${photo.id}/size`, { page, time }, 0);
  if (!size.data) return h("div.unserved", shown(size));
  const onDraw = async (box) => {
    drawing.isOn = false;
    const step = await change("POST", `photos/${photo.id}/faces`, { json: { box, page } });
    if (step) pick({ id: step.faces[0] });
  };
  return stage({
    key: `photo ${photo.id} ${page} ${time}`,
    picture: address(SCREEN_SIDE),
    sharper: address(ZOOMED_SIDE),
    alt: baseName(photo.file),
    width: size.data.width,
    height: size.data.height,
    faces: boxed.map((face) => ({
      box: face.box,
      label: face.name ?? (face.suggested && `${face.suggested}?`),
      look: face.name ? "named" : face.mark && "faint",
      isChosen: face === chosen,
    })),
    onPick: (index) => pick(boxed[index]),
    onDraw: drawing.isOn && onDraw,
    fillsScreen: true,
  });
}

function faceRow(photo, face, isChosen, pick) {
  const title =
    face.name ??
    (face.mark
      ? { ignored: "Ignored", "no face": "Not a face" }[face.mark]
      : face.suggested
        ? `${face.suggested}?`
        : "Unnamed");
  const where = face.time !== null ? `At ${timeInWords(face.time)}` : face.page > 1 && `Page ${face.page}`;
  const decide = (words, decision, look = "") => button(`compact ${look}`, () => label([face.id], decision), words);
  const isSuggested = face.suggested && !face.name && !face.mark;
  const summary = h(
    "button.summary",
    { type: "button", "aria-expanded": isChosen, onclick: () => pick(face) },
    h("img", { loading: "lazy", src: facePicture(face.id), alt: "" }),
    h(
      "span",
      h("strong.clipped", { class: !face.name && "muted" }, text(title)),
      where && h("span.small.muted", where),
    ),
  );
  const answers =
    isSuggested &&
    h(
      "div.row",
      decide("Yes", { person: face.suggested_person }, "primary"),
      decide("No", { not_person: face.suggested_person }),
      button("link", () => explainFace(face), "Why?"),
    );
  const corrections = isChosen && [
    nameField({
      key: `face ${face.id}`,
      label: face.name || isSuggested ? "Someone else" : "Who is this?",
      except: face.person,
      takesFocus: !face.name && !isSuggested && matchMedia("(hover: hover)").matches, // a phone's keyboard would hide the photo
      onChoose: (person) => label([face.id], who(person)),
    }),
    h(
      "div.row",
      face.name && [
        h("a.button.compact", { href: href("person", { id: face.person }) }, "All their photos"),
        decide("Not them", { not_person: face.person }),
      ],
      face.mark
        ? decide("Bring back", { clear: true })
        : photo.indexed && [decide("Ignore", { ignore: true }), decide("Not a face", { no_face: true })],
      !photo.indexed && button("compact danger", () => askToDelete(face), "Delete"),
    ),
  ];
  const reveal = (element) => element.scrollIntoView({ block: "nearest" });
  return h(
    "li",
    { key: face.id, class: isChosen && "chosen" },
    summary,
    answers,
    corrections && h("div.stack", { mounted: reveal }, corrections),
  );
}

/** A person's last face is refused, and the answer says why: deleting it would delete them. */
function askToDelete(face) {
  const work = async () => {
    await send("DELETE", `faces/${face.id}`, { query: { keep_person: true } });
    go(overlayHref(), { replace: true });
  };
  openDialog((close) =>
    question(
      { title: "Delete this face?", action: "Delete", look: "primary danger", work, close },
      h("p", "It is erased from the gallery. This cannot be undone."),
    ),
  );
}
