// The list of hits, grouped by file.

import { get, latest } from "./api.js";
import { byId, explained, fill, make, marked, message, named, plainClick } from "./dom.js";
import { showFacets } from "./facets.js";
import { counted, day, details, number, place } from "./format.js";
import { AFRESH, NO_HIT, address, go, route } from "./route.js";

const FILES = 10;
const PAGES = 3;
const MORE_PAGES = 100;
const MOST = 10_000;

const list = byId("list");
const nextSignal = latest();
const NOTHING = { query: "", files: [], total: 0 };

/** What the list shows. `query` is what was really searched, and each of `files` is a list of hits. */
let shown = NOTHING;

export const phone = matchMedia("(width < 50rem)");
export const searched = () => shown.query;
export const hits = () => shown.files.flat();
export const at = (hit) => ({ file: hit.file.id, page: hit.page.number });

/** Search and show. Resolves to false if a later search has taken over. */
export async function search({ q, scope, offset }) {
  const signal = nextSignal();
  const ask = async (query) => ({ query, ...(await get("search", { q: query, scope, offset, limit: FILES, pages: PAGES }, signal)) });
  list.setAttribute("aria-busy", true);
  try {
    let found = await ask(q);
    if (!found.total_files && /(^|\s)[\p{L}\p{N}]{2,}$/u.test(q)) {
      const begun = await ask(`${q}*`); // the last word may be half typed
      if (begun.total_files) found = begun;
    }
    show(found, { q, scope, offset });
  } catch (fault) {
    if (signal.aborted) return false;
    showFault(fault);
  }
  list.removeAttribute("aria-busy");
  list.scrollTop = 0;
  return true;
}

function show(found, { q, scope, offset }) {
  const files = [...Map.groupBy(found.hits, (hit) => hit.file.id).values()];
  shown = { query: found.query, scope, offset, files, total: found.total_files };
  showFacets(found.facets, found.cut_facets);
  const counts = [make("strong", {}, counted(found.total_pages, "page")), ` in ${counted(found.total_files, "file")}`];
  const widened = found.query !== q && [", for ", make("code", {}, found.query.split(/\s/).at(-1))];
  fill(byId("summary"), found.total_files ? counts : "No results", widened);
  if (files.length) fill(list, make("ol", {}, files.map(fileItem)), found.total_files > FILES && paging());
  else fill(list, nothingFound());
}

function showFault(fault) {
  shown = NOTHING;
  showFacets({});
  fill(byId("summary"), "No results");
  const title = fault.status === 400 ? "This search cannot be run" : "Searching is not possible right now";
  fill(list, message(title, make("p", { role: "alert" }, explained(fault.message, fault.remedy))));
}

function nothingFound() {
  const offer = (text, changes) => make("button.button", { onclick: () => go({ ...AFRESH, ...changes }) }, text);
  if (shown.total) return message("The results end before this", offer("Go to the first", {}));
  const wider = shown.scope === "page" && /\S\s+\S/.test(shown.query);
  return message(
    "No page matches",
    make("p", {}, `All the words must be ${shown.scope === "page" ? "on one page" : "in one file"}. Try fewer, or other spellings.`),
    wider && offer("Find them anywhere in a file", { scope: "file" }),
  );
}

function fileItem(pages, rank) {
  const [{ file, path, source, title, copies, matching_pages: matching }] = pages;
  const folder = source + path.virtual.slice(0, -file.filename.length - 1).replace(/!$/, "");
  const about = [title, folder, day(file.last_modified)].filter(Boolean);
  const rest = matching - pages.length;
  return make(
    "li.file",
    {},
    make(
      "header",
      {},
      make("span.kind", { "data-kind": file.extension, "aria-hidden": "true" }, file.extension?.slice(0, 4) ?? "file"),
      make(
        "div",
        { title: path.real },
        make("h2", {}, named(file.filename)),
        make("p", {}, about.map((part, index) => [index && " · ", named(part)])),
      ),
    ),
    make("ol", {}, pages.map(hitItem)),
    rest > 0 && pages.length < MOST && make("button.more", { onclick: (event) => expand(rank, event.target) }, counted(rest, "more page")),
    copies.length && make(
      "details.copies",
      {},
      make("summary", {}, counted(copies.length, "identical copy", "identical copies")),
      make("ul", {}, copies.map((copy) => make("li", {}, named(copy)))),
    ),
  );
}

function hitItem(hit) {
  const link = { href: address(at(hit)), "data-key": keyOf(at(hit)), onclick: plainClick(() => open(hit)) };
  return make(
    "li",
    {},
    make(
      "a.hit",
      link,
      make("p.place", {}, make("strong", {}, place(hit.page)), " ", named(details(hit.page))),
      make("p.snippet", { dir: "auto" }, marked(hit.snippet, hit.highlights)),
    ),
  );
}

/** On a phone the page covers the list, so the back button should uncover it. */
export function open(hit) {
  const covers = phone.matches && !route().file;
  go(at(hit), { replace: !covers, note: "covered" });
}

/** Show more of one file's pages. If the index has changed and another file has its rank, search again. */
async function expand(rank, button) {
  const before = shown;
  const known = before.files[rank];
  const pages = Math.min(known.length + MORE_PAGES, MOST);
  try {
    const found = await get("search", { q: before.query, scope: before.scope, offset: before.offset + rank, limit: 1, pages, facets: false });
    if (shown !== before) return;
    if (found.hits[0]?.file.id !== known[0].file.id) {
      await search(route());
    } else {
      shown.files[rank] = found.hits;
      const item = fileItem(found.hits, rank);
      button.closest(".file").replaceWith(item);
      item.querySelectorAll(".hit")[known.length]?.focus({ preventScroll: true });
    }
    dispatchEvent(new Event("route"));
  } catch (fault) {
    fill(button, explained(fault.message, "try again"));
  }
}

/** The offset of the next (1) or previous (-1) part of the results, if there is one. */
export function neighbour(step) {
  const offset = Math.max(shown.offset + step * FILES, 0);
  return offset !== shown.offset && offset < shown.total && offset + FILES <= MOST ? offset : undefined;
}

function paging() {
  const button = (text, step) => {
    const offset = neighbour(step);
    const onclick = () => offset !== undefined && go({ ...NO_HIT, offset });
    return make("button.button", { onclick, "data-key": text, "aria-disabled": String(offset === undefined) }, text);
  };
  const range = `Files ${number(shown.offset + 1)}–${number(shown.offset + shown.files.length)} of ${number(shown.total)}`;
  return make("nav.paging", { "aria-label": "Paging" }, button("Previous", -1), make("span.muted", {}, range), button("Next", 1));
}

const keyOf = ({ file, page }) => `${file}:${page}`;

/** Mark the hit at this place, and none if it is not one. */
export function choose(where) {
  const [old, link] = [list.querySelector("[aria-current]"), where && list.querySelector(`[data-key="${keyOf(where)}"]`)];
  if (old === link) return;
  old?.removeAttribute("aria-current");
  link?.setAttribute("aria-current", true);
  link?.scrollIntoView({ block: "nearest" });
  if (document.activeElement.matches(".hit")) link?.focus({ preventScroll: true });
}

export const focusHit = (where) =>
  ((where && list.querySelector(`[data-key="${keyOf(where)}"]`)) || list.querySelector(".hit"))?.focus();
