"""Everything that the Python API, the commands, the web routes and the MCP tools read from an index."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from copy import copy
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

from connector.access.readers import Reader
from connector.api import assembly
from connector.api.ledger_reader import LedgerReader, Member
from connector.api.originals import PICTURE_WIDTH, Originals
from connector.api.restriction import Policy, RestrictedIndex, may_open_now
from connector.api.upgrading import upgrade_if_outdated
from connector.config import Settings
from connector.documents import PageDocument
from connector.embeddings.opening import open_model
from connector.errors import AccessError, NotIndexedError
from connector.index.base import Index, PageSpan
from connector.index.results import Hit, Match, Results, Search
from connector.index.synonyms import Synonyms, load_synonyms
from connector.model import Document

if TYPE_CHECKING:
    from connector.blocks.types import Block
    from connector.ingest.extract.extractor import Extractor
    from connector.ingest.sync.report import Problem
    from connector.originals.marks import Box, Highlight
    from connector.originals.preview import Word
    from connector.sources.settings import SourceSettings

_PAGES_AT_ONCE = 200


class PageView(NamedTuple):
    """A page as it is shown. `highlights` are places in its full text.

    `original` is the file to open for it: its own or, if that lies in one too large to unpack, the outermost.
    `has_link_prefix` says whether its source gives files an address of their own. `parent` is the first page of the
    mail or archive that it lies in. `highlight` marks any other rendering of the page, and `continues` says whether a
    match runs on to the next page.
    """

    document: PageDocument
    highlights: list[tuple[int, int]]
    has_picture: bool
    original: PageDocument
    has_link_prefix: bool
    parent: PageDocument | None
    highlight: Highlight
    continues: bool


class Retriever:
    """Files are named by `file.id`, and all that is given of one goes through `page`. Safe to share between threads.

    Without an `extractor`, it starts workers of its own when they are first needed, and `close` ends them. `followed`
    gives a daemon's settings for a source, which may hold secrets that are not stored.

    It shows everything, as its owner holds the data folder. `for_reader` gives a shallow copy that shows less, and
    that shares the workers and the caches.
    """

    def __init__(
        self,
        settings: Settings,
        index: Index,
        extractor: Extractor | None = None,
        followed: Callable[[str], SourceSettings | None] = lambda name: None,
    ) -> None:
        self._settings = settings
        self._destination = assembly.destination_of(settings)
        self._stored = index
        self._in_daemon = extractor is not None
        self._followed = followed
        self._upgraded = cache(self._upgrade_index)
        self._model = cache(lambda: open_model(settings.embeddings) if settings.embeddings else None)
        self._ledger = LedgerReader(settings, extractor.composite if extractor else None, self._upgrade_ledger)
        self._originals = Originals(settings, extractor, self.page, self._source)
        self.policy = Policy(settings)
        self._reader: Reader | None = None
        self._admin = True

    def for_reader(self, reader: Reader | str | None, *, admin: bool = False) -> Retriever:
        """A copy that leaves out every file that this reader may not open. It is cheap to make."""
        if reader is None:
            return self
        if self._reader:
            raise AccessError("the reader has already been chosen")
        narrowed = copy(self)
        narrowed._reader = self.policy.readers.named(reader) if isinstance(reader, str) else reader
        narrowed._admin = admin
        return narrowed

    def require_admin(self) -> None:
        if not self._admin:
            raise AccessError(
                "this names the files of every source", "ask as one of access.admins, or with daemon.token"
            )

    def search(self, request: Search) -> Results:
        return self._index.search(self._configured(request))

    def search_all(self, request: Search) -> Iterator[Hit]:
        return self._index.search_all(self._configured(request))

    def export(self) -> Iterator[Document]:
        return self._restricted(self._stored).export()

    def page(self, file_id: str, number: int | None = None) -> PageDocument:
        """The page of this number, or else the file's first document."""
        numbers = range(2) if number is None else range(number, number + 1)
        if found := self._index.read(PageSpan(file_id, numbers)):
            return found[0]
        raise _not_indexed("file" if number is None else "page")

    def pages(self, file_id: str, first: int = 1, last: int | None = None) -> Iterator[PageDocument]:
        """Those from `first` to `last` that the file has, read as they are asked for."""
        count = self.page(file_id).content.page_count
        numbers = range(max(first, 1), (count if last is None else min(last, count)) + 1)
        spans = (PageSpan(file_id, numbers[at : at + _PAGES_AT_ONCE]) for at in range(0, len(numbers), _PAGES_AT_ONCE))
        return (document for span in spans for document in self._index.read(span))

    def view(self, file_id: str, number: int, query: str = "", match: Match = "all") -> PageView:
        from connector.originals.pictures import has_picture

        document = self.page(file_id, number)
        original, source = self._originals.files.within_reach(document), self._source(document.placement.source)
        highlight, continues = self._highlight(Search(query, match=match, synonyms=self._synonyms), document)
        parent_id = document.placement.parent_id
        return PageView(
            document,
            highlights=highlight(document.page.full_text),
            has_picture=original is document and has_picture(document),
            original=original,
            has_link_prefix=bool(source and source.link_prefix),
            parent=self.page(parent_id) if parent_id else None,
            highlight=highlight,
            continues=continues,
        )

    def members(self, file_id: str, limit: int, offset: int = 0) -> list[Member]:
        """What lies directly in the file, by name. Whoever may open a file may open its members."""
        return self._ledger.members(self.page(file_id).placement, limit, offset)

    def blocks(self, file_id: str, number: int) -> Sequence[Block]:
        """What the page's Markdown is made from. A worker reads a PDF's page again; failing that, it is as indexed."""
        return self._originals.blocks.blocks(self.page(file_id, number))

    def has_blocks(self, file_id: str, number: int) -> bool:
        """Whether the page's blocks can be had without a worker."""
        return not self._originals.blocks.needs_worker(self.page(file_id, number))

    def is_drawn(self, file_id: str, number: int) -> bool:
        """Whether the page's picture and marks can be had without a worker."""
        return self.page(file_id, number) in self._originals.pictures

    def enlarged_picture(self, file_id: str, number: int) -> tuple[bytes, str]:
        """The picture with up to twice the usual width, and its media type."""
        preview = self._originals.pictures.enlarge(self.page(file_id, number))
        return preview.image, preview.media_type

    def picture(self, file_id: str, number: int, width: int = PICTURE_WIDTH) -> tuple[bytes, str]:
        """A slide, or the page of a PDF or a picture file, at most this wide, and its media type."""
        from connector.originals.pictures import narrowed

        preview = self._originals.pictures.draw(self.page(file_id, number))
        return narrowed(preview, width), preview.media_type

    def marks(self, file_id: str, number: int, query: str, match: Match = "all") -> list[Box]:
        """Where the query matches on the page's picture."""
        from connector.api.highlighting import on_page
        from connector.originals.marks import marked_boxes, marked_comments

        document = self.page(file_id, number)
        preview, request = self._originals.pictures.draw(document), Search(query, match=match, synonyms=self._synonyms)
        highlight, _ = self._highlight(request, document)
        return marked_boxes(highlight, preview.words) + marked_comments(on_page(request, document), preview.comments)

    def words(self, file_id: str, number: int) -> Sequence[Word]:
        """The words on the page's picture, in reading order."""
        return self._originals.pictures.draw(self.page(file_id, number)).words

    def original(self, file_id: str) -> AbstractContextManager[BinaryIO]:
        """A file in a source comes as it is now. A member is unpacked by a worker, and comes as it was indexed."""
        document = self.page(file_id)
        source = self._source(document.placement.source)
        if self._reader and source and not may_open_now(self._reader, source, document.placement.path):
            raise _not_indexed("file")
        return self._originals.files.open(document)

    def status(self, *, may_be_recent: bool = False) -> dict[str, Any]:
        """With `may_be_recent`, the counts of a large ledger may be a few seconds old."""
        self.require_admin()
        return {"index": self._stored.describe(), **self._ledger.summary(may_be_recent=may_be_recent)}

    def failures(self, status: str | None = None) -> Iterator[Problem]:
        """Each file that is not wholly indexed, or else has this status. One thread reads it, and may stop early."""
        self.require_admin()
        return self._ledger.failures(status)

    def visible_causes(self, causes: dict[str, list[str]]) -> dict[str, list[str]]:
        """Of the causes for which each source is not wholly indexed, those that this reader may know of."""
        return self.policy.visible_causes(self._reader, causes, admin=self._admin) if self._reader else causes

    def close(self) -> None:
        self._originals.close()

    @property
    def _index(self) -> Index | RestrictedIndex:
        return self._restricted(self._upgraded())

    def _restricted(self, index: Index) -> Index | RestrictedIndex:
        return RestrictedIndex(index, self.policy.visibility(self._reader)) if self._reader else index

    def _upgrade_index(self) -> Index:
        """A daemon has the lock, and upgrades the index itself when it first reaches it."""
        if not self._in_daemon:
            upgrade_if_outdated(self._destination, self._stored, ledger=False)
        return self._stored

    @property
    def _synonyms(self) -> Synonyms | None:
        return load_synonyms(Path(path)) if (path := self._settings.search.synonyms) else None

    def _configured(self, request: Search) -> Search:
        return replace(request, synonyms=self._synonyms, model=self._model() if request.match == "best" else None)

    def _highlight(self, request: Search, document: PageDocument) -> tuple[Highlight, bool]:
        from connector.api.highlighting import across_breaks, pages_around

        span = pages_around(document)
        around = self._index.read(span) if request.query and len(span.numbers) > 1 else []
        return across_breaks(request, document, around)

    def _upgrade_ledger(self) -> None:
        """With it the embedded index, but not a server's: the ledger can be read while that is down."""
        if not self._in_daemon:
            upgrade_if_outdated(self._destination, None if self._settings.elasticsearch.configured else self._stored)

    def _source(self, name: str) -> SourceSettings | None:
        return self._followed(name) or next(
            (each for each in assembly.source_list_of(self._settings).sources() if each.name == name), None
        )


def _not_indexed(what: str) -> NotIndexedError:
    return NotIndexedError(f"this {what} is not in the index", "it may have been moved or deleted; search again")
