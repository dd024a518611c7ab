// Renaming, merging and forgetting a person.

import { facePicture } from "../core/api.js";
import { h } from "../core/dom.js";
import { change, gallery, people, read, send, tell } from "../core/gallery.js";
import { go, href } from "../core/router.js";
import { counted } from "../core/words.js";
import { dialog, openDialog, question } from "./dialogs.js";
import { portrait } from "./faces.js";
import { nameField } from "./names.js";
import { shown, text } from "./widgets.js";

const SHOWN_FACES = 16;

export function askToRename(id) {
  openDialog((close) => {
    const person = people().data?.find((other) => other.id === id);
    if (!person) return close();
    const onChoose = (other) => {
      close();
      return other.id ? askToMerge(person, other) : change("PATCH", `people/${id}`, { json: { name: other.name } });
    };
    return dialog(
      { title: "Rename or merge", close, look: "naming" },
      h("p.muted", "Type the new name. Choose someone else's to make the two one person."),
      nameField({
        key: "rename",
        label: "Name",
        initial: person.name,
        except: id,
        newWords: "Rename",
        takesFocus: true,
        onChoose,
      }),
    );
  });
}

function askToMerge(person, other) {
  const work = async () => {
    await send("PATCH", `people/${person.id}`, { json: { into: other.id } });
    go(href("person", { id: other.id }), { replace: true });
  };
  const card = ({ cover, name, confirmed }) =>
    h(
      "figure",
      h("img", { src: facePicture(cover), alt: "" }),
      h("figcaption", h("strong", text(name)), h("p.small.muted", counted(confirmed, "photo"))),
    );
  openDialog((close) =>
    question(
      { title: "Are they one person?", action: "Merge", work, close },
      h("div.two-people", card(person), card(other)),
      h("p", "All of the photos will be under ", h("strong", text(other.name)), "."),
    ),
  );
}

export function askToForget({ id, name }) {
  const work = async () => {
    await send("DELETE", `people/${id}`);
    tell({ words: `Forgot ${name}` });
    go(href("people"), { replace: true });
  };
  openDialog((close) => {
    const erasure = read(`people/${id}/erasure`, {}, gallery.calmRevision);
    const content = ({ confirmed, matching, faces, beyond_reach }) => [
      h(
        "p",
        `This erases the name, ${counted(confirmed, "confirmed face")} and ${counted(matching, "other face")} like them. It cannot be undone, and scanning will not bring them back.`,
      ),
      h("div.few-faces", faces.slice(0, SHOWN_FACES).map(portrait)),
      h(
        "ul.small.muted.bullets",
        beyond_reach.map((words) => h("li", words)),
      ),
    ];
    return question(
      { title: `Forget ${name}?`, action: "Forget", look: "primary danger", work: erasure.data && work, close },
      shown(erasure, content, "Finding what will go…"),
    );
  });
}
