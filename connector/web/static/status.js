// How indexing is going: in the bar, on the opening view, and in the status view.

import { get } from "./api.js";
import { byId, explained, fill, make, message, named } from "./dom.js";
import { ago, counted, number, sentence } from "./format.js";
import { route } from "./route.js";

const BUSY_MS = 2000;
const IDLE_MS = 10_000;
const FAILURES = 100;
const CAUSES = { failed: "failed", partial: "read in part", encrypted: "encrypted", too_large: "too large", needs_ocr: "in need of OCR" };

let timer;
let offset = 0;
let drawn = "";
let version;

/** Ask now, and again from time to time while the tab is visible. The event `indexed` says that the index changed. */
export async function poll() {
  clearTimeout(timer);
  if (document.hidden) return;
  const watched = route().view === "status";
  let status;
  try {
    status = await get("status");
    show(status, watched && (await get("failures", { offset, limit: FAILURES })));
  } catch (fault) {
    if (fault.status === 403) return showWithoutStatus();
    showFault(fault);
  }
  const now = JSON.stringify([status?.pages, status?.files, status?.last_run?.finished]);
  if (version && now !== version) dispatchEvent(new Event("indexed"));
  version = now;
  clearTimeout(timer);
  timer = setTimeout(poll, watched || status?.daemon.state !== "idle" || !status.files ? BUSY_MS : IDLE_MS);
}

function show(status, failures) {
  const state = describe(status);
  showPulse(state);
  fill(byId("greeting"), greeting(status, state));
  if (!failures) return;
  const parts = [overview(status, state), sources(status.sources), failed(failures), colophon(status)];
  const view = make("div", {}, parts);
  if (view.textContent === drawn) return; // a selection, such as of a remedy to copy, survives
  drawn = view.textContent;
  fill(byId("status"), [...view.children]);
}

/** The status names files of every source, so most readers may not see it. */
function showWithoutStatus() {
  byId("status-link").hidden = true;
  fill(byId("greeting"), message("Find the page, not just the file", make("p", {}, "Search the files that you may open.")));
  fill(byId("status"), message("The status is for administrators"));
}

function showFault(fault) {
  showPulse({ tone: "bad", short: "Unavailable" });
  drawn = "";
  for (const id of ["greeting", "status"]) {
    fill(byId(id), message("Pagedex is unavailable", make("p", {}, explained(fault.message, fault.remedy))));
  }
}

function showPulse({ tone, short = "Status" }) {
  byId("pulse").dataset.tone = tone;
  fill(byId("pulse-text"), short);
}

function describe({ daemon, sources: all, held, last_run: last }) {
  const { state, visited, planned, pages, error } = daemon;
  if (state === "waiting" || (error && state === "idle")) {
    return { tone: "bad", short: "Waiting", title: "Waiting to go on", text: explained(error, "it tries again by itself") };
  }
  if (state === "listing") return { tone: "busy", title: "Looking for changes", text: "The sources are being listed.", progress: {} };
  if (state === "indexing") {
    const text = `${number(visited)} of ${counted(planned, "file")} done, ${counted(pages, "page")} so far.`;
    const progress = planned ? { value: String(visited), max: planned } : {};
    return { tone: "busy", short: "Indexing", title: "Indexing", text, progress };
  }
  const text = last ? `The last pass ended ${ago(last.finished)}.` : "No pass has ended yet.";
  const troubled = held || all.some((source) => source.problems.length);
  return troubled ? { tone: "warn", short: "Needs attention", title: "Needs attention", text } : { tone: "good", title: "Up to date", text };
}

const bar = ({ progress }) => progress && make("progress", { ...progress, "aria-label": "Progress" });

