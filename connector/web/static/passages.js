// Scrolling the open page to its marks. They are `mark` elements in text, and boxes on a picture.

import { byId } from "./dom.js";

const PROBE_LENGTHS = [200, 60, 25];

const pageArea = byId("page-area");
const marks = () => [...pageArea.querySelectorAll(".box, :not(.notice) > mark")];
const letters = (text) => text.normalize("NFKC").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

export const hasMarks = () => marks().length > 0;
export const currentMark = () => pageArea.querySelector(".current");

function isInView(mark) {
  const { left, top, height } = mark.getClientRects()[0] ?? {};
  const frame = pageArea.getBoundingClientRect();
  return top >= frame.top && top + Math.min(height, 40) <= frame.bottom && left >= frame.left && left < frame.right - 20;
}

/** The next (1) or previous (-1) mark that is out of view. */
export function nextMark(by) {
  if (pageArea.ariaBusy) return undefined;
  const all = by > 0 ? marks() : marks().reverse();
  const from = [currentMark(), ...all].find((mark) => mark && isInView(mark)) ?? currentMark();
  return all.slice(all.indexOf(from) + 1).find((mark) => !isInView(mark));
}

export function revealMark(mark) {
  currentMark()?.classList.remove("current");
  mark.classList.add("current");
  const isLow = mark.getBoundingClientRect().top > pageArea.getBoundingClientRect().bottom - pageArea.clientHeight / 6;
  if (isLow || !isInView(mark)) mark.scrollIntoView({ block: "center", inline: "center" });
}

/** Go to where a step forwards (1) or backwards (-1) enters the page. */
export function revealEnd(by) {
  const mark = marks().at(by > 0 ? 0 : -1);
  pageArea.scrollTo(0, 0);
  if (mark) revealMark(mark);
}

/** Go to the mark that a hit's snippet shows, or else to the first. */
export function revealPassage(hit) {
  const area = hit?.highlights.length && placeOf(hit)?.getBoundingClientRect();
  if (!area || !hasMarks()) return revealEnd(1);
  const distance = (mark) => {
    const { left, top } = mark.getBoundingClientRect();
    return Math.abs(top - area.top) * 20 + Math.abs(left - area.left);
  };
  const [[, nearest]] = marks().map((mark) => [distance(mark), mark]).sort(([one], [other]) => one - other);
  pageArea.scrollTo(0, 0);
  revealMark(nearest);
}

/** The element in which the snippet's first match is. Only letters and digits count, as layouts differ in the rest. */
function placeOf({ snippet, highlights: [[start]] }) {
  const points = Array.from(snippet);
  const [before, after] = [points.slice(0, start), points.slice(start)].map((part) => letters(part.join("")));
  const walker = document.createTreeWalker(pageArea, NodeFilter.SHOW_TEXT);
  const ends = [];
  let text = "";
  while (walker.nextNode()) {
    const element = walker.currentNode.parentElement;
    if (!element.closest(".notice")) ends.push([(text += letters(walker.currentNode.data)).length, element]);
  }
  const probes = PROBE_LENGTHS.flatMap((length) => [[before.slice(-length), after.slice(0, length)], ["", after.slice(0, length)]]);
  for (const [lead, rest] of probes) {
    const found = text.indexOf(lead + rest);
    if (found >= 0) return ends.find(([end]) => end > found + lead.length)?.[1];
  }
  return undefined;
}
