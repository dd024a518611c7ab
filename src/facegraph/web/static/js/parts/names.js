// Finding people by name, however it is spelled, and the field that suggests them.

import { facePicture } from "../core/api.js";
import { h } from "../core/dom.js";
import { people } from "../core/gallery.js";
import { local } from "../core/render.js";
import { plainWords } from "../core/words.js";
import { icon, text } from "./widgets.js";

const MOST_OPTIONS = 6;

/** Those whose name holds every typed word. */
export function matching(everyone, typed) {
  const wanted = plainWords(typed);
  return everyone.filter(({ words }) => wanted.every((part) => words.join("").includes(part)));
}

/** Whether `typed` is this person's name, but for case, accents and punctuation. */
export const isSpellingOf = (person, typed) =>
  person.name === typed.trim() || (person.words.length > 0 && person.words.join("") === plainWords(typed).join(""));

/** Enter takes the first option: a known spelling of the name, or else the name as typed. */
function optionsFor(typed, { except, knownOnly }) {
  if (!typed.trim()) return [];
  const found = matching(people().data ?? [], typed).filter(({ id }) => id !== except);
  const exact = found.filter(({ name }) => name === typed.trim());
  const spelled = exact.length ? exact : found.filter((person) => isSpellingOf(person, typed));
  const start = plainWords(typed)[0];
  const begins = (person) => person.words.some((word) => word.startsWith(start));
  const others = found
    .filter((person) => !spelled.includes(person))
    .sort((a, b) => begins(b) - begins(a) || b.confirmed - a.confirmed);
  return [...spelled, ...(exact.length || knownOnly ? [] : [{ name: typed.trim() }]), ...others].slice(0, MOST_OPTIONS);
}

/** The fields that name a chosen option to the API. Known people go by id, so a forgotten one is not made anew. */
export const who = ({ id, name }) => (id ? { person: id } : { name });

/** `onChoose` gets a person, or `{ name }` for a new one. The id `except` is not offered, nor with `knownOnly` a new name. */
export function nameField({
  key,
  label,
  onChoose,
  initial = "",
  newWords = "New person",
  takesFocus,
  choosesOnLeaving,
  ...offered
}) {
  const field = local(`name ${key}`, () => ({ typed: initial, active: 0, isOpen: false }));
  const options = field.isOpen ? optionsFor(field.typed, offered) : [];
  const listId = `names-${key}`.replaceAll(" ", "-");
  const choose = (option) => {
    Object.assign(field, { typed: "", isOpen: false });
    return onChoose(option);
  };
  const onkeydown = (event) => {
    const current = optionsFor(field.typed, offered); // the user may type faster than the page is drawn
    if (event.isComposing || !current.length) return;
    if (event.key === "Enter") {
      event.preventDefault();
      return choose(current[field.active] ?? current[0]);
    }
    const step = { ArrowDown: 1, ArrowUp: current.length - 1 }[event.key];
    if (step !== undefined) Object.assign(field, { isOpen: true, active: (field.active + step) % current.length });
    else if (event.key === "Escape" && field.isOpen) field.isOpen = false;
    else return;
    event.preventDefault();
  };
  const input = h("input", {
    role: "combobox",
    dir: "auto",
    autocomplete: "off",
    enterkeyhint: "done",
    placeholder: label,
    value: field.typed,
    "aria-label": label,
    "aria-autocomplete": "list",
    "aria-controls": listId,
    "aria-expanded": options.length > 0,
    "aria-activedescendant": options.length ? `${listId}-${field.active}` : null,
    oninput: ({ target }) => Object.assign(field, { typed: target.value, active: 0, isOpen: true }),
    onfocus: () => (field.isOpen = true),
    onblur: () => {
      field.isOpen = false;
      if (choosesOnLeaving && field.typed.trim() && document.hasFocus()) choose(optionsFor(field.typed, offered)[0]);
    },
    onkeydown,
    mounted: takesFocus && ((element) => queueMicrotask(() => (element.focus(), element.select()))),
  });
  const rows = options.map((option, index) =>
    h(
      "li",
      {
        id: `${listId}-${index}`,
        role: "option",
        "aria-selected": index === field.active,
        onclick: () => choose(option),
      },
      option.id ? h("img", { src: facePicture(option.cover), alt: "" }) : icon("add"),
      h("span.clipped", text(option.name)),
      !option.id && h("span.small.muted", newWords),
    ),
  );
  const keepFocus = (event) => event.preventDefault();
  return h(
    "div.name-field",
    { key },
    input,
    h("ul", { id: listId, role: "listbox", hidden: !rows.length, onmousedown: keepFocus }, rows),
  );
}
