// The page's one source of truth about the gallery. Views keep no copy of it: they `read` what they show each time
// they are drawn, and whatever they read is fetched again when the gallery changes, by this page or any program.

import { call, url } from "./api.js";
import { redraw } from "./render.js";
import { resource } from "./resource.js";
import { alphabetical, plainWords } from "./words.js";

const POLL_MS = 1000;
const MESSAGE_MS = 9000;

export const gallery = {
  /** The answer of /api/status, or null before the first. */
  status: null,
  /** Why the server cannot be asked at the moment. */
  trouble: null,
  /** The outcome of the user's last change: its `words`, and `undo` or `retry` where they apply. */
  message: null,
  /** Rises with every change, and whenever a lost server is back. */
  revision: 0,
  /** The same, but it stands still for a scan's own changes. For what is costly to ask again. */
  calmRevision: 0,
};

let asked = 0;
let answered = 0;

export async function watchGallery() {
  if (!document.hidden || !gallery.status) await readStatus();
  setTimeout(watchGallery, POLL_MS);
}

/** `isOwn` says that the user has just changed something. */
export async function readStatus(isOwn = false) {
  const turn = (asked += 1);
  const [status, trouble] = await call("GET", "status", { query: { patient: !isOwn } }).then(
    (answer) => [answer, null],
    (error) => [gallery.status, error],
  );
  const isOvertaken = turn < answered;
  const isNew =
    trouble?.message !== gallery.trouble?.message || JSON.stringify(status) !== JSON.stringify(gallery.status);
  if (!isOwn && (isOvertaken || !isNew)) return;
  if (isOwn || gallery.trouble || status?.revision !== gallery.status?.revision) gallery.revision += 1;
  if (!isOvertaken) [answered, gallery.status, gallery.trouble] = [turn, status, trouble];
  if (isOwn || !isScanning()) gallery.calmRevision = gallery.revision;
  redraw();
}

export const isScanning = () => ["listing", "running", "sorting"].includes(gallery.status?.scan?.state);

/** A Resource with the current answer of a GET route. */
export const read = (path, query, revision = gallery.revision) =>
  resource(url(path, query), (signal) => call("GET", path, { query, signal }), revision);

/** A Resource with everyone, in alphabetical order, each with the plain `words` of their name. */
export const people = () =>
  resource(
    "people",
    async (signal) =>
      (await call("GET", "people", { query: { details: true }, signal }))
        .map((person) => ({ ...person, words: plainWords(person.name) }))
        .sort((a, b) => alphabetical(a.name, b.name)),
    gallery.revision,
  );

/** Sends a change and returns the answer. An answer that is a step is announced, with a way to undo it. */
export async function send(method, path, options) {
  try {
    const answer = await call(method, path, options);
    if (answer?.description) tell({ words: answer.description, undo: () => undo(answer.id) });
    return answer;
  } finally {
    await readStatus(true);
  }
}

/** As `send`, for a change that has no place of its own to show a failure. It then returns null. */
export function change(method, path, options) {
  return send(method, path, options).catch((error) => {
    tell({ error, retry: () => change(method, path, options) });
    return null;
  });
}

/** `decision` is one of `name`, `person`, `not_person`, `ignore`, `no_face` and `clear`. */
export const label = (faces, decision) => change("POST", "labels", { json: { faces, ...decision } });

/** For each face or group that the user has decided on, the first revision that shows the decision. */
const decided = new Map();

/** What a listing's item is known by: a face, a group or a photo. */
export const identityOf = ({ id, box, number }) => (box ? `face ${id}` : id ? `photo ${id}` : `group ${number}`);

/** Takes `items` off the screen at once, and not only when `changing` is done and the lists have been read again. */
export async function leaving(items, changing) {
  for (const item of items) decided.set(identityOf(item), Infinity);
  const step = await changing;
  for (const item of items) decided.set(identityOf(item), step ? gallery.revision : 0);
  return step;
}

export const hasLeft = (item, revision) => revision < decided.get(identityOf(item));

export async function undo(step) {
  const answer = await change("POST", "undo", { json: { step } });
  if (answer) tell({ words: `Undone: ${answer.undone.description}` });
}

export function tell(message) {
  gallery.message = message;
  if (message && !message.error) setTimeout(() => gallery.message === message && tell(null), MESSAGE_MS);
  redraw();
}
