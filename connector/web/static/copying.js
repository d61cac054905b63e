// Selecting the open page's text by keyboard, and copying a citation of it.

import { byId, tell } from "./dom.js";
import { details, place } from "./format.js";
import { currentMark } from "./passages.js";

const MOVES = { ArrowRight: ["right", "character"], ArrowLeft: ["left", "character"], ArrowDown: ["forward", "line"], ArrowUp: ["backward", "line"] };

const pageArea = byId("page-area");
const pageText = () => pageArea.querySelector(".words, .text");

/** Shift and an arrow extend the selection, by words with Ctrl or Alt. Without one, it starts at the current mark. */
export function extendSelection({ key, ctrlKey, altKey }) {
  const selection = getSelection();
  if (!pageText()) return;
  if (!pageArea.contains(selection.focusNode)) {
    pageArea.focus({ preventScroll: true });
    const start = wordAt(currentMark()) ?? currentMark() ?? pageText();
    selection.collapse(document.createTreeWalker(start, NodeFilter.SHOW_TEXT).nextNode() ?? start, 0);
  }
  const [direction, unit] = MOVES[key];
  const isByWord = ctrlKey || altKey || (unit === "line" && pageText().matches(".words")); // a picture's words form no lines
  const before = selection.toString();
  const extend = () => selection.modify("extend", direction, isByWord ? "word" : unit);
  extend();
  if (selection.toString() === before) extend(); // that step only led from one element into the next
}

function wordAt(mark) {
  if (!mark?.matches(".box")) return undefined;
  const { left, top, height } = mark.getBoundingClientRect();
  return document.elementsFromPoint(left + 2, top + height / 2).find((element) => element.matches(".words span"));
}

export const selectPage = () => pageText() && getSelection().selectAllChildren(pageText());

/** The file, the page and a link to it, after the selected text as a quotation. */
export function copyCitation({ file, page }) {
  const selection = getSelection();
  const quoted = pageArea.contains(selection.focusNode) && selection.toString().trim().replace(/\s+/g, " ");
  const label = details({ ...page, heading: null });
  const where = page.number && `${place(page).toLowerCase()}${label && ` (${label})`}`;
  const link = new URL(`?${new URLSearchParams({ file: file.id, page: page.number })}`, location.href);
  const citation = `${quoted ? `“${quoted}” ` : ""}${[file.filename, where].filter(Boolean).join(", ")}. ${link}`;
  // `navigator.clipboard` is missing where the page is served over plain HTTP.
  const write = (event) => {
    event.preventDefault();
    event.clipboardData.setData("text/plain", citation);
  };
  document.addEventListener("copy", write);
  const isCopied = document.execCommand("copy");
  document.removeEventListener("copy", write);
  tell({ message: isCopied ? "the citation was copied" : "the browser does not allow copying" });
}
