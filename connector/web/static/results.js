// The list of hits, grouped by file.

import { action, byId, explained, fill, make, marked, message, named, plainClick, tell } from "./dom.js";
import { narrowed, once, showFacets } from "./facets.js";
import { counted, day, details, number, place } from "./format.js";
import { at, open } from "./hits.js";
import { showRemarks, widerScope } from "./remarks.js";
import { AFRESH, NO_HIT, address, go } from "./route.js";
import { FILES, MOST, searchAgain } from "./search.js";

const list = byId("list");

/** The outcome that the list was drawn from, and how many of its files were unfolded then. */
let drawn = {};

/** Until a search has its answer, the one before stays. `where` is the page that is open, if any. */
export function showResults(search, where) {
  list.ariaBusy = search.shown ? null : "true";
  if (!search.shown) return;
  const isUnlisted = where && search.best(where.file)?.every((hit) => hit.page.number !== where.page);
  if (isUnlisted && search.hitAt(where)) search.unfolded.add(where.file);
  showRemarks(search);
  if (drawn.shown !== search.shown) {
    showSummary(search);
    showFacets(search.found);
    list.scrollTop = 0;
  }
  if (drawn.shown !== search.shown || drawn.unfolded !== search.unfolded.size) {
    const files = search.files.map((best) => fileItem(search, best));
    fill(list, files.length ? [make("ol", {}, files), search.found.total_files > FILES && paging(search)] : withoutHits(search));
  }
  drawn = { shown: search.shown, unfolded: search.unfolded.size };
  if (where) choose(where);
}

function showSummary({ found, request: { scope, sort } }) {
  const counts = found?.total_files && [
    make("strong", {}, counted(found.total_pages, "page")),
    ` in ${counted(found.total_files, "file")}`,
    found.prefix && [", for ", make("code", {}, `${found.prefix}*`)],
  ];
  fill(byId("summary"), counts || (found ? found.query && "No results" : "Not searched"));
  byId("csv").hidden = byId("sort").hidden = !counts;
  if (counts) byId("csv").href = `api/search.csv?${new URLSearchParams({ q: found.query, match: found.match, scope, sort })}`;
}

function withoutHits(search) {
  const { found, fault } = search.shown;
  if (fault) {
    const cause = make("p", { role: "alert" }, explained(fault.message, fault.remedy));
    return fault.status === 400 ? message("This search cannot be run", cause) : message("Searching is not possible right now", cause, action("Try again", searchAgain));
  }
  if (!found.query) return message("Type above to search");
  if (found.total_files) return message("The results end before this", action("Go to the first", () => go(AFRESH)));
  return message("No page matches", make("p", {}, found.filters.length ? "Try other words, or remove a filter." : "Try other words or spellings."), widerScope(search));
}

function fileItem(search, best) {
  const [{ file, path, source, title, date, copies, matching_pages: matching, folder_filters: filters }] = best;
  const isUnfolded = search.unfolded.has(file.id);
  const folder = source + (path.folder ?? "/").replace(/\/$/, "");
  const container = file.parent_id && path.virtual.slice(path.folder.length, path.virtual.lastIndexOf("!/")).replace(/^\//, "");
  const inFolder = narrowed(search.found, filters);
  const about = [
    make("a", { href: address(inFolder), title: "Search only in this folder", onclick: plainClick(once(() => go(inFolder))) }, named(folder)),
    container && named(`in ${container}`),
    make("time", { datetime: date, title: new Date(date).toUTCString() }, day(date)),
    title && named(title),
  ];
  const rest = isUnfolded ? 0 : matching - best.length;
  return make(
    "li.file",
    {},
    make(
      "header",
      {},
      make("span.kind", { "data-kind": file.extension, "aria-hidden": "true" }, file.extension?.slice(0, 4) ?? "file"),
      make("div", { title: path.real }, make("h2", {}, named(file.filename)), make("p", {}, about.filter(Boolean).map((part, index) => [index && " · ", part]))),
    ),
    make("ol", {}, (isUnfolded ? search.pages(file.id) : best).map(hitItem)),
    rest > 0 && make("button.more", { onclick: () => unfold(search, best) }, counted(rest, "more page")),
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

/** List all of a file's matching pages, in page order. If there are none any more, the list is out of date. */
async function unfold(search, best) {
  const pages = await search.loadPages(best[0].file.id).catch(tell);
  if (!pages) return;
  if (!pages.length) return searchAgain();
  search.unfolded.add(best[0].file.id);
  dispatchEvent(new Event("search"));
  const added = pages.find((hit) => best.every((known) => known.page.number !== hit.page.number));
  if (added) linkTo(at(added))?.focus({ preventScroll: true });
}

function paging(search) {
  const [{ offset }, total] = [search.request, search.found.total_files];
  const reached = Math.min(total, MOST);
  const starts = Array.from({ length: Math.ceil(reached / FILES) }, (_, index) => index * FILES);
  const range = (start) => make("option", { value: String(start), selected: start === offset }, `${number(start + 1)}–${number(Math.min(start + FILES, total))}`);
  const choices = [...new Set([...starts, offset])].sort((one, other) => one - other).map(range);
  const show = (start) => start !== undefined && go({ ...NO_HIT, offset: start });
  const button = (text, start) => make("button.button", { onclick: () => show(start), "data-key": text, "aria-disabled": String(start === undefined) }, text);
  return make(
    "nav.paging",
    { "aria-label": "Paging" },
    button("Previous", search.neighbour(-1)),
    make("label.muted", {}, "Files ", make("select.button", { onchange: ({ target }) => show(Number(target.value)), "data-key": "files" }, choices), ` of ${number(total)}`),
    button("Next", search.neighbour(1)),
    total > MOST && make("p.muted", {}, `The list ends after ${number(MOST)} files. The CSV has them all.`),
  );
}

const keyOf = ({ file, page }) => `${file}:${page}`;
const linkTo = (where) => list.querySelector(`[data-key="${keyOf(where)}"]`);

/** Mark the hit at this place, and none if it is not one. */
function choose(where) {
  const [old, link] = [list.querySelector("[aria-current]"), linkTo(where)];
  if (old === link) return;
  old?.removeAttribute("aria-current");
  link?.setAttribute("aria-current", true);
  link?.scrollIntoView({ block: "nearest" });
  if (document.activeElement.matches(".hit")) link?.focus({ preventScroll: true });
}

export const focusHit = () => (list.querySelector(".hit[aria-current]") ?? list.querySelector(".hit"))?.focus();
