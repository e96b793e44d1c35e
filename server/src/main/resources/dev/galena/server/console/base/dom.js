const FOCUSABLE = "a[href], button, input, select, summary, [tabindex]";

/**
 * Makes an element, such as h("button.primary", {onclick}, "Run"). Children that are not nodes become text, and nothing
 * here parses markup. Attributes and children that are null, undefined or false are left out.
 */
export function h(selector, ...children) {
  const [name, ...classes] = selector.split(".");
  const [tag, id] = name.split("#");
  const element = document.createElement(tag);
  if (id) element.id = id;
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("aria-") && value != null) element.setAttribute(key, value);
    else if (value == null || value === false) continue;
    else if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key === "style") Object.assign(element.style, value);
    else element.setAttribute(key, value === true ? "" : value);
  }
  element.classList.add(...classes);
  element.append(...present(children));
  return element;
}

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([key, value]) => element.setAttribute(key, value));
  element.append(...children);
  return element;
}

/** Replaces an element's children. If one had the focus, the new child at the same position gets it. */
export function fill(element, ...children) {
  const place = [...element.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement);
  element.replaceChildren(...present(children));
  if (place >= 0) {
    const candidates = element.querySelectorAll(FOCUSABLE);
    candidates[Math.min(place, candidates.length - 1)]?.focus({ preventScroll: true });
  }
  return element;
}

/** Calls back once the element is on the page, and whenever its width changes. */
export function onWidth(element, callback) {
  let last = 0;
  new ResizeObserver(() => {
    const width = element.clientWidth;
    if (width > 0 && width !== last) {
      last = width;
      // In the next frame, since the callback may resize what is observed.
      requestAnimationFrame(() => callback(width));
    }
  }).observe(element);
}

function present(children) {
  return children.flat(Infinity).filter((child) => child != null && child !== false && child !== "");
}
