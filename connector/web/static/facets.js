// A facet adds its filter to the query's text, so there is one place that says what is being searched.

import { byId, fill, make, named } from "./dom.js";
import { number } from "./format.js";
import { AFRESH, go, route } from "./route.js";

const TITLES = { folder: "Folder", type: "Type", source: "Source", author: "Author", year: "Year", language: "Language" };

export function showFacets(facets, cut = []) {
  const tags = Object.keys(facets).filter((name) => name.startsWith("tag"));
  const titles = [...Object.entries(TITLES), ...tags.map((name) => [name, name.replace("tag:", "")])];
  const section = ([name, title]) =>
    make(
      "section",
      {},
      make("h2", {}, named(title)),
      facets[name].map(button),
      cut.includes(name) && make("p.muted", {}, "There are more."),
    );
  fill(byId("facets"), titles.filter(([name]) => facets[name]?.length).map(section));
}

function button({ value, files, filter }) {
  const on = ` ${route().q} `.includes(` ${filter} `);
  return make(
    "button.facet",
    { "aria-pressed": String(on), "data-key": filter, title: value, onclick: () => toggle(filter, on) },
    named(value),
    make("span.muted", {}, number(files)),
  );
}

function toggle(filter, on) {
  const { q } = route();
  const closed = q.trim() + (q.split('"').length % 2 ? "" : '"');
  go({ ...AFRESH, q: on ? ` ${q} `.replace(` ${filter} `, " ").trim() : `${closed} ${filter}` });
}
