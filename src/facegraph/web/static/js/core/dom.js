// Views describe elements with `h`, and `patch` makes the document match. Strings always become text, never markup.

const SVG = "http://www.w3.org/2000/svg";
const PROPERTIES = new Set(["value", "checked"]);
const NOT_ATTRIBUTES = new Set(["key", "style", "mounted", "updated", "unmounted"]);

/**
 * h("button.primary", { onclick }, "Save"). The attributes are optional. Whatever is null or false is left out.
 * `key` identifies an element among its siblings. `mounted`, `updated` and `unmounted` are called with the element.
 */
export function h(selector, ...rest) {
  const hasAttributes = rest[0]?.constructor === Object;
  const attributes = hasAttributes ? rest.shift() : {};
  return new Description(selector, attributes, described(rest));
}

class Description {
  constructor(selector, attributes, children) {
    const [tag, ...names] = selector.split(".");
    this.tag = tag;
    this.children = children;
    this.identity = attributes.key === undefined ? selector : `${selector} ${attributes.key}`;
    this.attributes = { ...attributes, class: names.concat(attributes.class).filter(Boolean).join(" ") || null };
  }
}

const isPresent = (value) => value !== null && value !== undefined && value !== false;

function described(children, flat = []) {
  for (const child of children) {
    if (Array.isArray(child)) described(child, flat);
    else if (isPresent(child)) flat.push(child);
  }
  return flat;
}

const descriptions = new WeakMap();

/** `afterEvent` is called with whatever an event handler returns. */
export function patch(root, children, afterEvent) {
  const hooks = [];

  function listener(event) {
    afterEvent(descriptions.get(this).attributes[`on${event.type}`]?.(event));
  }

  function update(element, next) {
    const before = descriptions.get(element)?.attributes;
    const { style, mounted, updated } = next.attributes;
    descriptions.set(element, next);
    patchChildren(element, next.children);
    for (const name of Object.keys({ ...before, ...next.attributes })) {
      const value = next.attributes[name];
      if (name.startsWith("on")) {
        if (!before?.[name]) element.addEventListener(name.slice(2), listener, { passive: false });
      } else if (PROPERTIES.has(name)) {
        if (element[name] !== value) element[name] = value;
      } else if (value !== before?.[name] && !NOT_ATTRIBUTES.has(name)) setAttribute(element, name, value);
    }
    // The content security policy forbids style attributes, but not style properties.
    for (const entry of Object.entries(style ?? {})) element.style.setProperty(...entry);
    if (!before && mounted) hooks.push(() => mounted(element));
    if (updated) hooks.push(() => updated(element));
  }

  function patchNode(node, next) {
    if (next instanceof Description) update(node, next);
    else if (node.data !== `${next}`) node.data = next;
    return node;
  }

  function patchChildren(parent, wanted) {
    if (isUnmoved(parent, wanted)) {
      let node = parent.firstChild;
      for (const next of wanted) node = patchNode(node, next).nextSibling;
      return;
    }
    const spare = Map.groupBy(parent.childNodes, (node) => identity(descriptions.get(node)));
    const nodes = wanted.map((next) => spare.get(identity(next))?.shift() ?? create(parent, next));
    for (const node of [...spare.values()].flat()) {
      unmount(node);
      node.remove();
    }
    let place = parent.firstChild;
    for (const [index, node] of nodes.entries()) {
      patchNode(node, wanted[index]);
      // Moving an element would take the focus from it, so its siblings move around it.
      if (node === place || node.contains(document.activeElement)) place = node.nextSibling;
      else parent.insertBefore(node, place);
    }
  }

  patchChildren(root, described([children]));
  for (const hook of hooks) hook();
}

const identity = (node) => node?.identity ?? "#text";

/** The usual case, which needs no search. */
function isUnmoved(parent, wanted) {
  let node = parent.firstChild;
  for (const next of wanted) {
    if (!node || identity(descriptions.get(node)) !== identity(next)) return false;
    node = node.nextSibling;
  }
  return !node;
}

function create(parent, next) {
  if (!(next instanceof Description)) return document.createTextNode(next);
  const isDrawing = next.tag === "svg" || parent.namespaceURI === SVG;
  return isDrawing ? document.createElementNS(SVG, next.tag) : document.createElement(next.tag);
}

function setAttribute(element, name, value) {
  const isSpelledOut = name.startsWith("aria-") && typeof value === "boolean";
  if (isSpelledOut || isPresent(value)) element.setAttribute(name, value === true && !isSpelledOut ? "" : value);
  else element.removeAttribute(name);
}

function unmount(node) {
  descriptions.get(node)?.attributes.unmounted?.(node);
  node.childNodes.forEach(unmount);
}
