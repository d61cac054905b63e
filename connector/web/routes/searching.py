"""Searching."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict
from tempfile import TemporaryFile
from typing import IO, Annotated, Any, Literal

from fastapi import APIRouter, Query, Request
from fastapi.responses import StreamingResponse

from connector.api.spreadsheet import csv_lines
from connector.errors import QueryError
from connector.index.labels import date_of, meta_values
from connector.index.query.filters import exact_filter
from connector.index.query.syntax import MAX_CHARACTERS, MAX_RESULTS
from connector.index.results import FileHits, Hit, Match, Search, Sort
from connector.web import narrowing, schema
from connector.web.backend import Backend
from connector.web.search_queue import SearchQueue

SEARCH_SECONDS = 30
CSV_SECONDS = 600

Text = Annotated[str, Query(description=f"As for `pagedex search`; at most {MAX_CHARACTERS:,} characters.")]
Scope = Annotated[Literal["page", "file"], Query(description="With `file`, the words may be on different pages.")]
Matching = Annotated[Match, Query(description="`all` needs every word, and `best` ranks pages for a question.")]
Order = Annotated[Sort, Query(description="The order of files. Unless by relevance, their pages are in page order.")]
OneFile = Annotated[
    str | None, Query(pattern="^[0-9a-f]{32}$", description="A hit's `file.id`: only that file, in page order.")
]


def routes(backend: Backend) -> APIRouter:
    router = APIRouter(tags=["search"])
    searches = SearchQueue(at_once=4, waiting=64, seconds=SEARCH_SECONDS)
    downloads = SearchQueue(at_once=2, waiting=8, seconds=CSV_SECONDS)

    @router.get("/api/search", response_model=schema.Results, response_model_exclude_none=True)
    async def search(
        request: Request,
        q: Text,
        scope: Scope = "page",
        limit: Annotated[int, Query(ge=0, description="How many files to give.")] = 10,
        offset: Annotated[int, Query(ge=0, description="How many files to pass over.")] = 0,
        pages: Annotated[
            int | None,
            Query(ge=1, le=MAX_RESULTS, description="How many pages to give of each file: 3, or with `file` all."),
        ] = None,
        facets: bool = True,
        sort: Order = "relevance",
        file: OneFile = None,
        match: Matching = "all",
    ) -> dict[str, Any]:
        """The best files with their best pages. Identical copies count as one file."""
        pages = pages or (MAX_RESULTS if file else 3)
        if not file and limit * pages > MAX_RESULTS:
            raise QueryError(f"an answer holds at most {MAX_RESULTS:,} hits", "lower limit or pages")
        wanted = Search(q, scope, limit, offset, pages, facets, sort=sort, file_id=file, match=match)
        # The causes come first, so that results without any are final.
        causes, results = await searches.run(request, lambda: (backend.unfinished(), backend.retriever.search(wanted)))
        closed = narrowing.closed(q)
        return {
            "hits": [_hit(hit, file) for file in results.files for hit in file.hits],
            "total_files": results.total_files,
            "total_pages": results.total_pages,
            "facets": {name: [asdict(facet) for facet in values] for name, values in results.facets.items()},
            "cut_facets": results.cut_facets,
            "notes": results.notes,
            "suggestion": results.suggestion,
            "closed_query": closed,
            "filters": narrowing.filter_spans(closed),
            "incomplete": sorted({cause for found in causes.values() for cause in found}),
        }

    @router.get("/api/search.csv", response_class=StreamingResponse, responses={200: {"content": {"text/csv": {}}}})
    async def search_csv(
        request: Request,
        q: Text,
        scope: Scope = "page",
        sort: Order = "relevance",
        file: OneFile = None,
        match: Matching = "all",
    ) -> StreamingResponse:
        """Every matching page, for a spreadsheet. Copies are not folded."""
        wanted = Search(q, scope, sort=sort, file_id=file, match=match)
        table = await downloads.run(request, lambda: _as_csv(backend.retriever.search_all(wanted)))
        headers = {"Content-Disposition": 'attachment; filename="search.csv"', "Content-Length": str(table.tell())}
        return StreamingResponse(_chunks(table), media_type="text/csv", headers=headers)

    return router


def _as_csv(hits: Iterator[Hit]) -> IO[bytes]:
    """It is whole before any of it is sent, so that a fault gives an error and not a short table."""
    with ExitStack() as on_error:
        table = on_error.enter_context(TemporaryFile())
        table.writelines(csv_lines(hits))
        on_error.pop_all()
    return table


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(1 << 18):
            yield chunk


def _hit(hit: Hit, file: FileHits) -> dict[str, Any]:
    document = hit.document
    source, folder = document["source"], document["path"].get("folder", "/")
    return {
        **hit.as_json(),
        "title": "; ".join(meta_values(document.get("meta", {}), "title")) or None,
        "matching_pages": file.pages,
        "copies": file.copies,
        "date": date_of(document),
        "folder_filters": [exact_filter("source", source), *[exact_filter("folder", folder)] * (folder != "/")],
    }
