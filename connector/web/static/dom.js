// Building elements. Text only ever becomes text nodes, and the page's policy forbids every way to parse HTML.

import { sentence } from "./format.js";

const TOAST_MS = 4000;

export const byId = (id) => document.getElementById(id);

/** `make("p.muted", {title}, "text", child)`. Empty attributes and children are left out; `onclick` is a listener. */
export function make(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value) element.setAttribute(name, value);
  }
  return fill(element, ...children);
}

/** Replace an element's children. If the focus was on one with a `data-key`, it passes to the new one with that key. */
export function fill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (child) fragment.append(child);
  element.replaceChildren(fragment);
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
  return element;
}

const owners = new WeakMap();

/** The same, unless the text and its `owner` are as before: a selection survives, and a live region stays silent. */
export function update(element, owner, children) {
  const fresh = make("div", {}, ...children);
  if (fresh.textContent !== element.textContent || owners.get(element) !== owner) fill(element, [...fresh.childNodes]);
  owners.set(element, owner);
}

/** A name or path. The characters that reverse text, and so can disguise an extension, are made visible. */
export const named = (text) => make("bdi", {}, text.replace(/[\u202a-\u202e\u2066-\u2069]/g, "\ufffd"));

/** Text with marks, of which neighbours are joined. The server counts code points, and strings count UTF-16 units. */
export function marked(text, spans) {
  const points = Array.from(text);
  const marks = document.createDocumentFragment();
  let at = 0;
  for (const [start, end] of spans) {
    const [gap, match] = [points.slice(at, start).join(""), points.slice(start, end).join("")];
    if (at && gap === " ") marks.lastChild.append(gap, match);
    else marks.append(gap, make("mark", {}, match));
    at = end;
  }
  marks.append(points.slice(at).join(""));
  return marks;
}

export const message = (title, ...rest) => make("div.message", {}, make("h2", {}, title), ...rest);

export const explained = (error, remedy) => [error, remedy].filter(Boolean).map(sentence).join(" ");

/** A button that is off keeps the focus, which one that is `disabled` would lose. */
export const enable = (button, on) => button.setAttribute("aria-disabled", !on);

/** A click handler for a link within the page. With a modifier key, the browser opens the link as usual. */
export const plainClick = (handle) => (event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  handle(event);
};

/** A button within a sentence. */
export const action = (label, onclick) => make("button.action", { onclick: () => onclick() }, label);

/** Say a fault, or any `message`, for a few seconds. */
export function tell({ name, message: text, remedy }) {
  if (name === "AbortError") return;
  const note = make("p", {}, explained(text, remedy));
  fill(byId("toast"), note);
  setTimeout(() => note.remove(), TOAST_MS);
}
