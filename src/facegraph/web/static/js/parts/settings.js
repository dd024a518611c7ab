// The choice of a scoring method.

import { read } from "../core/gallery.js";
import { choice } from "./widgets.js";

const METHODS = {
  fused: "Neural network (the most accurate)",
  patches: "Small patches, with no network",
  cliques: "Matching points, with no network",
};

export function methodChoice(settings) {
  const { methods = [], method } = read("health", {}, 0).data ?? {};
  const options = methods.map((name) => [name, METHODS[name] ?? name]);
  return choice("Method", options, settings.method ?? method, (name) => (settings.method = name));
}
