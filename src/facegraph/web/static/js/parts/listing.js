// Long lists come a page at a time, as the user scrolls towards their end.

import { h } from "../core/dom.js";
import { hasLeft, identityOf, read } from "../core/gallery.js";
import { url } from "../core/api.js";
import { local, redraw } from "../core/render.js";
import { button } from "./widgets.js";

/** How far each list has been scrolled. It outlives the view, so that Back finds its place. */
const pageCounts = new Map();

const pageCount = (key) => pageCounts.get(key) ?? 1;

/** Asks for the next page when it comes near the screen. */
function moreButton(key) {
  const count = pageCount(key);
  const more = () => {
    pageCounts.set(key, count + 1);
    redraw();
  };
  const { observer } = local(`more ${key} ${count}`, () => {
    const observer = new IntersectionObserver((entries) => entries.at(-1).isIntersecting && more(), {
      rootMargin: "900px",
    });
    return { observer, dispose: () => observer.disconnect() };
  });
  return h(
    "div.more-row",
    { key: `${key} ${count}`, mounted: (element) => observer.observe(element) },
    button("", more, "Show more"),
  );
}

/** A listing route, like a Resource. Its data has the `items` so far, the `total`, and `more` to put after them. */
export function listing(path, query = {}, limit = 96) {
  const key = url(path, query);
  const pages = Array.from({ length: pageCount(key) }, (_, page) =>
    read(path, { ...query, offset: page * limit, limit }),
  );
  const failed = pages.find((page) => page.error);
  if (failed || !pages[0].data) return failed ?? pages[0];
  // Pages arrive one by one, so for a moment an item can be on two of them.
  const present = pages.flatMap(
    ({ data, dataVersion }) => data?.items.filter((item) => !hasLeft(item, dataVersion)) ?? [],
  );
  const items = new Map(present.map((item) => [identityOf(item), item]));
  const { total } = pages[0].data;
  if (!items.size && pages[0].data.items.length) return { data: null }; // the next ones are on their way
  const hasMore = pages.at(-1).data && pages.length * limit < total;
  return { data: { items: [...items.values()], total, more: hasMore && moreButton(key) } };
}

/** The same for a list that the page has whole. */
export function inPages(key, all, limit = 96) {
  const items = all.slice(0, pageCount(key) * limit);
  return { items, more: items.length < all.length && moreButton(key) };
}
