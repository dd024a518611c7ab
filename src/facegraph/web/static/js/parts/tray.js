// Several photos of one person: one shown large, where its face is picked, and all of them in a strip.

import { h } from "../core/dom.js";
import { counted } from "../core/words.js";
import { dropZone, pickFiles, takesFiles } from "./files.js";
import { NO_FACE, Upload, uploadStage } from "./upload.js";
import { icon, iconButton, notice, shown } from "./widgets.js";

export class Tray {
  uploads = [];
  #open = null;

  /** `faceOf(upload)` is the number of the face that counts, or null. `needsPick(upload)` says that the user must tell. */
  constructor({ faceOf, needsPick }) {
    Object.assign(this, { faceOf, needsPick });
  }

  add = (files) => {
    this.uploads.push(...files.map((file) => new Upload(file)));
    this.#open = null;
  };

  remove(upload) {
    upload.dispose();
    this.uploads = this.uploads.filter((other) => other !== upload);
  }

  dispose() {
    for (const upload of this.uploads) this.remove(upload);
  }

  /** "busy", "failed", "asking" or "ready". */
  stateOf(upload) {
    const { data, error } = upload.detection;
    if (!data) return error ? "failed" : "busy";
    if (!data.faces.length) return "failed";
    return this.needsPick(upload) ? "asking" : "ready";
  }

  /** `isLocked(upload)` keeps a photo from being removed. */
  view(title, isLocked = () => false) {
    const attributes = { role: "group", "aria-label": title, ...takesFiles(this.add) };
    if (!this.uploads.length) return h("div.tray", attributes, dropZone(title, this.add));
    const open =
      this.uploads.find((upload) => upload === this.#open) ??
      this.uploads.find((upload) => ["failed", "asking"].includes(this.stateOf(upload))) ??
      this.uploads.at(-1);
    return h(
      "div.tray.card",
      attributes,
      h("header", h("bdi.clipped", open.file.name)),
      h(
        "div.sheet",
        shown(open.detection, () => this.#sheet(open), "Looking for faces…"),
      ),
      this.#chooser(open),
      h(
        "ul.strip",
        this.uploads.map((upload) => this.#thumbnail(upload, upload === open, isLocked(upload))),
        h(
          "li",
          { key: "add" },
          iconButton("add", `Add to: ${title}`, () => pickFiles(this.add), { class: "more" }),
        ),
      ),
    );
  }

  #sheet(upload) {
    if (!upload.faces.length) return notice("error", NO_FACE);
    const number = this.faceOf(upload);
    const faces = upload.faces.map((face) => ({ ...face, isChosen: face.face === number }));
    return uploadStage(upload, faces[(number ?? 1) - 1].page, faces, (index) => (upload.picked = index + 1));
  }

  #chooser(upload) {
    if (upload.faces.length < 2) return null;
    const isAsking = this.stateOf(upload) === "asking";
    const options = upload.faces.map(({ face, portrait }) =>
      h(
        "button",
        { type: "button", "aria-pressed": face === this.faceOf(upload), onclick: () => (upload.picked = face) },
        h("img", { src: portrait, alt: `Face ${face}` }),
      ),
    );
    const words = `${counted(options.length, "face")}. ${isAsking ? "Which face do you mean?" : "Pick the one that you mean."}`;
    return h("div.chooser", h("p.small", { class: isAsking ? "asking" : "muted" }, words), h("div", options));
  }

  #thumbnail(upload, isOpen, isLocked) {
    const state = this.stateOf(upload);
    const portrait = upload.faces[this.faceOf(upload) - 1]?.portrait;
    const sign = { failed: "error", asking: "inconclusive", ready: "people" }[state];
    const { name } = upload.file;
    return h(
      "li",
      { key: upload.id, "data-state": state },
      h(
        "button.thumbnail",
        {
          type: "button",
          "aria-label": `Show ${name}`,
          title: name,
          "aria-pressed": isOpen,
          onclick: () => (this.#open = upload),
        },
        portrait ? h("img", { src: portrait, alt: "" }) : sign ? icon(sign) : h("span.spinner"),
      ),
      !isLocked && iconButton("close", `Remove ${name}`, () => this.remove(upload), { class: "corner" }),
    );
  }
}