function greeting(status, state) {
  if (status.pages) {
    const held = `${counted(status.pages, "page")} in ${counted(status.files + status.members, "file")}`;
    return message("Find the page, not just the file", make("p", {}, `Search ${held}${state.short === "Indexing" ? ", with more on the way" : ""}.`));
  }
  if (state.tone === "busy") return message("Reading your files", make("p", {}, state.text), bar(state));
  if (state.tone === "bad") return message("Nothing is indexed yet", make("p", {}, state.text));
  const advice = status.sources.length ? ["The sources hold no pages so far. The status view says more."] : ["Add a folder with ", make("code", {}, "pagedex index FOLDER")];
  return message("Nothing is indexed yet", make("p", {}, advice));
}

function overview(status, state) {
  const troubled = status.sources.flatMap(({ statuses }) => Object.keys(CAUSES).map((name) => statuses[name] ?? 0));
  const figures = {
    Pages: status.pages,
    Files: status.files,
    "In archives and mails": status.members,
    Waiting: Math.max(status.daemon.backlog, status.pending),
    "Not read in full": troubled.reduce((sum, count) => sum + count, 0),
  };
  const figure = ([name, count]) => make("div.card", {}, make("dt", {}, name), make("dd", {}, number(count)));
  return [
    make("header", {}, make("h2", {}, make("span.dot", { "data-tone": state.tone }), state.title), make("p.muted", {}, state.text), bar(state)),
    status.sources.flatMap(warnings),
    make("dl.figures", {}, Object.entries(figures).map(figure)),
  ].flat();
}

function warnings({ name, held, held_because: because, outdated, problems }) {
  const notice = (title, ...text) => make("p.notice", {}, make("strong", {}, named(name), `: ${title}. `), text);
  const command = (flag) => make("code", {}, `pagedex index --${flag}`);
  return [
    held && notice(`${counted(held, "deletion")} held back`, sentence(because), " If they are meant to go, run ", command("allow-mass-delete")),
    ...problems.map((each) => notice(each.status === "unlisted" ? "cannot be listed" : `${each.path} cannot be read`, explained(each.error, each.remedy))),
    outdated && notice(`${counted(outdated, "file")} read by an older parser`, "To read them again, run ", command("reparse-outdated")),
  ];
}

function sources(all) {
  const row = (source) => make(
    "li",
    {},
    make("div", {}, make("strong", {}, named(source.name)), make("p.muted", {}, named(source.url))),
    make(
      "div.tally",
      {},
      `${counted(source.pages, "page")} in ${counted(source.files, "file")}`,
      Object.entries(source.statuses).map(([name, count]) => name !== "ok" && `, ${number(count)} ${CAUSES[name] ?? name}`),
      make("p.muted", {}, source.last_good_pass ? `Last good pass ${ago(source.last_good_pass)}` : "No good pass yet"),
    ),
  );
  const none = make("p.muted", {}, "There are none. Add one with ", make("code", {}, "pagedex index FOLDER"));
  return [make("h3", {}, "Sources"), all.length ? make("ul.rows.card", {}, all.map(row)) : none];
}

function failed({ failures, more }) {
  const row = ({ source, path, status, error, remedy }) => make(
    "li",
    {},
    make("div", {}, make("strong", {}, named(source + path)), make("p", {}, explained(error)), remedy && make("p.muted", {}, "What to do: ", remedy)),
    make("span.cause", {}, CAUSES[status] ?? status),
  );
  const button = (text, step) => {
    const onclick = () => {
      offset += step * FAILURES;
      poll();
    };
    return make("button.button", { onclick, "data-key": text }, text);
  };
  return [
    make("h3", {}, "Files that could not be read in full"),
    failures.length ? make("ul.rows.card", {}, failures.map(row)) : make("p.muted", {}, "There are none."),
    (offset || more) && make("nav.paging", { "aria-label": "Paging" }, offset && button("Previous", -1), more && button("Next", 1)),
  ];
}

const colophon = ({ index, daemon }) =>
  make("p.colophon", {}, `Started ${ago(daemon.started)} · Index: ${index} · `, make("a", { href: "openapi.json" }, "API"));
