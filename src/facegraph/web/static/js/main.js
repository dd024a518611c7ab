// The page's frame, and which view fills it.

import { h } from "./core/dom.js";
import { gallery, people, readStatus, undo, watchGallery } from "./core/gallery.js";
import { mount } from "./core/render.js";
import { go, href, restorePlace, route, startRouter } from "./core/router.js";
import { dialogs } from "./parts/dialogs.js";
import { listenForFiles } from "./parts/files.js";
import { scanStrip } from "./parts/scan.js";
import { toast } from "./parts/toast.js";
import { viewer } from "./parts/viewer.js";
import { busy, failure, icon, iconButton } from "./parts/widgets.js";
import * as compare from "./views/compare.js";
import * as group from "./views/group.js";
import * as everyone from "./views/people.js";
import * as person from "./views/person.js";
import * as photos from "./views/photos.js";
import * as review from "./views/review.js";
import * as search from "./views/search.js";
import * as tools from "./views/tools.js";

/** The masthead's links: title, icon, and the views that stand under it. `take` gets dropped and pasted files. */
const SECTIONS = [
  [
    "Review",
    "review",
    {
      groups: { view: review.groups },
      singles: { view: review.singles },
      suggestions: { view: review.suggestions },
      ignored: { view: review.ignored },
      group,
    },
  ],
  ["People", "people", { people: everyone, person }],
  ["Photos", "photos", { photos }],
  ["Compare", "compare", { compare }],
  ["Search", "search", { search }],
  ["Tools", "tools", { tools }],
];

const openSection = () => SECTIONS.find(([, , views]) => Object.hasOwn(views, route.view));

function page() {
  const { status, trouble } = gallery;
  const lost =
    trouble &&
    h(
      "div.trouble",
      failure(trouble, () => readStatus()),
    );
  if (!status) return lost ?? busy("Opening the gallery…");
  if (!openSection())
    go(href(status.folders.length || status.counts.unnamed ? "groups" : "compare"), { replace: true });
  const [title, , views] = openSection();
  document.title = `${title} · facegraph`;
  people(); // every name field suggests them
  const photo = viewer();
  return [
    masthead(),
    lost,
    scanStrip(title === "Review"),
    h("main", { key: route.view }, views[route.view].view()),
    photo,
    dialogs(),
    !photo && toast(),
  ];
}

function masthead() {
  const { last_step: step } = gallery.status;
  const links = SECTIONS.map((section) => {
    const [title, iconName, views] = section;
    return h(
      "a",
      { href: href(Object.keys(views)[0]), "aria-current": section === openSection() ? "page" : null },
      icon(iconName),
      title,
    );
  });
  return h(
    "header.masthead",
    h(
      "div",
      h("span.brand", h("img", { src: "static/icon.svg", alt: "", width: 28, height: 28 }), "facegraph"),
      h("nav", { "aria-label": "Views" }, links),
      iconButton("undo", step ? `Undo: ${step.description}` : "Nothing to undo", undoLast, { "aria-disabled": !step }),
    ),
  );
}

const undoLast = () => gallery.status?.last_step && undo(gallery.status.last_step.id);

addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input") && event.target.value;
  if (event.key !== "z" || !(event.ctrlKey || event.metaKey) || event.shiftKey || event.repeat || isTyping) return;
  event.preventDefault();
  undoLast();
});

listenForFiles((files) => {
  if (!openSection()?.[2][route.view].take) go(href("search"));
  openSection()[2][route.view].take(files);
});
startRouter();
mount(document.getElementById("page"), page, restorePlace);
watchGallery();
