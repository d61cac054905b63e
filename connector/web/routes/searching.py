"""Searching."""

from dataclasses import asdict
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query

from connector.errors import QueryError
from connector.index.query.syntax import MAX_CHARACTERS, MAX_RESULTS
from connector.index.results import FileHits, Hit, Search
from connector.web import schema
from connector.web.backend import Backend


def routes(backend: Backend) -> APIRouter:
    router = APIRouter(tags=["search"])

    @router.get("/api/search", response_model=schema.Results, response_model_exclude_none=True)
    def search(
        q: Annotated[str, Query(description=f"As for `pagedex search`; at most {MAX_CHARACTERS:,} characters.")],
        scope: Annotated[
            Literal["page", "file"], Query(description="With `file`, the words may be on different pages.")
        ] = "page",
        limit: Annotated[int, Query(ge=0, description="How many files to give.")] = 10,
        offset: Annotated[int, Query(ge=0, description="How many files to pass over.")] = 0,
        pages: Annotated[int, Query(ge=1, le=MAX_RESULTS, description="How many pages to give of each file.")] = 3,
        facets: bool = True,
    ) -> dict[str, Any]:
        """The best files with their best pages. Identical copies count as one file."""
        if limit * pages > MAX_RESULTS:
            raise QueryError(f"an answer holds at most {MAX_RESULTS:,} hits", "lower limit or pages")
        results = backend.retriever.search(Search(q, scope, limit, offset, pages, facets))
        return {
            "hits": [_hit(hit, file) for file in results.files for hit in file.hits],
            "total_files": results.total_files,
            "total_pages": results.total_pages,
            "facets": {name: [asdict(facet) for facet in values] for name, values in results.facets.items()},
        }

    return router


def _hit(hit: Hit, file: FileHits) -> dict[str, Any]:
    title = hit.document.get("meta", {}).get("title")
    return {**hit.as_json(), "title": title, "matching_pages": file.pages, "copies": file.copies}
