// Ties the parts to the address and the controls.

import { byId, plainClick } from "./dom.js";
import { poll } from "./health.js";
import { chosen, phone, showHitCount, stepHit } from "./hits.js";
import { ZOOM_STEP, listenToKeys } from "./keys.js";
import { rotate, toggleZoom, zoomBy } from "./picture.js";
import { focusHit, showResults } from "./results.js";
import { AFRESH, NO_HIT, go, onRoute, route } from "./route.js";
import { current, follow, searchAgain } from "./search.js";
import { cite, goToPage, toggleText, turn, view } from "./viewer.js";

const TYPING_MS = 140;
const CORRECTING_MS = 2000;

const input = byId("query");

/** The timer of a keystroke that is not yet in the address. */
let typing;

function onAddress() {
  const state = route();
  const isFinding = !state.view && Boolean(state.q.trim() || state.file);
  if (!typing && input.value !== state.q) input.value = state.q;
  document.title = [state.view ? "Status" : state.q.trim(), "Pagedex"].filter(Boolean).join(" · ");
  const part = state.view || (isFinding ? "finder" : "welcome");
  for (const id of ["welcome", "finder", "status"]) byId(id).hidden = id !== part;
  byId("status-link").ariaCurrent = state.view ? "page" : null;
  byId("scope").querySelector(`[value=${state.scope}]`).checked = true;
  byId("sort").value = state.sort;
  follow(isFinding ? state : null);
  if (!isFinding) poll();
  render();
}

function render() {
  const [search, where] = [current(), chosen()];
  if (!search) return view(null, null);
  showResults(search, where);
  if (!search.shown) return;
  const wasCovered = phone.matches && !byId("viewer").hidden;
  view(search, where, route().as === "text");
  showHitCount();
  if (phone.matches && where && !wasCovered) byId("page-area").focus();
  if (wasCovered && !where) focusHit();
}

/** Typing on, or a prompt correction, changes the query's entry in the history. Any other query gets its own. */
function submit() {
  clearTimeout(typing);
  typing = undefined;
  const [{ q, view: other }, text, typed] = [route(), input.value, history.state?.typed];
  const isCorrection = Date.now() - typed < CORRECTING_MS && (text[0] === q[0] || (q.length === 1 && !text));
  const replace = Boolean(typed) && (text.startsWith(q) || isCorrection);
  if (text !== q || other) go({ ...AFRESH, q: text }, { replace, note: { typed: Date.now() } });
}

function back() {
  if (route().view) go({ view: "" });
  else if (!phone.matches || !route().file) focusInput();
  else if (history.state?.covers) history.back();
  else go(NO_HIT, { replace: true });
}

function focusInput() {
  input.focus();
  input.select();
}

const help = () => byId("help").showModal();

input.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(submit, TYPING_MS);
});

byId("search").addEventListener("submit", async (event) => {
  event.preventDefault();
  submit();
  if (current()?.shown) searchAgain();
  go(AFRESH, { replace: true });
  const search = current();
  await search?.answered;
  if (search === current() && !typing) focusHit();
});

byId("scope").addEventListener("change", ({ target }) => go({ ...AFRESH, scope: target.value }));
byId("sort").addEventListener("change", ({ target }) => go({ ...AFRESH, sort: target.value }));
byId("page-number").addEventListener("focus", ({ target }) => target.select());
byId("go-to-page").addEventListener("submit", (event) => {
  event.preventDefault();
  goToPage(byId("page-number").valueAsNumber);
  byId("page-area").focus();
});

const CLICKS = {
  home: plainClick(() => go({ ...AFRESH, q: "" })),
  "status-link": plainClick(() => go({ view: route().view ? "" : "status" })),
  "help-button": help,
  "show-filters": ({ target }) => target.setAttribute("aria-expanded", target.ariaExpanded !== "true"),
  close: back,
  "previous-hit": () => stepHit(-1),
  "next-hit": () => stepHit(1),
  "previous-page": () => turn(-1),
  "next-page": () => turn(1),
  "as-text": toggleText,
  "zoom-out": () => zoomBy(1 / ZOOM_STEP),
  "zoom-in": () => zoomBy(ZOOM_STEP),
  zoom: toggleZoom,
  rotate,
  cite,
};
for (const [id, action] of Object.entries(CLICKS)) byId(id).addEventListener("click", action);

listenToKeys({ "/": focusInput, "?": help, Escape: back });
byId("help-syntax").prepend(...[...byId("syntax").firstElementChild.cloneNode(true).children]);
document.addEventListener("visibilitychange", () => {
  poll();
  if (!document.hidden && current()?.shown) current().check();
});
phone.addEventListener("change", render);
addEventListener("search", render);
addEventListener("shown", showHitCount);
byId("page-area").addEventListener("scroll", showHitCount, { capture: true, passive: true });
onRoute(onAddress);
onAddress();
if (current()) poll();
if (!route().q && !route().view) input.focus();
