"""The commands that work on an index, as methods."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal, Self

from connector.api import assembly
from connector.api.advising import adviser
from connector.api.assembly import Config
from connector.api.retrieval import Retriever
from connector.api.upgrading import upgrade_if_outdated
from connector.index.results import Hit, Match, Results, Search, Sort
from connector.model import Document, Page

if TYPE_CHECKING:
    from connector.ingest.sync.report import Problem, Report


class Pagedex:
    """An index with its data folder. `config` is the path of a configuration file; the rest override it.

    Use it in a `with` block, or call `close`.
    """

    def __init__(
        self,
        config: Config = None,
        *,
        data: str | os.PathLike[str] | None = None,
        url: str | None = None,
        index: str | None = None,
        workers: int | None = None,
    ) -> None:
        folder = None if data is None else os.fspath(data)
        self._settings = assembly.settings_of(config).changed(data=folder, url=url, index=index, workers=workers)
        self._destination = assembly.destination_of(self._settings)
        self._index = assembly.index_of(self._settings)
        self._retriever = Retriever(self._settings, self._index)

    def index(
        self,
        *sources: str | os.PathLike[str],
        name: str | None = None,
        strategy: str | None = None,
        dry_run: bool = False,
        rebuild: bool = False,
        retry_failed: bool = False,
        reparse_outdated: bool = False,
        allow_mass_delete: bool = False,
        text_only: bool = False,
    ) -> Report:
        """Bring the index in line with these sources, or with all known ones."""
        from connector.api.requests import IndexRequest, run_request
        from connector.ingest.sync.report import Options, Report

        options = Options(
            dry_run=dry_run,
            rebuild=rebuild,
            retry_failed=retry_failed,
            reparse_outdated=reparse_outdated,
            allow_mass_delete=allow_mass_delete,
            text_only=text_only,
        )
        request = IndexRequest(sources=list(map(os.fsdecode, sources)), name=name, strategy=strategy, options=options)
        return run_request(self._settings, self._index, request, Report())

    def remove(self, source: str | os.PathLike[str]) -> int:
        """Forget a source and delete its pages. Returns how many files it had."""
        from connector.api.requests import source_to_remove

        upgrade_if_outdated(self._destination, self._index)
        settings = self._settings.changed(cluster="")
        composite = assembly.composite_of(settings)
        with self._destination.lock("remove"), assembly.open_indexer(settings, composite, self._index) as indexer:
            source_list = assembly.source_list_of(settings)
            name = source_to_remove(os.fspath(source), source_list, indexer)
            removed = indexer.remove(name)
            source_list.forget(name)
            return removed

    def search(
        self,
        query: str,
        *,
        scope: Literal["page", "file"] = "page",
        limit: int = 10,
        offset: int = 0,
        pages_per_file: int = 3,
        facets: bool = False,
        match: Match = "all",
        sort: Sort = "relevance",
        reader: str | None = None,
    ) -> Results:
        """The best files with their best pages. `limit` and `offset` count files. A question wants `match="best"`.

        With a `reader`, here and below, there is only what that user may open.
        """
        return self._retriever.for_reader(reader).search(
            Search(query, scope, limit, offset, pages_per_file, facets, sort=sort, match=match)
        )

    def search_all(
        self,
        query: str,
        *,
        scope: Literal["page", "file"] = "page",
        match: Match = "all",
        sort: Sort = "relevance",
        reader: str | None = None,
    ) -> Iterator[Hit]:
        """Every matching page. Each has the `notes` on how the query was read."""
        return self._retriever.for_reader(reader).search_all(Search(query, scope, sort=sort, match=match))

    def pages(self, file_id: str, first: int = 1, last: int | None = None, *, reader: str | None = None) -> list[Page]:
        """The file's stored pages, from `first` up to and including `last`."""
        return [document.page for document in self._retriever.for_reader(reader).pages(file_id, first, last)]

    def markdown(self, file_id: str, number: int, *, reader: str | None = None) -> str:
        """A page as Markdown. A PDF's page is read again for its tables, if the file is as it was indexed."""
        from connector.blocks.markdown import to_markdown

        return to_markdown(self._retriever.for_reader(reader).blocks(file_id, number))

    def original(self, file_id: str, *, reader: str | None = None) -> bytes:
        """The file's bytes, also those of an attachment or of a file in an archive."""
        with self._retriever.for_reader(reader).original(file_id) as stream:
            return stream.read()

    def export(self, *, reader: str | None = None) -> Iterator[Document]:
        """Every page document, by `file.id` and page. That of a blank page has no `content`."""
        return self._retriever.for_reader(reader).export()

    def status(self) -> dict[str, Any]:
        """Sources, counts and the last run, from the ledger."""
        return self._retriever.status()

    def failures(self, *, status: str | None = None) -> Iterator[Problem]:
        """Each file that is not wholly indexed, or else has this `parse.status`, with its cause and remedy."""
        return self._retriever.failures(status)

    def verify(self) -> Iterator[Problem]:
        """Each file on which the index and the ledger disagree."""
        from connector.ingest.status import differences

        upgrade_if_outdated(self._destination, self._index)
        source_list, shard = assembly.source_list_of(self._settings), assembly.shard_of(self._settings)
        advise = adviser(self._settings)
        return (each.advised(advise) for each in differences(self._destination, source_list, self._index, shard))

    def close(self) -> None:
        self._retriever.close()
        self._index.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
