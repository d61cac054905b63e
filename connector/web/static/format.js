// Numbers, dates and places, in words.

export const number = (count) => count.toLocaleString("en");

export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** A first word that is a path, a setting or a command keeps its case. */
export function sentence(text) {
  const opened = /^(?!pagedex |apt |pip )[a-z]+,? /.test(text) ? capital(text) : text;
  return /[.!?]$/.test(text) || /(: |^)(pagedex|apt|pip) /.test(text) ? opened : `${opened}.`;
}

export const totals = (found) => `${counted(found.total_pages, "page")} in ${counted(found.total_files, "file")}`;

export function bytes(count) {
  const power = Math.min(Math.floor(Math.log10(count || 1) / 3), 3);
  return `${number(Math.round(count / 1000 ** power))} ${["bytes", "kB", "MB", "GB"][power]}`;
}

export const language = (code) => (/^[a-z]{2,3}$/.test(code) ? new Intl.DisplayNames("en", { type: "language" }).of(code) : code);

/** In UTC, as the year facet and the date filters are. */
export const day = (iso) => new Date(iso).toLocaleDateString(undefined, { dateStyle: "medium", timeZone: "UTC" });

export function duration(seconds) {
  const minutes = Math.max(Math.round(seconds / 60), 1);
  return minutes < 90 ? counted(minutes, "minute") : counted(Math.round(minutes / 60), "hour");
}

export function ago(iso) {
  const minutes = Math.round((Date.now() - new Date(iso)) / 60_000);
  if (minutes < 1) return "just now";
  return minutes < 36 * 60 ? `${duration(minutes * 60)} ago` : `on ${day(iso)}`;
}

export function place(page) {
  if (page.kind === "none") return "Found by name";
  if (page.sheet) return `Sheet ${page.sheet}${page.part ? `, part ${page.part}` : ""}`;
  if (page.kind === "sheet") return `Part ${page.number}`;
  return `${page.basis === "estimated" ? `About ${page.kind}` : capital(page.kind)} ${page.number}`;
}

/** The page's label, if that is not its number, and its heading. */
export function details(page) {
  const label = page.label !== String(page.number) && page.label;
  const parts = [label && (page.kind === "page" ? `printed ${label}` : label), page.heading];
  return [...new Set(parts.filter(Boolean))].join(" · ");
}
