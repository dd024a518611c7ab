// Where a score falls among those of strangers and of true pairs.

import { h } from "../core/dom.js";

export function scoreChart({ edges, strangers, true_pairs, score, same_from, different_below }) {
  const [low, high] = [edges[0], edges.at(-1)];
  const place = (value) => 100 * Math.min(Math.max((value - low) / (high - low), 0), 1);
  const curve = (shares, kind) => {
    const heights = smoothed(shares);
    const tallest = Math.max(...heights) || 1;
    const corners = heights.map(
      (share, bin) => `${place((edges[bin] + edges[bin + 1]) / 2)},${100 - (96 * share) / tallest}`,
    );
    return h("polygon", { class: kind, points: `0,100 ${corners.join(" ")} 100,100` });
  };
  const zones = [
    ["different", low, different_below],
    ["inconclusive", different_below, same_from],
    ["same", same_from, high],
  ];
  return h(
    "figure.chart",
    h(
      "div.plot",
      { style: { "--at": `${place(score)}%` } },
      h("span.flag.small", "These photos"),
      h(
        "svg",
        { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true },
        curve(strangers, "differ"),
        curve(true_pairs, "agree"),
      ),
    ),
    h(
      "div.zones",
      zones.map(([verdict, from, to]) =>
        h("span", { class: verdict, style: { width: `${place(to) - place(from)}%` } }),
      ),
    ),
    h(
      "figcaption.small.muted",
      h(
        "div.row.spread",
        zones.map(([verdict]) => h("span.key.zone", { class: verdict }, verdict)),
      ),
    ),
    h("div.row.small.muted", h("span.key.differ", "Scores of strangers"), h("span.key.agree", "Scores of one person")),
  );
}

/** The calibration's tables are piecewise linear, which would show as steps. */
const smoothed = (shares) =>
  shares.map((share, bin) => ((shares[bin - 1] ?? 0) + 2 * share + (shares[bin + 1] ?? 0)) / 4);
