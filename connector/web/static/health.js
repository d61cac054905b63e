// Whether the server answers, who is signed in and, for an admin, how indexing is going.

import { get, latest } from "./api.js";
import { action, byId, explained, fill, make, message, named, update } from "./dom.js";
import { route } from "./route.js";
import { describe, greeting, showStatus } from "./status.js";

const BUSY_MS = 2000;
const IDLE_MS = 10_000;
/** For a request that the server answers at once however busy it is, unless it hangs. */
const ALIVE_SECONDS = 10;

const nextSignal = latest();
let timer;

/** Ask now, and again from time to time while the tab is visible. */
export async function poll() {
  clearTimeout(timer);
  const signal = nextSignal();
  if (document.hidden) return;
  let isBusy = true;
  try {
    const { name, admin } = await get("reader", {}, signal, ALIVE_SECONDS);
    fill(byId("reader"), name && [make("span.unseen", {}, "Signed in as "), named(name)]);
    byId("reader").title = name ? `Signed in as ${name}` : "";
    byId("status-link").hidden = !admin;
    fill(byId("outage"));
    isBusy = admin ? await showForAdmin(signal) : showForReader();
  } catch (fault) {
    if (signal.aborted) return;
    showFault(fault);
  }
  if (!signal.aborted) timer = setTimeout(poll, isBusy ? BUSY_MS : IDLE_MS);
}

async function showForAdmin(signal) {
  const status = await get("status", {}, signal);
  const [state, isWatched] = [describe(status), route().view === "status"];
  showState(state);
  fill(byId("greeting"), greeting(status, state));
  if (isWatched) await showStatus(status, state, signal, poll);
  return isWatched || status.daemon.state !== "idle" || !status.files;
}

/** The status names files of every source, so most readers may not see it. */
function showForReader() {
  fill(byId("greeting"), message("Find the page, not just the file", make("p", {}, "Search the files that you may open.")));
  fill(byId("status"), message("The status is for administrators"));
  return false;
}

function showFault(fault) {
  const cause = explained(fault.message, fault.remedy);
  showState({ tone: "bad", short: "Unavailable" });
  const notice = make("p.notice", {}, make("strong", {}, "Pagedex is unavailable. "), cause, " ", action("Ask again", poll));
  update(byId("outage"), null, [!byId("finder").hidden && notice]);
  for (const id of ["greeting", "status"]) fill(byId(id), message("Pagedex is unavailable", make("p", {}, cause)));
}

function showState({ tone, short = "Status" }) {
  byId("state-dot").dataset.tone = tone;
  fill(byId("state-text"), short);
}
