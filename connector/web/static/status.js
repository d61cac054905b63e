// How indexing is going, in words: for the bar, the opening view and the status view.

import { get } from "./api.js";
import { byId, explained, make, message, named, update } from "./dom.js";
import { ago, counted, duration, number, sentence } from "./format.js";

const FAILURES = 100;
const TROUBLES = { failed: "failed", partial: "read in part", encrypted: "encrypted", too_large: "too large", needs_ocr: "in need of OCR" };
const BY_NAME = { unsupported: "of a type that is not read", empty: "without text" };
const CAUSES = { ...TROUBLES, ...BY_NAME };
const STAGES = { ocr: "Reading scans", paging: "Finding page numbers", embeddings: "Embedding pages" };
const SETTING = /\b(limits|parsing|daemon|access|embeddings|elasticsearch|search)\.[a-z_]+|\b(configuration|setting)\b/;
const RELOAD = "Then have the daemon reload it: systemctl reload pagedex, or send it SIGHUP.";

/** Which of the files that were not read are listed: those of one `status`, or else all that have a remedy. */
const listing = { status: "", offset: 0 };

/** Attachments and members of archives count as files, as they do in results. */
const allFiles = ({ files, members }) => files + members;
const countOf = (status, causes) => status.sources.flatMap(({ statuses }) => causes.map((name) => statuses[name] ?? 0)).reduce((sum, count) => sum + count, 0);
const advice = (remedy) => remedy && [sentence(remedy), SETTING.test(remedy) && make("span.reload", {}, RELOAD)];

export function describe(status) {
  const { daemon, sources: all, held, stages, last_run: last } = status;
  const { state, visited, planned, pages, error } = daemon;
  if (state === "waiting" || (error && state === "idle")) {
    return { tone: "bad", short: "Waiting", title: "Waiting to go on", text: explained(error, "it tries again by itself") };
  }
  if (state === "listing") return { tone: "busy", title: "Looking for changes", text: "The sources are being listed.", progress: {} };
  if (state === "indexing") {
    const text = planned ? `${number(visited)} of ${counted(planned, "file")} done, ${counted(pages, "page")} so far.` : "The text is searchable, and slower work goes on.";
    const progress = planned ? { value: String(visited), max: planned } : {};
    return { tone: "busy", short: "Indexing", title: "Indexing", text, progress };
  }
  const text = last ? `The last pass ended ${ago(last.finished)}.` : "No pass has ended yet.";
  const [troubled, unsupported] = [countOf(status, Object.keys(TROUBLES)), countOf(status, ["unsupported"])];
  const unread = `${number(troubled + unsupported)} of ${counted(allFiles(status), "file")} could not be read in full`;
  if (held || stages.some((stage) => stage.delayed) || all.some(({ name, problems }) => problems.length || !daemon.followed.includes(name))) {
    return { tone: "warn", short: "Needs attention", title: "Needs attention", text: troubled + unsupported ? `${unread}. ${text}` : text };
  }
  if (troubled + unsupported) return { tone: troubled ? "warn" : "plain", title: unread, text };
  return stages.length ? { tone: "busy", title: "Slower work is waiting", text } : { tone: "good", title: "Up to date", text };
}

const bar = ({ progress }) => progress && make("progress", { ...progress, "aria-label": "Progress" });

export function greeting(status, state) {
  if (status.pages) {
    const held = `${counted(status.pages, "page")} in ${counted(allFiles(status), "file")}`;
    return message("Find the page, not just the file", make("p", {}, `Search ${held}${state.short === "Indexing" ? ", with more on the way" : ""}.`));
  }
  if (state.tone === "busy") return message("Reading your files", make("p", {}, state.text), bar(state));
  if (state.tone === "bad") return message("Nothing is indexed yet", make("p", {}, state.text));
  const next = status.sources.length ? ["The sources hold no pages so far. The status view says more."] : ["Add a folder with ", make("code", {}, "pagedex index FOLDER")];
  return message("Nothing is indexed yet", make("p", {}, next));
}

/** `refresh` asks for the status anew. */
export async function showStatus(status, state, signal, refresh) {
  if (!countOf(status, [listing.status])) listing.status = "";
  const ask = () => get("failures", { limit: FAILURES, offset: listing.offset, ...(listing.status && { status: listing.status }) }, signal);
  let found = await ask();
  if (!found.failures.length && listing.offset) {
    listing.offset = 0;
    found = await ask();
  }
  const list = (changes) => Object.assign(listing, changes) && refresh();
  update(byId("status"), JSON.stringify(listing), [overview(status, state), pending(status.stages), sources(status.sources), failed(status, found, list), aboutServer(status)]);
}

