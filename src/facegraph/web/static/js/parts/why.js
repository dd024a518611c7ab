// "Why?": the evidence behind a suggestion or a candidate, in a dialog.

import { call, download } from "../core/api.js";
import { h } from "../core/dom.js";
import { gallery } from "../core/gallery.js";
import { resource } from "../core/resource.js";
import { dialog, openDialog } from "./dialogs.js";
import { result } from "./result.js";
import { shown } from "./widgets.js";

/** `route` has /evidence and /report beneath it, which both take `method` and `options`. */
export function explain(name, method, route, options) {
  openDialog((close) => {
    const load = (signal) => call(method, `${route}/evidence`, { ...options, signal });
    const saveReport = () => download("facegraph-report.html", method, `${route}/report`, options);
    const evidence = resource("why", load, gallery.calmRevision);
    const content = shown(evidence, (view) => result("why", view, saveReport), "Comparing the faces…");
    return dialog({ title: `Is this ${name}?`, close, look: "wide" }, h("div", content));
  });
}

export const explainFace = ({ id, suggested, suggested_person }) =>
  explain(suggested, "GET", `faces/${id}`, { query: { person: suggested_person } });
