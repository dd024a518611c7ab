// Calls to the server. A refusal becomes an Error with the server's own words, and its fixed word as `kind`.

const BUSY_RETRIES = 5;
const UNREACHABLE =
  "The request did not get through. Check that “facegraph serve” runs and that the file still exists.";

/** The address of an API route. A list repeats its parameter. */
export function url(path, query = {}) {
  const parameters = new URLSearchParams(entries(query)).toString();
  return `api/${path}${parameters && "?"}${parameters}`;
}

export const facePicture = (id) => `api/faces/${id}/picture`;

/** The answer's JSON, or its file if `asFile`. The body is the `form` of fields and files, or `json`. */
export async function call(method, path, { query, form, json, signal, asFile } = {}) {
  const headers = json && { "Content-Type": "application/json" };
  const body = json ? JSON.stringify(json) : form && formData(form);
  for (let retries = 0; ; retries += 1) {
    const response = await fetch(url(path, query), { method, headers, body, signal }).catch((error) => {
      throw signal?.aborted ? error : new Error(UNREACHABLE);
    });
    if (response.ok) return asFile ? response.blob() : response.status === 204 ? {} : response.json();
    if (response.status !== 503 || retries === BUSY_RETRIES) {
      const { error, detail } = await response.json();
      throw Object.assign(new Error(detail), { kind: error });
    }
    await new Promise((resume) => setTimeout(resume, 1000 * response.headers.get("Retry-After")));
  }
}

let uploads = Promise.resolve();

/** One upload at a time, so that a hundred dropped photos leave the browser connections for everything else. */
export function uploadInTurn(path, form, signal) {
  const turn = uploads.then(() => call("POST", path, { form, signal }));
  uploads = turn.catch(() => {});
  return turn;
}

export async function download(name, method, path, options) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await call(method, path, { ...options, asFile: true }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

const entries = (fields) =>
  Object.entries(fields)
    .flatMap(([name, values]) => [values].flat().map((value) => [name, value]))
    .filter(([, value]) => value !== null && value !== undefined);

function formData(fields) {
  const body = new FormData();
  for (const entry of entries(fields)) body.append(...entry);
  return body;
}
