"""`search`."""

import sys
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from connector.api.client import Pagedex
from connector.cli import options
from connector.cli.terminal import counted, inert, json_line, styled
from connector.errors import ConfigError
from connector.index.results import Hit, Match, Results, Sort

_NO_MATCH = "No page matches."


def shield_exclusions(arguments: list[str]) -> list[str]:
    """In `search cats -cows -hens`, keep the last two words from being read as `-c ows` and `-h`."""
    is_exclusion = [word.startswith("-") and len(word) > 2 and not word.startswith("--") for word in arguments]
    return [f" {word}" if shielded else word for word, shielded in zip(arguments, is_exclusion, strict=True)]


def search(
    query: Annotated[
        list[str], Argument(metavar="QUERY", help='Words, "phrases", OR, NOT, (), w/5, wild*, typo~, and filters.')
    ],
    limit: Annotated[
        int | None, Option("--limit", min=1, metavar="N", help="How many files to show; by default 10.")
    ] = None,
    offset: Annotated[int, Option("--offset", min=0, metavar="N", help="How many files to pass over.")] = 0,
    pages: Annotated[
        int | None, Option("--pages", min=1, metavar="N", help="How many pages to show of each file.")
    ] = None,
    every: Annotated[bool, Option("--all", help="Print every matching page.")] = False,
    scope: Annotated[
        Literal["page", "file"], Option("--scope", help="With file, the words may be on different pages.")
    ] = "page",
    match: Annotated[
        Match, Option("--match", help="With best, rank pages for a question, and require no word.")
    ] = "all",
    sort: Annotated[Sort, Option("--sort", help="The order of files.")] = "relevance",
    csv: Annotated[bool, Option("--csv", help="Print every matching page as CSV, for a spreadsheet.")] = False,
    json: options.Json = False,
    config: options.Config = None,
    data: options.Data = None,
    url: options.Url = None,
    index_name: options.IndexName = None,
    verbose: options.Verbose = False,
    reader: options.Reader = None,
) -> None:
    """Find the best pages, grouped by file. Exits with 1 if there is none."""
    if unknown := next(
        (word for word in query if word.startswith("--") and word[2:3].isalpha() and " " not in word), None
    ):
        raise ConfigError(f"no such option: {unknown}", "see: pagedex search --help")
    if (every or csv) and (limit or offset or pages):
        raise ConfigError(f"{'--csv' if csv else '--all'} cannot be combined with --limit, --offset or --pages")
    if csv and json:
        raise ConfigError("--csv cannot be combined with --json")
    text = " ".join(query).strip()
    with Pagedex(options.settings_from(config, data, url, index_name, verbose)) as pagedex:
        if every or csv:
            # This search is for the notes and the suggestion. Those of a question need its pages to be ranked.
            results = pagedex.search(text, scope=scope, limit=int(match == "best"), match=match, reader=reader)
            hits = pagedex.search_all(text, scope=scope, match=match, sort=sort, reader=reader)
            found = _print_csv(hits) if csv else _print_hits(hits, json)
            summary = "" if found else _NO_MATCH
        else:
            per_file = pages or (3 if scope == "page" else 10)
            results = pagedex.search(
                text,
                scope=scope,
                limit=limit or 10,
                offset=offset,
                pages_per_file=per_file,
                match=match,
                sort=sort,
                reader=reader,
            )
            found = _print_results(results, json)
            summary = _summary(results, offset)
    sys.stdout.flush()
    suggestion = results.suggestion and f"Did you mean: {results.suggestion}"
    for line in filter(None, ["" if json else summary, *results.notes, suggestion]):
        print(inert(line), file=sys.stderr)
    raise Exit(0 if found else 1)


def _print_results(results: Results, json: bool) -> bool:
    for file in results.files:
        if json:
            for hit in file.hits:
                json_line({**hit.as_json(), "copies": list(file.copies)})
            continue
        _print_hits(sorted(file.hits, key=lambda hit: hit.document["page"]["number"]), json=False)
        if more := file.pages - len(file.hits):
            print(styled(f"  and {counted(more, 'more page')}", "dim"))
        for path in file.copies:
            print(styled(f"  also at {path}", "dim"))
        print()
    return bool(results.files)


def _print_csv(hits: Iterator[Hit]) -> bool:
    from connector.api.spreadsheet import csv_lines

    first = list(islice(hits, 1))
    sys.stdout.buffer.writelines(csv_lines(chain(first, hits)))
    return bool(first)


def _summary(results: Results, offset: int) -> str:
    if not results.total_files:
        return _NO_MATCH
    totals, shown = (
        f"{counted(results.total_pages, 'page')} in {counted(results.total_files, 'file')}",
        len(results.files),
    )
    if not shown:
        return f"{totals}; --offset {offset} is past the last."
    following = f"; --offset {offset + shown} shows the next" if offset + shown < results.total_files else ""
    return f"{totals}{following}."


def _print_hits(hits: Iterable[Hit], json: bool) -> bool:
    file = None
    for hit in hits:
        previous, file = file, hit.document["file"]["id"]
        if json:
            json_line(hit.as_json())
            continue
        if file != previous:
            print(styled(hit.document["path"]["real"], "path"))
        print(f"  {styled(_place(hit), 'page')}  {styled(hit.url, 'dim')}")
        if hit.snippet:
            print(f"    {_snippet(hit)}")
    return file is not None


def _place(hit: Hit) -> str:
    page = hit.document["page"]
    if page["kind"] == "none":
        return "by name"
    details = [page["label"]] if page.get("label", str(page["number"])) != str(page["number"]) else []
    details += ["estimated"] if page.get("basis") == "estimated" else []
    place = f"{page['kind']} {page.get('sheet', page['number'])}" + (f" ({', '.join(details)})" if details else "")
    is_said = "heading" not in page or (page["kind"] == "sheet" and page.get("label", "").startswith(page["heading"]))
    return place if is_said else f"{place}, {page['heading'][:60]}"


def _snippet(hit: Hit) -> str:
    text = hit.snippet.replace("\n", " ").replace("\t", " ")
    edges = [0, *(edge for span in hit.highlights for edge in span), len(text)]
    parts = (text[start:end] for start, end in pairwise(edges))
    return "".join(styled(part, "match") if at % 2 else inert(part) for at, part in enumerate(parts))
