// Links from a mail to its attachments, from an archive to its members, and from each back.

import { get, latest } from "./api.js";
import { action, byId, fill, make, named, plainClick } from "./dom.js";
import { bytes, number } from "./format.js";
import { address, go } from "./route.js";

const AT_ONCE = 100;
const UNFOLDED = 8;

const nextSignal = latest();
let listed = "";

function link({ id, name, page }) {
  const where = { file: id, page };
  return make("a", { href: address(where), "data-key": id, onclick: plainClick(() => go(where)) }, named(name));
}

export function showRelated(page) {
  fill(byId("parent"), page?.parent && ["In ", link(page.parent)]);
  const version = page ? page.file.id + page.file.checksum : "";
  if (version === listed) return;
  listed = version;
  const signal = nextSignal();
  fill(byId("members"));
  if (page) showMembers(page, [], signal);
}

async function showMembers(page, known, signal) {
  const title = /^message\/|outlook$/.test(page.file.content_type) ? "Attachments" : "Files inside";
  try {
    const { members, more } = await get(`files/${page.file.id}/members`, { offset: known.length, limit: AT_ONCE }, signal);
    const all = [...known, ...members];
    const items = all.map((member) => make("li", {}, link(member), make("span.muted", {}, ` ${bytes(member.size)}`)));
    if (more) items.push(make("li", {}, action("Show more", () => showMembers(page, all, signal))));
    const summary = make("summary", {}, `${title} (${number(all.length)}${more ? "+" : ""})`);
    const open = known.length || all.length <= UNFOLDED || !page.text;
    const scrolled = byId("members").querySelector("ul")?.scrollTop ?? 0;
    fill(byId("members"), all.length && make("details", { open }, summary, make("ul", {}, items)));
    byId("members").querySelector("ul")?.scrollTo(0, scrolled);
  } catch {
    if (!signal.aborted) fill(byId("members"), make("p", {}, "Any files inside could not be listed. ", action("List them", () => showMembers(page, known, signal))));
  }
}
