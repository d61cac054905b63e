// The state of the search that the address asks for. The event `search` says that it has changed.

import { get, latest } from "./api.js";

export const FILES = 10;
export const MOST = 10_000;
const PAGES = 3;
const CHECK_MS = 10_000;
const UNSETTLED_CHECK_MS = 2000;
/** A search is repeated after at least this many times as long as it took. */
const REST_FACTOR = 20;
/** The last word before any filters, if it may be half typed. */
const LAST_WORD = /(?<=^|\s)(?!(?:OR|AND|NOT|NEAR)\b)[\p{L}\p{N}]{2,}(?=(?:\s+-?\w+:(?:"[^"]*")*\S*)*$)/u;
const NOTHING = { hits: [], total_files: 0, total_pages: 0, facets: {}, cut_facets: [], notes: [], filters: [], incomplete: [] };

const nextSignal = latest();
const announce = () => dispatchEvent(new Event("search"));
let search = null;

export const current = () => search;

/** Start the search of this route, unless it is the present one. Without a route, there is none. */
export function follow(route) {
  const request = route && { q: route.q, scope: route.scope, sort: route.sort, offset: route.offset };
  if (JSON.stringify(request) !== JSON.stringify(search?.request ?? null)) {
    const signal = nextSignal();
    search = request && new Search(request, signal);
  }
  return search;
}

export function searchAgain() {
  if (search) search = new Search(search.request, nextSignal());
  announce();
}

/**
 * `shown` is what the list shows, and `latest` what the same search gave when it was last repeated. Each is
 * `{found}` or `{fault}`, and is missing until the first answer. The repetition is the reader's own search, so it
 * tells of no change to a file that they may not open.
 */
class Search {
  /** The ids of the files whose matching pages are all listed. */
  unfolded = new Set();
  #signal;
  #timer;
  #checks = 0;
  #loads = new Map();
  #pages = new Map();

  constructor(request, signal) {
    this.request = request;
    this.#signal = signal;
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
    this.answered = this.check();
  }

  get found() {
    return this.shown?.found;
  }

  /** Each file as the list of its best hits. */
  get files() {
    return this.found?.files ?? [];
  }

  get hasChanged() {
    return Boolean(this.found && this.latest.found) && digest(this.found) !== digest(this.latest.found);
  }

  /** A list that someone may be reading stays as it is. An empty one fills as soon as there is something to show. */
  async check() {
    clearTimeout(this.#timer);
    const [began, check] = [performance.now(), (this.#checks += 1)];
    const outcome = await find(this.request, !this.files.length, this.#signal).then((found) => ({ found }), (fault) => ({ fault }));
    if (this.#signal.aborted || check !== this.#checks) return;
    this.latest = outcome;
    if (!this.shown || (!this.files.length && outcome.found && (this.shown.fault || this.hasChanged))) this.shown = outcome;
    const isSettled = this.files.length && !outcome.found?.incomplete.length;
    const rest = Math.max(isSettled ? CHECK_MS : UNSETTLED_CHECK_MS, outcome.found ? (performance.now() - began) * REST_FACTOR : CHECK_MS / 2);
    clearTimeout(this.#timer);
    if (outcome.fault?.status !== 400) this.#timer = setTimeout(() => document.hidden || this.check(), rest);
    announce();
  }

  best(id) {
    return this.files.find(([hit]) => hit.file.id === id);
  }

  /** All the hits of a file in page order, if they are known. */
  pages(id) {
    const best = this.best(id);
    if (best && best.length >= best[0].matching_pages) return best.toSorted((one, other) => one.page.number - other.page.number);
    return this.found?.query ? this.#pages.get(id) : [];
  }

  /** The same, once they are. After a failure, only a call with `retry` asks again. */
  async loadPages(id, { retry = true } = {}) {
    if (this.pages(id)) return this.pages(id);
    if (!this.#loads.has(id)) this.#loads.set(id, this.#load(id));
    else if (retry) this.#loads.set(id, this.#loads.get(id).catch(() => this.#load(id)));
    return this.#loads.get(id);
  }

  async #load(id) {
    const { query: q, match } = this.found;
    const { hits } = await get("search", { q, match, scope: this.request.scope, file: id, facets: false }, this.#signal);
    this.#pages.set(id, hits);
    announce();
    return hits;
  }

  hitAt({ file, page }) {
    return (this.pages(file) ?? this.best(file))?.find((hit) => hit.page.number === page);
  }

  /** The offset of the next (1) or previous (-1) part of the results, if there is one. */
  neighbour(step) {
    const offset = Math.max(this.request.offset + step * FILES, 0);
    return offset !== this.request.offset && offset < this.found?.total_files && offset + FILES <= MOST ? offset : undefined;
  }
}

/**
 * All the words; failing that, with the last as a prefix; failing that, the best matches. `query` and `match` say which.
 * `refusal` says why the best matches were all that could be searched for.
 */
async function find({ q, scope, sort, offset }, facets, signal) {
  if (!q.trim()) return { ...NOTHING, files: [], query: "", match: "all", closed_query: "" };
  const ask = async (query, match = "all") => {
    const found = await get("search", { q: query, match, scope, sort, offset, facets, limit: FILES, pages: PAGES }, signal);
    const notes = found.notes.filter((note) => !note.includes("match=best")); // advice that is followed here
    return { ...found, notes, query, match, files: [...Map.groupBy(found.hits, (hit) => hit.file.id).values()] };
  };
  const refusal = (fault) => (fault.status === 400 ? { fault } : Promise.reject(fault));
  const exact = await ask(q).catch(refusal);
  if (exact.total_files) return exact;
  const [prefix] = q.match(LAST_WORD) ?? [];
  const begun = prefix && !exact.fault && (await ask(q.replace(LAST_WORD, "$&*")).catch(refusal));
  if (begun?.total_files) return { ...begun, prefix };
  const best = /\S\s+\S|[^\0-\u07ff]/.test(q) && (await ask(q, "best").catch(refusal)); // a question may be past the limits of a query
  if (best?.total_files) return { ...best, refusal: exact.fault?.message, suggestion: exact.suggestion, notes: [...new Set([...(exact.notes ?? []), ...best.notes])] };
  if (exact.fault) throw exact.fault;
  return exact;
}

/** Scores move a little with every file that is indexed, so the order does not count. */
const digest = ({ total_files: files, total_pages: pages, hits, query, match, suggestion }) =>
  JSON.stringify([files, pages, query, match, suggestion, hits.map(({ file, page, copies }) => [file.id, file.checksum, page.number, copies]).sort()]);
