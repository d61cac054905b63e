// What must be said above the results: that they are not what was asked for, not complete, or no longer current.

import { action, byId, explained, make, update } from "./dom.js";
import { totals } from "./format.js";
import { AFRESH, NO_HIT, go, route } from "./route.js";
import { searchAgain } from "./search.js";

const CAUSES = {
  first_pass: "Files are still being indexed for the first time.",
  indexing: "New and changed files are being indexed.",
  stalled: "A source cannot be indexed at the moment.",
  ocr: "Some scans are still to be read.",
  paging: "Some page numbers are still estimates.",
  embeddings: "Some pages are not yet ranked by meaning.",
};

export function showRemarks(search) {
  const { found, latest } = search;
  const causes = (latest.found ?? found)?.incomplete.map((cause) => CAUSES[cause] ?? CAUSES.indexing) ?? [];
  const remark = (kind, ...content) => make(`p.${kind}`, {}, content);
  update(byId("remarks"), search, [
    found && latest.fault && remark("notice", "These results may be out of date. ", explained(latest.fault.message)),
    search.hasChanged && remark("notice", change(latest.found), action("Show them", () => refresh(latest.found))),
    causes.length && remark("notice", "The results may be incomplete. ", [...new Set(causes)].join(" ")),
    found?.suggestion && remark("remark", "Did you mean ", action(make("bdi", {}, found.suggestion), () => go({ ...AFRESH, q: found.suggestion })), "?"),
    found?.match === "best" && remark("remark", make("strong", {}, "Best matches. "), whyBest(search)),
    ...(found?.notes ?? []).map((note) => remark("remark", note)),
  ]);
}

function change(found) {
  if (found.match === "best") return `The results have changed. There are now only best matches: ${totals(found)}. `;
  return `The results have changed, and are now ${totals(found)}${found.prefix ? `, for ${found.prefix}*` : ""}. `;
}

/** A page may have all the words of a phrase or a near search, but in other places. */
function whyBest(search) {
  if (search.found.refusal) return `${explained(search.found.refusal)} So it was read as a question.`;
  return [`No ${search.request.scope} has all the words as they were typed, so these have some of them. `, widerScope(search)];
}

export function widerScope({ request }) {
  return request.scope === "page" && /\S\s+[^\s:]+(\s|$)/.test(request.q) && action("Find them anywhere in a file", () => go({ ...AFRESH, scope: "file" }));
}

/** The page that is being read stays, if its file does. */
function refresh({ hits }) {
  searchAgain();
  if (!hits.some((hit) => hit.file.id === route().file)) go(NO_HIT, { replace: true });
}
