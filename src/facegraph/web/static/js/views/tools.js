// Tools: what is done to the whole archive, each with one click.

import { download } from "../core/api.js";
import { h } from "../core/dom.js";
import { gallery, isScanning, send } from "../core/gallery.js";
import { counted } from "../core/words.js";
import { leftOutButton, startScan } from "../parts/scan.js";
import { Task, button, heading, icon, notice, text } from "../parts/widgets.js";

const tasks = { xmp: new Task(), list: new Task(), model: new Task() };
let sidecars = null;

const tool = (title, words, control, ...outcome) =>
  h(
    "section.card.tool",
    { "aria-label": title },
    h("div.row.spread", h("div", h("h2", title), h("p.muted", words)), control),
    outcome,
  );

export const view = () => [
  heading("Tools", ["Names are kept in ", text(gallery.status.gallery), "."]),
  h("div.stack", scanTool(), xmpTool(), listTool(), modelTool()),
  h(
    "p.small.muted",
    "Everything on this page can be done through ",
    h("a", { href: "openapi.json", target: "_blank" }, "the API"),
    ".",
  ),
];

function scanTool() {
  const { folders, scan, counts } = gallery.status;
  return tool(
    "Folders",
    folders.length
      ? "New and changed photos are found at each start."
      : "None was named. Start facegraph with your folder of photos: facegraph serve ~/Pictures",
    folders.length > 0 && !isScanning() && button("", startScan, "Scan again"),
    h(
      "ul",
      folders.map((folder) => h("li", text(folder))),
    ),
    counts.away > 0 &&
      notice("info", `${counted(counts.away, "photo")} cannot be found at the moment. Their faces and names are kept.`),
    scan && h("div", leftOutButton(scan)),
  );
}

function xmpTool() {
  const write = async () => (sidecars = await send("POST", "xmp"));
  return tool(
    "Names for your photo manager",
    "Writes confirmed names to XMP sidecar files beside the photos in those folders, for digiKam, Lightroom or Immich. No photo is changed.",
    gallery.status.folders.length > 0 && tasks.xmp.button("", write, tasks.xmp.isRunning ? "Writing…" : "Write XMP"),
    tasks.xmp.failure(),
    sidecars &&
      !tasks.xmp.isRunning && [
        notice(
          "done",
          `Wrote ${counted(sidecars.written, "sidecar")}.${sidecars.unchanged ? ` ${counted(sidecars.unchanged, "was", "were")} up to date.` : ""}`,
        ),
        sidecars.failed.length > 0 &&
          h(
            "ul.files.small",
            sidecars.failed.map(({ reason }) => h("li", text(reason))),
          ),
      ],
  );
}

const listTool = () =>
  tool(
    "A list for a spreadsheet",
    "One row for each named or suggested face, with its photo.",
    tasks.list.button("", () => download("faces.csv", "GET", "export"), icon("download"), "Export list"),
    tasks.list.failure(),
  );

function modelTool() {
  const { name, stronger, download, changing_to, error } = gallery.status.model;
  const use = (model) => () => send("POST", "model", { json: { name: model } });
  const isStronger = name === stronger;
  return tool(
    "The stronger model",
    isStronger
      ? `${stronger} is in use.`
      : [
          `${stronger} recognises more faces than the ${name} model, and is slower. Your names and corrections stay. `,
          download,
        ],
    !changing_to &&
      (isStronger
        ? tasks.model.button("", use("built-in"), "Use the built-in model")
        : tasks.model.button("", use(stronger), `Use ${stronger}`)),
    changing_to &&
      notice("info", `Changing to ${changing_to}. Every stored face is described again, which can take some minutes.`),
    error && notice("error", error),
    tasks.model.failure(),
  );
}
