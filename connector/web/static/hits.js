// Going from hit to hit: through a page's marks, then a file's matching pages in page order, then the files.

import { byId, enable, fill, tell } from "./dom.js";
import { counted, number } from "./format.js";
import { nextMark, revealEnd, revealMark } from "./passages.js";
import { NO_HIT, go, route } from "./route.js";
import { current } from "./search.js";
import { revealHit, whenShown } from "./viewer.js";

/** Until a hit is chosen, the pages of a file with more are not fetched, as the next keystroke would discard them. */
const FETCHED_UNASKED = 300;

export const phone = matchMedia("(width < 50rem)");
export const at = (hit) => ({ file: hit.file.id, page: hit.page.number });

/** The page that is open. Where there is room, that is the first hit until another is chosen. */
export function chosen() {
  const { file, page } = route();
  const first = !phone.matches && current()?.files[0]?.[0];
  return file ? { file, page } : first ? at(first) : null;
}

/** On a phone the page covers the list, so the back button should uncover it. */
export function open(hit) {
  const covers = phone.matches && !route().file;
  go(at(hit), covers ? { note: { covers } } : { replace: true });
  revealHit();
}

const beyond = (pages, { page }, by) => (by > 0 ? pages.find((hit) => hit.page.number > page) : pages.findLast((hit) => hit.page.number < page));

/** The best hits of the next (1) or previous (-1) file in the list. */
const fileBeside = (search, where, by) => search.files[search.files.indexOf(search.best(where?.file)) + by];

export async function stepHit(by) {
  const [search, where] = [current(), chosen()];
  if (!search?.found) return;
  const mark = where && nextMark(by);
  if (mark) return revealMark(mark);
  const pages = where ? await search.loadPages(where.file).catch(tell) : [];
  if (!pages || search !== current() || chosen()?.file !== where?.file) return;
  let hit = where && beyond(pages, chosen(), by);
  if (!hit) {
    const file = await reachFile(by);
    const next = file && (await current().loadPages(file[0].file.id).catch(tell));
    hit = next && (next.at(by > 0 ? 0 : -1) ?? file[0]); // a file that has gone is opened too, which says so
  }
  if (!hit) return;
  open(hit);
  if (await whenShown()) revealEnd(by);
}

export async function stepFile(by) {
  const file = current()?.found && (await reachFile(by));
  if (file) open(file[0]);
}

/** The next or previous file, for which the list may have to show another part of the results. */
async function reachFile(by) {
  const [file, offset] = [fileBeside(current(), chosen(), by), current().neighbour(by)];
  if (file || offset === undefined) return file;
  go({ ...(phone.matches ? {} : NO_HIT), offset }, { replace: true });
  const search = current();
  await search.answered;
  return search === current() && search.files.at(by > 0 ? 0 : -1);
}

/** Say which of its file's hits is open, and whether there is one before and after it. */
export function showHitCount() {
  const [search, where] = [current(), chosen()];
  if (!search?.found || !where) return;
  const pages = search.pages(where.file);
  const count = pages?.length ?? search.best(where.file)?.[0].matching_pages;
  if (!pages && (route().file || count <= FETCHED_UNASKED)) search.loadPages(where.file, { retry: false }).catch(() => {});
  const index = pages?.findIndex((hit) => hit.page.number === where.page) ?? -1;
  fill(byId("hit-count"), index >= 0 ? `${number(index + 1)} of ${number(count)}` : count ? counted(count, "hit") : pages ? "No hits" : "Hits");
  for (const [id, by] of [["previous-hit", -1], ["next-hit", 1]]) {
    enable(byId(id), !pages || beyond(pages, where, by) || fileBeside(search, where, by) || search.neighbour(by) !== undefined || nextMark(by));
  }
}
