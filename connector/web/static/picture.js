// A page's picture, with its marks and an invisible layer of words to select. It can be zoomed and rotated.

import { get } from "./api.js";
import { byId, enable, fill, make } from "./dom.js";
import { place } from "./format.js";

const DRAWING_SECONDS = 180;
const SMALL_PIXELS = 900;
const USUAL_PIXELS = 1600;
const WIDEST_FIT = 992;
const [LEAST_ZOOM, MOST_ZOOM] = [0.25, 6];

const pageArea = byId("page-area");
const textMeasurer = new OffscreenCanvas(1, 1).getContext("2d");
textMeasurer.font = "100px sans-serif";
const share = (fraction) => `${fraction * 100}%`;

/** A `zoom` of 1 fits the width. The quarter `turns` hold for one `file`. */
const look = { zoom: 1, turns: 0, file: "" };
/** For each frame: the `page`, the `ratio` of its height to its width, the width it may `fit`, and the `pixels` asked for. */
const pictures = new WeakMap();

/** The element, once its picture has loaded. Call `arrange` after it has been added to the page area. */
export async function loadPicture(page, path, marking, signal) {
  const { words } = await get(`${path}/words`, {}, signal, DRAWING_SECONDS);
  const pixels = look.zoom <= 1 && pageArea.clientWidth * devicePixelRatio <= SMALL_PIXELS ? SMALL_PIXELS : USUAL_PIXELS;
  const [{ boxes }, image] = await Promise.all([get(`${path}/marks`, marking, signal), loadImage(page, pixels)]);
  signal.throwIfAborted();
  if (look.file !== page.file.id) Object.assign(look, { turns: 0, file: page.file.id });
  const ratio = image.naturalHeight / image.naturalWidth;
  const frame = make("div.frame", {}, make("div.picture", {}, image, boxes.map(box), wordLayer(words, ratio)));
  pictures.set(frame, { page, ratio, pixels, fit: image.naturalWidth < SMALL_PIXELS ? image.naturalWidth : WIDEST_FIT });
  return frame;
}

/** The checksum keeps the browser from reusing the picture of an earlier version of the file. */
async function loadImage({ file, page }, pixels) {
  const size = pixels > USUAL_PIXELS ? "enlarged=true" : `width=${pixels}`;
  const src = `api/files/${file.id}/pages/${page.number}/picture?version=${file.checksum}&${size}`;
  const image = make("img", { src, alt: `${place(page)} of ${file.filename}` });
  await image.decode();
  return image;
}

function box([left, top, right, bottom]) {
  const element = make("span.box");
  Object.assign(element.style, { left: share(left), top: share(top), width: share(right - left), height: share(bottom - top) });
  return element;
}

/** Each word is stretched over the printed one. The sizes are shares of the picture's width, so they follow the zoom. */
function wordLayer(words, ratio) {
  const elements = words.map(([text, left, top, right, bottom], index) => {
    const [width, height] = [right - left, (bottom - top) * ratio];
    const isUpright = text.length < 3 || width >= height * 0.7;
    const [length, size] = isUpright ? [width, height] : [height, width];
    const next = words[index + 1];
    const middle = next && (isUpright ? next[2] + next[4] : next[1] + next[3]) / 2;
    const endsLine = !(isUpright ? top < middle && middle < bottom : left < middle && middle < right);
    const element = make("span", {}, endsLine ? text : `${text} `);
    const stretch = (length * 100) / (size * textMeasurer.measureText(text).width) || 1;
    const transform = `rotate(${isUpright ? 0 : 90}deg) scaleX(${stretch})`;
    Object.assign(element.style, { left: share(isUpright ? left : right), top: share(top), fontSize: `${size * 100}cqw`, transform });
    return [element, endsLine && make("br")];
  });
  return make("div.words", {}, elements);
}

/** Size the picture for the page area, the zoom and the rotation, and fetch a sharper one if that takes more pixels. */
export function arrange() {
  const frame = pageArea.querySelector(".frame");
  byId("picture-tools").hidden = !frame;
  if (!frame) return;
  const picture = pictures.get(frame);
  const room = pageArea.clientWidth - 2 * Number.parseFloat(getComputedStyle(pageArea).paddingLeft);
  const isSideways = look.turns % 2 === 1;
  const across = Math.floor(Math.min(room, picture.fit * (isSideways ? picture.ratio : 1)) * look.zoom);
  const width = isSideways ? across / picture.ratio : across;
  Object.assign(frame.style, { width: `${across}px`, height: `${isSideways ? width : width * picture.ratio}px` });
  Object.assign(frame.firstChild.style, { width: `${width}px`, height: `${width * picture.ratio}px`, rotate: `${look.turns * 90}deg` });
  fill(byId("zoom"), `${Math.round(look.zoom * 100)}%`);
  enable(byId("zoom-out"), look.zoom > LEAST_ZOOM);
  enable(byId("zoom-in"), look.zoom < MOST_ZOOM);
  sharpen(frame, picture, width * devicePixelRatio);
}

async function sharpen(frame, picture, needed) {
  const pixels = needed > USUAL_PIXELS && look.zoom > 1 ? 2 * USUAL_PIXELS : needed > SMALL_PIXELS ? USUAL_PIXELS : SMALL_PIXELS;
  if (pixels <= picture.pixels) return;
  picture.pixels = pixels;
  const image = await loadImage(picture.page, pixels).catch(() => null); // the coarser one will do
  if (image && picture.pixels === pixels) frame.querySelector("img").replaceWith(image);
}

/** What is under the pointer stays there. Without one, the current mark stays, or else the middle of the page area. */
export function zoomBy(factor, pointer = undefined) {
  const frame = pageArea.querySelector(".frame");
  if (!frame) return;
  const [view, before, mark] = [pageArea, frame, pageArea.querySelector(".box.current") ?? pageArea].map((each) => each.getBoundingClientRect());
  const kept = mark.top >= view.top && mark.bottom <= view.bottom && mark.left >= view.left && mark.right <= view.right ? mark : view;
  const { x, y } = pointer ?? { x: kept.left + kept.width / 2, y: kept.top + kept.height / 2 };
  look.zoom = Math.min(Math.max(look.zoom * factor, LEAST_ZOOM), MOST_ZOOM);
  arrange();
  const after = frame.getBoundingClientRect();
  pageArea.scrollBy(after.left + ((x - before.left) / before.width) * after.width - x, after.top + ((y - before.top) / before.height) * after.height - y);
}

export const toggleZoom = () => zoomBy(look.zoom === 1 ? 2 : 1 / look.zoom);

export function rotate() {
  if (!pageArea.querySelector(".frame")) return;
  look.turns = (look.turns + 1) % 4;
  arrange();
  pageArea.querySelector(".box.current")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

// A pinch on a touchpad also comes as a wheel with Ctrl.
pageArea.addEventListener("wheel", (event) => {
  if (!(event.ctrlKey || event.metaKey) || !pageArea.querySelector(".frame")) return;
  event.preventDefault();
  zoomBy(Math.exp(-Math.min(Math.max(event.deltaY, -25), 25) / 100), event);
}, { passive: false });

addEventListener("resize", arrange);
