// One page: its picture with the matches marked, or else its text.

import { get, latest } from "./api.js";
import { structure } from "./blocks.js";
import { copyCitation } from "./copying.js";
import { action, byId, enable, explained, fill, make, marked, message, named } from "./dom.js";
import { details, number, place } from "./format.js";
import { hasMarks, revealPassage } from "./passages.js";
import { arrange, loadPicture } from "./picture.js";
import { showRelated } from "./related.js";
import { NO_HIT, go, route } from "./route.js";
import { searchAgain } from "./search.js";

const SLOW_PICTURE_MS = 1200;

const pageArea = byId("page-area");
const nextSignal = latest();

/**
 * What is open: `{search, found, where, asText}`, with the promise that it is `shown`, and the `page` once that has come.
 * `about` has the `file` and the `page` fields. It outlasts a failed request, so that pages can still be turned.
 */
let open = null;

/** `where` is `{file, page}`, or nothing to close the viewer. The event `shown` says that the page area has changed. */
export function view(search, where, asText) {
  const isSameFile = Boolean(where) && open?.where.file === where.file;
  if (isSameFile && open.where.page === where.page && open.found === search.found && open.asText === asText) return;
  byId("viewer").hidden = !where;
  open = where && { search, found: search.found, where, asText, about: search.hitAt(where) ?? (isSameFile ? open.about : null) };
  load();
}

/** Resolves to whether the page that is open now was shown, rather than given up for another. */
export const whenShown = () => open?.shown;

export const revealHit = () => open && !pageArea.ariaBusy && revealPassage(open.search.hitAt(open.where));

function load() {
  const signal = nextSignal();
  if (!open) return void fill(pageArea);
  pageArea.ariaBusy = "true";
  showHeader(open);
  open.shown = show(open, signal).then(() => !signal.aborted);
}

async function show(opened, signal) {
  const { found, where, asText } = opened;
  const [path, marking] = [`files/${where.file}/pages/${where.page}`, { q: found?.query ?? "", match: found?.match ?? "all" }];
  try {
    const page = await get(path, marking, signal);
    showHeader(Object.assign(opened, { page, about: page }));
    showRelated(page);
    if (page.has_picture && !asText) await showPicture(page, path, marking, signal);
    else showText(page);
  } catch (fault) {
    if (signal.aborted) return;
    showRelated(null);
    const offer = fault.status === 404 ? action("Search again", startOver) : action("Try again", load);
    showContent([], message("This page cannot be shown", make("p", { role: "alert" }, explained(fault.message, fault.remedy)), offer));
  }
}

function startOver() {
  searchAgain();
  go(NO_HIT, { replace: true });
}

function showHeader({ about, page, where, asText }) {
  const isKnown = about?.page.number === where.page;
  fill(byId("viewer-name"), about ? named(about.file.filename) : "Page");
  fill(byId("viewer-place"), isKnown && [place(about.page), details(about.page) && [" · ", named(details(about.page))]]);
  const [count, field] = [about?.page.count ?? 0, byId("page-number")];
  byId("pages").hidden = !count;
  Object.assign(field, { value: where.page, max: count });
  field.style.width = `${String(count).length + 1.5}ch`;
  fill(byId("page-count"), `/ ${number(count)}`);
  enable(byId("previous-page"), where.page > 1);
  enable(byId("next-page"), where.page < count);
  byId("as-text").setAttribute("aria-pressed", asText);
  const link = byId("original");
  enable(link, page);
  if (!page) return link.removeAttribute("href");
  const { url, filename, download, is_container: isContainer } = page.original;
  byId("as-text").hidden = !page.has_picture;
  Object.assign(link, { href: url, title: `${filename} (o)` });
  link.querySelector("use").setAttribute("href", download ? "#i-save" : "#i-open");
  fill(byId("original-text"), download ? "Download" : "Open", isContainer && " all");
}

/** The text stands in while a slow picture is drawn, and stays if there is none to be had. */
async function showPicture(page, path, marking, signal) {
  const waiting = setTimeout(() => signal.aborted || showText(page, "Drawing the page. Meanwhile, this is its text."), SLOW_PICTURE_MS);
  try {
    const picture = await loadPicture(page, path, marking, signal);
    const { notes } = structure(page);
    showContent([], picture, notes.length && make("div.text.beside", {}, notes));
  } catch (fault) {
    signal.throwIfAborted();
    const cause = explained(fault.status === undefined ? "the picture did not load" : fault.message);
    showText(page, [`${cause} This is the text that was indexed. `, ![404, 409].includes(fault.status) && action("Try again", load)]);
  } finally {
    clearTimeout(waiting);
  }
}

function showText(page, note) {
  const trouble = page.parse.error && explained(page.parse.error, page.parse.remedy);
  if (!page.text) return showContent([note], message(`This ${page.page.count ? page.page.kind : "file"} has no text`, make("p", {}, trouble)));
  showContent([note, trouble && `This file was read only in part. ${trouble}`], make("div.text", {}, structure(page).elements));
}

function showContent(notes, ...children) {
  fill(pageArea, ...children);
  pageArea.prepend(...[...notes, ...(open.page ? explanations(open) : [])].filter(Boolean).map((note) => make("p.notice", {}, note)));
  pageArea.ariaBusy = null;
  arrange();
  revealHit();
  dispatchEvent(new Event("shown"));
}

/** Why a match has no mark here, and why the link leads to another file. */
function explanations({ page, search, where }) {
  const hit = search.hitAt(where);
  const isUnmarked = hit?.highlights.length && !hasMarks();
  const isUndrawn = !hasMarks() && page.highlights.length && pageArea.querySelector(".frame");
  return [
    isUndrawn && ["The match cannot be placed on the picture. ", action("Show it in the text", toggleText)],
    isUnmarked && !isUndrawn && ["The match is not in this page’s text. ", hit.found_in && marked(hit.snippet, hit.highlights)],
    page.continues && ["A match runs on over the page break. ", action("Turn the page", () => turn(1))],
    page.original.is_container && ["This file lies in one that is too large to unpack here, so the link gives all of ", named(page.original.filename), "."],
  ];
}

export function goToPage(page) {
  if (!open?.about?.page.count) return;
  const wanted = Math.min(Math.max(Math.round(page) || 1, 1), open.about.page.count);
  byId("page-number").value = wanted;
  if (wanted !== open.where.page) go({ file: open.where.file, page: wanted }, { replace: true });
}

export const turn = (step) => open && goToPage(open.where.page + step);

export function toggleText() {
  if (open?.page?.has_picture) go({ as: route().as ? "" : "text" }, { replace: true });
}

export const openOriginal = () => open?.page && byId("original").click();

export const cite = () => open?.page && copyCitation(open.page);