function overview(status, state) {
  const figures = {
    Pages: status.pages,
    Files: allFiles(status),
    "Of these, inside others": status.members,
    Waiting: Math.max(status.daemon.backlog, status.pending),
    "Not read in full": countOf(status, [...Object.keys(TROUBLES), "unsupported"]),
  };
  const figure = ([name, count]) => make("div.card", {}, make("dt", {}, name), make("dd", {}, number(count)));
  return [
    make("header", {}, make("h2", {}, make("span.dot", { "data-tone": state.tone }), state.title), make("p.muted", {}, state.text), bar(state)),
    status.sources.map((source) => warnings(source, status.daemon.followed)),
    make("dl.figures", {}, Object.entries(figures).map(figure)),
  ];
}

function warnings({ name, held, outdated, problems, ...source }, followed) {
  const notice = (title, ...text) => make("p.notice", {}, make("strong", {}, named(name), `: ${title}. `), text);
  const problem = ({ status, path, error, remedy }) => notice(status === "unlisted" ? "cannot be listed" : `${path} cannot be read`, sentence(error), " ", advice(remedy));
  return [
    !followed.includes(name) && notice("not followed", "Its pages stay as they are, since this daemon was started without it."),
    held && notice(`${counted(held, "deletion")} held back`, sentence(source.held_because), " ", advice(source.held_remedy)),
    problems.map(problem),
    outdated && notice(`${counted(outdated, "file")} read by an older parser`, "To read them again, ", source.outdated_remedy),
  ];
}

function pending(stages) {
  const row = ({ name, files, pages, seconds_left: left, delayed }) => make(
    "li",
    {},
    make("div", {}, make("strong", {}, STAGES[name] ?? name), delayed && make("p", {}, "Delayed: ", advice(delayed))),
    make("div.tally", {}, `${counted(pages, "page")} in ${counted(files, "file")}`, left && !delayed && make("p.muted", {}, `About ${duration(left)} left`)),
  );
  return stages.length && [make("h3", {}, "Still to do"), make("ul.rows.card", {}, stages.map(row))];
}

function sources(all) {
  const row = (source) => make(
    "li",
    {},
    make("div", {}, make("strong", {}, named(source.name)), make("p.muted", {}, named(source.url))),
    make(
      "div.tally",
      {},
      `${counted(source.pages, "page")} in ${counted(allFiles(source), "file")}`,
      Object.entries(source.statuses).map(([name, count]) => name !== "ok" && `, ${number(count)} ${CAUSES[name] ?? name}`),
      make("p.muted", {}, source.last_good_pass ? `Last good pass ${ago(source.last_good_pass)}` : "No good pass yet"),
    ),
  );
  const none = make("p.muted", {}, "There are none. Add one with ", make("code", {}, "pagedex index FOLDER"));
  return [make("h3", {}, "Sources"), all.length ? make("ul.rows.card", {}, all.map(row)) : none];
}

function failed(status, { failures, more }, list) {
  const row = ({ source, path, status: cause, error, remedy }) => make(
    "li",
    {},
    make("div", {}, make("strong", {}, named(source + path)), make("p", {}, explained(error)), remedy && make("p.muted", {}, "What to do: ", advice(remedy))),
    make("span.cause", {}, CAUSES[cause] ?? cause),
  );
  const button = (text, changes, pressed) => make("button.button", { onclick: () => list(changes), "data-key": text, "aria-pressed": pressed }, text);
  const choice = (name) => {
    const on = listing.status === name;
    return button(`${number(countOf(status, [name]))} ${CAUSES[name]}`, { status: on ? "" : name, offset: 0 }, String(on));
  };
  const choices = Object.keys(CAUSES).filter((name) => countOf(status, [name])).map(choice);
  const [previous, next] = [-1, 1].map((step) => ({ offset: listing.offset + step * FAILURES }));
  return [
    make("h3", {}, "Files that could not be read in full"),
    choices.length && make("div.choices", { role: "group", "aria-label": "Causes" }, choices),
    failures.length ? make("ul.rows.card", {}, failures.map(row)) : make("p.muted", {}, choices.length ? "These are found by name only. Choose a cause to list them." : "There are none."),
    (listing.offset || more) && make("nav.paging", { "aria-label": "Paging" }, listing.offset && button("Previous", previous), more && button("Next", next)),
  ];
}

const aboutServer = ({ index, daemon }) =>
  make("p.about-server", {}, `Started ${ago(daemon.started)} · Index: ${index} · `, make("a", { href: "openapi.json" }, "API"));
