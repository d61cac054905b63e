// All that the page shows follows from its address, so that every view can be shared and the back button works.

const DEFAULTS = { q: "", scope: "page", sort: "relevance", offset: 0, file: "", page: 0, as: "", view: "" };
const VALID = {
  scope: /^file$/,
  sort: /^(newest|oldest|name)$/,
  offset: /^\d{1,4}$/,
  file: /^[0-9a-f]{32}$/,
  page: /^\d{1,7}$/,
  as: /^text$/,
  view: /^status$/,
};

/** The changes that leave the choice of a hit to the list, and those that also go back to its start. */
export const NO_HIT = { file: "", page: 0 };
export const AFRESH = { ...NO_HIT, offset: 0, view: "" };

export function route() {
  const state = { ...DEFAULTS };
  for (const [name, value] of new URLSearchParams(location.search)) {
    if (name === "q" || (Object.hasOwn(VALID, name) && VALID[name].test(value))) {
      state[name] = typeof DEFAULTS[name] === "number" ? Number(value) : value;
    }
  }
  return state;
}

export function address(changes) {
  const entries = Object.entries({ ...route(), ...changes }).filter(([name, value]) => value !== DEFAULTS[name]);
  return entries.length ? `?${new URLSearchParams(entries)}` : "./";
}

/**
 * With `replace`, the step leaves no entry in the history. `note` says how the entry came about: it was `typed` at
 * some time, or it `covers` the list on a phone. Only the latter outlasts a further step.
 */
export function go(changes, { replace = false, note = null } = {}) {
  if (replace) history.replaceState(note ?? (history.state?.covers ? history.state : null), "", address(changes));
  else history.pushState(note, "", address(changes));
  dispatchEvent(new Event("route"));
}

export function onRoute(listener) {
  addEventListener("route", listener);
  addEventListener("popstate", listener);
}
