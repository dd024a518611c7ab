// Compare: one or several photos on each side.

import { call, download } from "../core/api.js";
import { h } from "../core/dom.js";
import { gallery } from "../core/gallery.js";
import { resource } from "../core/resource.js";
import { result } from "../parts/result.js";
import { methodChoice } from "../parts/settings.js";
import { Tray } from "../parts/tray.js";
import { button, choice, empty, heading, shown } from "../parts/widgets.js";

const RATES = [
  [0.01, "1 in 100"],
  [0.001, "1 in 1,000"],
  [0.0001, "1 in 10,000"],
];
const WAITING = [
  ["failed", "A photo cannot be used", "Remove it, or add another."],
  ["asking", "Which face do you mean?", "Pick it in the group photo."],
  [
    "missing",
    "The verdict appears here",
    "Add a photo on each side. Several photos of one person give a surer answer.",
  ],
  ["busy", "The verdict appears here", "The photos are being read."],
];

const faceOf = (upload) => upload.picked ?? upload.detection.data?.subject ?? null;
const [first, second] = [1, 2].map(() => new Tray({ faceOf, needsPick: (upload) => !faceOf(upload) }));
const settings = { method: null, fmr: 0.001 };

/** Files that were aimed at neither side. Nothing is replaced or left out: two that come first are the two sides. */
export function take(files) {
  if (first.uploads.length) second.add(files);
  else if (files.length === 2 && !second.uploads.length)
    [first, second].forEach((tray, side) => tray.add([files[side]]));
  else first.add(files);
}

export function view() {
  const hasPhotos = first.uploads.length + second.uploads.length > 0;
  const startAgain = button("", () => [first, second].forEach((tray) => tray.dispose()), "Start again");
  return [
    heading("Compare", "See whether photos show the same person, and where the faces agree.", hasPhotos && startAgain),
    h("div.pair", first.view("First person"), second.view("Second person")),
    h("div.stack.outcome", outcome()),
  ];
}

const showVerdict = (element) => element.querySelector("header").scrollIntoView({ block: "nearest" });

function outcome() {
  const states = [first, second].flatMap((tray) =>
    tray.uploads.length ? tray.uploads.map((upload) => tray.stateOf(upload)) : "missing",
  );
  const waiting = WAITING.find(([state]) => states.includes(state));
  if (waiting) return empty("compare", ...waiting.slice(1));
  const [a, b] = [first.uploads, second.uploads];
  const form = {
    a: a.map(({ file }) => file),
    b: b.map(({ file }) => file),
    face_a: a.map(faceOf),
    face_b: b.map(faceOf),
    ...settings,
  };
  const asked = JSON.stringify([a.map(({ id }) => id), b.map(({ id }) => id), form.face_a, form.face_b]);
  const comparison = resource(
    `compare ${asked}`,
    (signal) => call("POST", "compare/evidence", { form, signal }),
    JSON.stringify([settings, gallery.status.model.name]),
  );
  const controls = h(
    "div.stack",
    methodChoice(settings),
    choice("Strangers who may be called “same”", RATES, settings.fmr, (fmr) => (settings.fmr = fmr)),
  );
  const saveReport = () => download("facegraph-report.html", "POST", "compare/report", { form });
  return [
    shown(
      comparison,
      (data) =>
        h(
          "div",
          { "aria-busy": comparison.isLoading, mounted: showVerdict },
          result("compare", data, saveReport, controls),
        ),
      "Comparing the faces…",
    ),
    comparison.error && controls,
  ];
}
