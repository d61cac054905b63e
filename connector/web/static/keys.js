// The keyboard. Keys keep their usual meaning where they have one: in fields, among choices, and where they scroll.

import { extendSelection, selectPage } from "./copying.js";
import { byId } from "./dom.js";
import { stepFile, stepHit } from "./hits.js";
import { rotate, toggleZoom, zoomBy } from "./picture.js";
import { cite, openOriginal, toggleText, turn } from "./viewer.js";

export const ZOOM_STEP = 1.25;

const pageArea = byId("page-area");
const scrollPage = (by) => pageArea.scrollBy(0, by * pageArea.clientHeight * 0.85);

/** These need an open page. */
const READING = {
  o: openOriginal,
  t: toggleText,
  c: cite,
  g: () => byId("page-number").select(),
  r: rotate,
  z: toggleZoom,
  "+": () => zoomBy(ZOOM_STEP),
  "=": () => zoomBy(ZOOM_STEP),
  "-": () => zoomBy(1 / ZOOM_STEP),
  ArrowRight: () => turn(1),
  ArrowLeft: () => turn(-1),
  PageDown: () => scrollPage(1),
  PageUp: () => scrollPage(-1),
};

const FINDING = {
  j: () => stepHit(1),
  k: () => stepHit(-1),
  J: () => stepFile(1),
  K: () => stepFile(-1),
  ArrowDown: () => stepHit(1),
  ArrowUp: () => stepHit(-1),
};

function isTaken({ key, target }) {
  const isVertical = key === "ArrowDown" || key === "ArrowUp";
  if (target.id === "query") return !(isVertical || key.startsWith("Page"));
  if (target.matches("select, [type=number]")) return key !== "Escape";
  if (!key.startsWith("Arrow")) return false;
  return target.type === "radio" || (target === pageArea && (isVertical || target.scrollWidth > target.clientWidth));
}

function actionFor(event, general) {
  const { key, target, shiftKey, ctrlKey, metaKey, altKey } = event;
  const [isFinding, isReading] = [byId("finder"), byId("viewer")].map((part) => part.checkVisibility());
  const maySelect = isReading && !target.matches("input, select");
  if (shiftKey && key.startsWith("Arrow")) return maySelect && (() => extendSelection(event));
  if ((ctrlKey || metaKey) && key === "a") return maySelect && selectPage;
  if (ctrlKey || metaKey || altKey || isTaken(event)) return undefined;
  return [general, isFinding && FINDING, isReading && READING].find((keys) => keys && Object.hasOwn(keys, key))?.[key];
}

/** `general` has the actions of the keys that work in every view. */
export function listenToKeys(general) {
  addEventListener("keydown", (event) => {
    const action = event.key && !event.isComposing && !byId("help").open && actionFor(event, general);
    if (!action) return;
    event.preventDefault();
    action();
  });
}
