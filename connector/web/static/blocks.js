// A page's structure as elements. The server says what each block is, and its text only ever becomes text nodes.

import { make, marked } from "./dom.js";

const NOTE_TITLES = { speaker: "Speaker’s notes", comment: "Comments", footnote: "Footnotes", note: "Notes" };
const NUMBER = /^[-+−(]?[$€£¥]?\s?\d[\d\s.,']*[%)]?$/;

/** The elements of the whole page, and among them its notes, which a picture does not show. */
export function structure({ blocks, block_highlights: highlights, page }) {
  const text = marker(highlights);
  const margin = (content) => content && make("p.margin", { dir: "auto" }, text(content));
  const elements = [margin(page.header)];
  let lists = [];
  for (const [index, block] of blocks.entries()) {
    if (block.type === "item") {
      lists = withItem(lists, block, text, elements);
      continue;
    }
    lists = [];
    if (block.type !== "note") elements.push(ELEMENTS[block.type](block, text));
    else if (blocks[index - 1]?.kind === block.kind) elements.at(-1).append(note(block, text));
    else elements.push(make("div.notes", { role: "note" }, make("h3", {}, NOTE_TITLES[block.kind]), note(block, text)));
  }
  elements.push(margin(page.footer));
  return { elements, notes: elements.filter((element) => element?.role === "note") };
}

/** The highlights count through all the texts, so the function that this gives must be called with each in turn. */
function marker(highlights) {
  let [next, first] = [0, 0];
  return (text) => {
    const [from, to] = [next, next + Array.from(text).length];
    next = to + 1;
    while (highlights[first]?.[1] <= from) first += 1;
    const own = [];
    for (let at = first; highlights[at]?.[0] < to; at += 1) own.push([Math.max(highlights[at][0] - from, 0), highlights[at][1] - from]);
    return marked(text, own);
  };
}

const ELEMENTS = {
  heading: ({ level, text: content }, text) => make(`h${Math.min(level + 2, 6)}`, { dir: "auto" }, text(content)),
  paragraph: (block, text) => make("p", { dir: "auto" }, text(block.text)),
  code: (block, text) => make("pre", {}, text(block.text)),
  table,
};

const note = (block, text) => make("p", { dir: "auto" }, block.row && make("strong", {}, `${block.row}: `), text(block.text));

function table({ rows, header }, text) {
  const heading = (cell) => (cell ? make("th", { scope: "col", dir: "auto" }, text(cell)) : make("td", {}, text(cell)));
  const value = (cell) => make(NUMBER.test(cell) ? "td.number" : "td", { dir: "auto" }, text(cell));
  const part = (tag, some, cell) => some.length && make(tag, {}, some.map((row) => make("tr", {}, row.map(cell))));
  return make("table", {}, part("thead", rows.slice(0, header), heading), part("tbody", rows.slice(header), value));
}

/** `lists` are those that are open, from the outermost in. Gives the same after this item. */
function withItem(lists, { level, number, text: content }, text, elements) {
  const [depth, tag] = [Math.min(level, lists.length), number === undefined || number === null ? "ul" : "ol"];
  const open = lists.slice(0, lists[depth]?.localName === tag ? depth + 1 : depth);
  if (!open[depth]) {
    open.push(make(tag));
    if (depth) open[depth - 1].lastChild.append(open[depth]);
    else elements.push(open[0]);
  }
  open[depth].append(make("li", { dir: "auto", value: tag === "ol" && String(number) }, text(content)));
  return open;
}
