// A facet adds its filter to the query's text, so there is one place that says what is being searched.

import { byId, fill, make, named } from "./dom.js";
import { capital, language, number } from "./format.js";
import { AFRESH, go } from "./route.js";

const TITLES = { folder: "Folder", type: "Type", source: "Source", author: "Author", year: "Year (UTC)", language: "Language" };
const TYPED = { folder: "path", year: "before", language: "lang" };

/** The second click of a double click would meet a list that the first has changed. */
export const once = (action) => (event) => event.detail > 1 || action();

/** The filters in a search's query, each as `{text, start, end}`. */
function active({ closed_query: query, filters }) {
  const points = Array.from(query);
  return filters.map(([start, end]) => ({ text: points.slice(start, end).join(""), start, end }));
}

/** The query with these filters too. It is the one that was really searched, so a half-typed word keeps its `*`. */
export function narrowed(found, filters) {
  const missing = filters.filter((filter) => !active(found).some(({ text }) => text === filter));
  return { ...AFRESH, q: [found.closed_query, ...missing].join(" ").trim() };
}

function widened(found, filters) {
  const points = Array.from(found.closed_query);
  for (const { text, start, end } of active(found).reverse()) {
    if (filters.includes(text)) points.splice(start, end - start + (points[end] === " "));
  }
  return { ...AFRESH, q: points.join("").trim().replace(/^AND\s+|\s+AND$/g, "") };
}

export function showFacets(found) {
  const names = [...Object.keys(TITLES), ...Object.keys(found?.facets ?? {}).filter((name) => name.startsWith("tag"))];
  const section = (name) => make(
    "section",
    {},
    make("h2", {}, named(TITLES[name] ?? capital(name.replace("tag:", "")))),
    found.facets[name].map((facet) => button(found, name, facet)),
    found.cut_facets.includes(name) && make("p.cut", {}, "There are more. To choose another, type ", make("code", {}, `${TYPED[name] ?? name.replace("tag:", "")}:`)),
  );
  fill(byId("facets"), names.filter((name) => found?.facets[name]?.length).map(section));
  fill(byId("active"), found && active(found).map(({ text }) => chip(found, text)));
}

function button(found, name, { value, files, filter }) {
  const filters = name === "year" ? filter.split(" ") : [filter];
  const on = filters.every((each) => active(found).some(({ text }) => text === each));
  const onclick = once(() => go((on ? widened : narrowed)(found, filters)));
  const label = name === "language" ? language(value) : name === "folder" ? value.split("/").at(-1) : value;
  return make("button.facet", { "aria-pressed": String(on), "data-key": filter, title: value, onclick }, named(label), make("span.muted", {}, number(files)));
}

const chip = (found, text) =>
  make("button.chip", { "aria-label": `Remove the filter ${text}`, onclick: once(() => go(widened(found, [text]))) }, named(text));
