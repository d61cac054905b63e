// Ties the parts to the address, the controls and the keys.

import { get } from "./api.js";
import { byId, enable, plainClick } from "./dom.js";
import { at, choose, focusHit, hits, neighbour, open, phone, search, searched } from "./results.js";
import { AFRESH, NO_HIT, go, onRoute, route } from "./route.js";
import { poll } from "./status.js";
import { openOriginal, toggleText, turn, view, zoom } from "./viewer.js";

const TYPING_MS = 140;

const input = byId("query");

let typing;
let asked = "";
let searching = Promise.resolve(true);
/** The hit that next and previous count from. Turning pages leaves it as it is. */
let anchor = null;
/** Set while stepping over the edge of the list: which end of the new list to land on. */
let landing = null;

async function render() {
  const state = route();
  const finding = !state.view && Boolean(state.q.trim() || state.file);
  if (!typing && input.value !== state.q) input.value = state.q;
  document.title = [state.view ? "Status" : state.q.trim(), "Pagedex"].filter(Boolean).join(" · ");
  showOnly(state.view || (finding ? "finder" : "welcome"));
  byId("scope").querySelector(`[value=${state.scope}]`).checked = true;
  if (!finding) {
    asked = "";
    view(null);
    poll();
    return;
  }
  const request = JSON.stringify([state.q, state.scope, state.offset]);
  if (request !== asked) [asked, anchor, searching] = [request, null, search(state)];
  if ((await searching) && request === asked) showHit();
}

function showOnly(name) {
  for (const id of ["welcome", "finder", "status"]) byId(id).hidden = id !== name;
  byId("status-link").ariaCurrent = name === "status" ? "page" : null;
}

/** Where there is room, the best hit is shown until another is chosen. */
function showHit() {
  const [state, all] = [route(), hits()];
  const end = landing !== null && all.at(landing);
  landing = null;
  if (end) return go(at(end), { replace: true });
  const where = state.file ? state : !phone.matches && all.length > 0 && at(all[0]);
  const covered = phone.matches && !byId("viewer").hidden;
  if (indexOf(where) >= 0) anchor = where;
  view(where, searched(), state.as === "text");
  choose(where || anchor);
  enable(byId("previous-hit"), indexOf(anchor) > 0 || neighbour(-1) !== undefined);
  enable(byId("next-hit"), indexOf(anchor) < all.length - 1 || neighbour(1) !== undefined);
  if (phone.matches && where && !covered) byId("desk").focus();
  if (covered && !where) focusHit(anchor);
}

const indexOf = (where) => hits().findIndex((hit) => hit.file.id === where?.file && hit.page.number === where.page);

function step(by) {
  if (byId("finder").hidden || byId("list").ariaBusy) return;
  const hit = hits()[indexOf(anchor) + by];
  const offset = neighbour(by);
  if (hit) return open(hit);
  if (offset === undefined) return;
  landing = by > 0 ? 0 : -1;
  go({ offset }, { replace: true });
}

/** The first letter of a search makes an entry in the history, and the following ones change it. */
function submit() {
  clearTimeout(typing);
  typing = undefined;
  const { q, view: other } = route();
  if (input.value !== q || other) go({ ...AFRESH, q: input.value }, { replace: !other && history.state === "typed", note: "typed" });
}

function back() {
  if (route().view) go({ view: "" });
  else if (!phone.matches || !route().file) focusInput();
  else if (history.state === "covered") history.back();
  else go(NO_HIT, { replace: true });
}

function focusInput() {
  input.focus();
  input.select();
}

const help = () => byId("help").showModal();

const KEYS = {
  "/": focusInput,
  "?": help,
  j: () => step(1),
  k: () => step(-1),
  o: openOriginal,
  t: toggleText,
  z: zoom,
  ArrowDown: () => step(1),
  ArrowUp: () => step(-1),
  ArrowRight: () => turn(1),
  ArrowLeft: () => turn(-1),
  Escape: back,
};

/** Keys keep their usual meaning where they have one: in the search box, among radio buttons, and where they scroll. */
function isTaken({ key, target }) {
  const vertical = key === "ArrowDown" || key === "ArrowUp";
  if (target === input) return !vertical;
  if (!key.startsWith("Arrow")) return false;
  const desk = byId("desk");
  return byId("finder").hidden || target.type === "radio" || (target === desk && (vertical || desk.scrollWidth > desk.clientWidth));
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || byId("help").open) return;
  if (!Object.hasOwn(KEYS, event.key) || isTaken(event)) return;
  event.preventDefault();
  KEYS[event.key]();
});

input.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(submit, TYPING_MS);
});

byId("search").addEventListener("submit", async (event) => {
  event.preventDefault();
  if (!hits().length) asked = "";
  submit();
  history.replaceState(null, "");
  await render();
  focusHit(anchor);
});

byId("scope").addEventListener("change", (event) => go({ ...AFRESH, scope: event.target.value }));

const CLICKS = {
  home: plainClick(() => go({ ...AFRESH, q: "" })),
  "status-link": plainClick(() => go({ view: route().view ? "" : "status" })),
  "help-button": help,
  "show-filters": ({ target }) => target.setAttribute("aria-expanded", target.ariaExpanded !== "true"),
  close: back,
  "previous-hit": () => step(-1),
  "next-hit": () => step(1),
  "previous-page": () => turn(-1),
  "next-page": () => turn(1),
  "as-text": toggleText,
  zoom,
};
for (const [id, action] of Object.entries(CLICKS)) byId(id).addEventListener("click", action);

// A list that someone may be reading stays as it is; an empty one fills as soon as there is something to show.
addEventListener("indexed", () => {
  if (hits().length || byId("finder").hidden) return;
  asked = "";
  render();
});

byId("help-syntax").append(byId("syntax").firstElementChild.cloneNode(true));
document.addEventListener("visibilitychange", poll);
phone.addEventListener("change", render);
onRoute(render);
get("reader").then(({ name }) => byId("reader").append(name ?? ""), () => {});
render();
if (!byId("finder").hidden) poll();
if (!route().q && !route().view) input.focus();
