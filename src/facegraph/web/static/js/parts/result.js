// A comparison. Its words are the library's own, so the screen and the report say the same. The figures fold away.

import { h } from "../core/dom.js";
import { local } from "../core/render.js";
import { href } from "../core/router.js";
import { baseName } from "../core/words.js";
import { scoreChart } from "./chart.js";
import { Task, icon, notice, toggle } from "./widgets.js";

/** Kept from one comparison to the next. */
const isShown = { map: true, points: false, figures: false };

/** `settings` are controls to fold away with the figures. */
export function result(key, { comparison, evidence, views }, saveReport, settings) {
  const { verdict, headline, summary, rate_in_words, next_step, likelihood_in_words, notices } = comparison;
  const saving = local(`report ${key}`, () => new Task());
  const header = h(
    "header",
    icon(verdict),
    h(
      "div",
      { role: "status" },
      h("h2", headline),
      summary
        .filter((words) => words !== likelihood_in_words)
        .map((words) =>
          h("p", { class: [words === rate_in_words && "rate", words === next_step && "next"] }, withCommands(words)),
        ),
      next_step.includes("facegraph models") &&
        h("p", h("a", { href: href("tools") }, "Or change the model under Tools.")),
    ),
    saving.button("", saveReport, icon("download"), "Download report"),
  );
  const figures = h(
    "details",
    { open: isShown.figures, ontoggle: ({ target }) => (isShown.figures = target.open) },
    h("summary", "Scores, methods and curves"),
    h(
      "div.columns",
      section(
        "This score among others",
        scoreChart(evidence.distributions),
        h("p.small.muted", evidence.distributions.in_words),
      ),
      section(
        "How it was scored",
        summary.includes(likelihood_in_words) && h("p.small", likelihood_in_words),
        h("p.small.muted", `${evidence.scored} ${evidence.illustration}`),
        settings,
      ),
    ),
  );
  return h(
    "div.card.result",
    { class: verdict },
    header,
    h(
      "div.stack.remarks",
      saving.failure(),
      notices.map((words) => notice("warning", words)),
    ),
    h(
      "div.columns",
      section(
        "Where the faces agree",
        facePair(views, evidence.landmark_pairs, [comparison.face_a, comparison.face_b]),
      ),
      h("div.stack", section("Part by part", partBars(evidence)), weights(comparison)),
    ),
    figures,
  );
}

const withCommands = (words) => words.split("`").map((part, index) => (index % 2 ? h("code", part) : part));
const section = (title, ...content) => h("section.stack", h("h3", title), content);
const legend = (kind, words) => h("span.key", { class: kind }, words);

/** `numbered` are the indices of the few point pairs to show. */
function facePair(views, numbered, faces) {
  const pictures = views.map(({ picture, overlay, points }, side) =>
    h(
      "figure",
      h(
        "div.layers",
        h("img", { src: picture, alt: `Compared face ${side + 1}`, class: isShown.map && "grey" }),
        isShown.map && h("img.map", { src: overlay, alt: "" }),
        isShown.points && pointLayer(numbered.map((index) => points[index])),
      ),
      h("figcaption.small.muted.clipped", baseName(faces[side].file)),
    ),
  );
  const layer = (name, label, ...words) =>
    h(
      "div.row.spread",
      toggle(label, isShown[name], (isOn) => (isShown[name] = isOn)),
      h("span.row.small.muted", words),
    );
  return [
    h("div.faces", pictures),
    h(
      "div",
      layer("map", "Agreement map", legend("agree", "Alike"), legend("differ", "Unlike")),
      layer(
        "points",
        "Matching points",
        numbered.length ? "Equal numbers mark spots that match" : "None beyond chance",
      ),
    ),
  ];
}

const pointLayer = (points) =>
  h(
    "svg.points",
    { viewBox: "0 0 100 100", "aria-hidden": true },
    points.map(([x, y], index) =>
      h("g", { transform: `translate(${100 * x} ${100 * y})` }, h("circle", { r: 3.2 }), h("text", index + 1)),
    ),
  );

function partBars({ parts, part_words, part_labels, covered }) {
  const rows = Object.entries(parts).map(([part, value]) => {
    const style = { left: `${50 + 50 * Math.min(value, 0)}%`, width: `${50 * Math.abs(value)}%` };
    const bar = !covered.includes(part) && h("span", { class: part_words[part], style });
    return h("li", h("span", part), h("span.bar", bar), h("span.muted", part_labels[part]));
  });
  const ends = h(
    "li.ends.small.muted",
    { "aria-hidden": true },
    h("span", "← as strangers"),
    h("span", "as one person →"),
  );
  return h("ul.parts", rows, ends);
}

function weights({ faces_a, faces_b }) {
  const rows = [faces_a, faces_b]
    .filter((faces) => faces.length > 1)
    .map((faces) =>
      h(
        "ul.weights.small",
        faces.map(({ file, weight, remark }) =>
          h("li", h("bdi.clipped", baseName(file)), h("span.muted", remark), h("span", `${Math.round(100 * weight)}%`)),
        ),
      ),
    );
  return rows.length > 0 && section("How much each photo counts", rows);
}
