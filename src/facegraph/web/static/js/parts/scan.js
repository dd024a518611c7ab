// The scan's progress, under the masthead of every view.

import { h } from "../core/dom.js";
import { change, gallery, isScanning, read } from "../core/gallery.js";
import { local } from "../core/render.js";
import { counted, number } from "../core/words.js";
import { dialog, openDialog } from "./dialogs.js";
import { portrait } from "./faces.js";
import { inPages } from "./listing.js";
import { button, icon, iconButton, shown, text } from "./widgets.js";

const [SHOWN_FACES, NEW_AT_ONCE] = [16, 3];

let isDismissed = false;

export const startScan = () => change("POST", "scan");

/** A scan that has finished is shown only where the view `wantsOutcome`. */
export function scanStrip(wantsOutcome) {
  const { scan } = gallery.status;
  if (isScanning()) isDismissed = false;
  if (!scan || isDismissed || (scan.state === "done" && !wantsOutcome)) return null;
  const { state, done, total, faces, latest, error } = scan;
  const progress = `${number(done)} of ${counted(total, "photo")}, ${counted(faces, "face")}`;
  const [title, detail] = {
    listing: ["Looking for photos", ""],
    running: ["Scanning", progress],
    paused: ["Paused", progress],
    sorting: ["Grouping the faces", progress],
    stopped: ["Stopped", progress],
    done: [
      "Scan finished",
      `${counted(gallery.status.counts.photos, "photo")}, ${counted(gallery.status.counts.faces, "face")}`,
    ],
    failed: ["The scan failed", error],
  }[state];
  const isOver = ["done", "failed", "stopped"].includes(state);
  return h(
    "section.scan",
    { "aria-label": "Scan" },
    h(
      "div",
      h("p", h("strong", { role: "status" }, title), " ", h("span.muted", detail)),
      h("div.arrivals", !isOver && arrivals(latest).map((id) => h("span", { key: id }, portrait(id)))),
      leftOutButton(scan),
      ["listing", "running"].includes(state) &&
        button("compact", () => change("POST", "scan/pause"), icon("pause"), "Pause"),
      ["paused", "failed", "stopped"].includes(state) && button("compact", startScan, icon("play"), "Resume"),
      isOver && iconButton("close", "Hide", () => (isDismissed = true)),
    ),
    !isOver && h("progress", { "aria-label": "Photos scanned", max: 1, value: total ? done / total : 0 }),
  );
}

/** A few of the newest faces join the row each time. All of them would be replaced before they had loaded. */
function arrivals(latest) {
  const row = local("arrivals", () => ({ faces: [] }));
  const newest = latest.filter((id) => id > (row.faces[0] ?? 0)).slice(0, NEW_AT_ONCE);
  return (row.faces = [...newest, ...row.faces].slice(0, SHOWN_FACES));
}

export function leftOutButton({ unreadable, passed_over }) {
  const words = unreadable
    ? `${counted(unreadable, "file")} could not be read`
    : passed_over.length > 0 && "Some files were passed over";
  return words && button("link", showLeftOut, words);
}

function showLeftOut() {
  const content = ({ unreadable, passed_over }) => {
    const { items, more } = inPages("unreadable", unreadable);
    return [
      passed_over.map((words) => h("p", words)),
      h(
        "ul.files.small",
        items.map(({ reason }) => h("li", text(reason))),
      ),
      more,
    ];
  };
  openDialog((close) =>
    dialog(
      { title: "Left out of the scan", close, look: "medium" },
      shown(read("scan", {}, gallery.status.scan.unreadable), content),
    ),
  );
}
