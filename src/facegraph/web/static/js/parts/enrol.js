// Adding photos from the user's disk to a new or known person. Each dialog has photos of its own.

import { h } from "../core/dom.js";
import { people, send, tell } from "../core/gallery.js";
import { redraw } from "../core/render.js";
import { counted } from "../core/words.js";
import { dialog, openDialog } from "./dialogs.js";
import { nameField, who } from "./names.js";
import { Tray } from "./tray.js";
import { Task, button, notice, text } from "./widgets.js";

/** Without an `id`, the dialog asks for the name. */
export function askToEnrol(id, files) {
  // Unless the user picks a face, the gallery does: the one that matches the person, as on the command line.
  const undecided = new Set();
  const tray = new Tray({
    faceOf: (upload) => upload.picked ?? (upload.faces.length === 1 ? 1 : null),
    needsPick: (upload) => undecided.has(upload) && !upload.picked,
  });
  const task = new Task();
  const remarks = [];
  let person = id ? { id } : null;
  let sending = null;
  let added = 0;
  tray.add(files);

  async function enrol(close) {
    if (!person) throw Object.assign(new Error("Type the person's name first."), { kind: "invalid_input" });
    // The tray is asked anew for each photo, so one that was removed meanwhile is not sent.
    const next = () => tray.uploads.find((upload) => ["ready", "busy"].includes(tray.stateOf(upload)));
    while ((sending = next())) {
      redraw();
      try {
        const answer = await send("POST", "people", {
          form: { ...who(person), photo: sending.file, face: sending.picked },
        });
        remarks.push(...answer.notices);
        added += answer.outcome === "unchanged" ? 0 : 1;
        tray.remove(sending);
        tell({ words: `Added ${counted(added, "photo")} of ${answer.name}` });
      } catch (error) {
        if (error.kind !== "several_faces") throw error;
        undecided.add(sending);
      } finally {
        sending = null;
      }
    }
    if (!tray.uploads.length && !remarks.length) close();
  }

  openDialog((closeDialog) => {
    const close = () => {
      tray.dispose();
      closeDialog();
    };
    const name = people().data?.find((other) => other.id === person?.id)?.name ?? person?.name;
    const naming = person
      ? h(
          "p.row.chosen-name",
          h("strong", text(name)),
          !task.isRunning && button("link", () => (person = null), "Change"),
        )
      : nameField({
          key: "enrol",
          label: "Name",
          takesFocus: true,
          choosesOnLeaving: true,
          onChoose: (chosen) => (person = chosen),
        });
    return dialog(
      { title: id ? `Add photos of ${name}` : "Add a person", close, look: "medium enrol" },
      !id && naming,
      tray.view("Their photos", (upload) => upload === sending),
      h(
        "p.small.muted",
        "Only the face is kept. In a group photo it is the one that matches, unless you pick another.",
      ),
      remarks.map((words) => notice("warning", words)),
      task.failure(),
      h(
        "div.row.actions",
        button("", close, added ? "Close" : "Cancel"),
        tray.uploads.length > 0 &&
          task.button("primary", () => enrol(close), `Add ${counted(tray.uploads.length, "photo")}`),
      ),
    );
  });
}
