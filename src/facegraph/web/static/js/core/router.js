// The address says which view is open, such as #/person?id=3&photo=7, so that Back, reloads and links all work.

import { redraw } from "./render.js";
import { isAnythingLoading } from "./resource.js";

const OVERLAYS = ["photo", "face"];
const places = new Map();
let wantedPlace = null;

export const route = { view: "", query: new URLSearchParams(), place: "" };

export function href(view, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  return `#/${view}${pairs.length ? "?" : ""}${new URLSearchParams(pairs)}`;
}

/** The open view's address with the photo viewer over it, or without. */
export const overlayHref = (query) =>
  route.place + (query ? (route.place.includes("?") ? "&" : "?") + new URLSearchParams(query) : "");

export function go(address, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", address);
  readAddress();
}

export function startRouter() {
  history.scrollRestoration = "manual";
  history.replaceState(null, "", location.pathname + location.hash); // the token is in a cookie by now
  addEventListener("hashchange", readAddress);
  readAddress();
}

/** Returns to where the user left this view, once its content is there. */
export function restorePlace() {
  if (wantedPlace === null) return;
  scrollTo(0, wantedPlace);
  if (scrollY >= wantedPlace - 1 || !isAnythingLoading()) wantedPlace = null;
}

function readAddress() {
  const [view, query] = location.hash.replace(/^#\/?/, "").split("?");
  const own = new URLSearchParams(query);
  for (const name of OVERLAYS) own.delete(name);
  const place = `#/${view}${own.size ? "?" : ""}${own}`;
  if (place !== route.place) {
    places.set(route.place, scrollY);
    wantedPlace = places.get(place) ?? 0;
  }
  Object.assign(route, { view, place, query: new URLSearchParams(query) });
  redraw();
}
