"""The one door to what an index holds, for the Python API, the commands and the web routes alike."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

from connector.access.readers import Reader
from connector.api import assembly
from connector.api.advising import adviser
from connector.api.restriction import Policy, RestrictedIndex, may_open_now
from connector.api.upgrading import upgrade_if_outdated
from connector.config import Settings
from connector.documents import MEMBER, PageDocument
from connector.embeddings.base import Model
from connector.embeddings.opening import open_model
from connector.errors import AccessError, NotIndexedError
from connector.index.base import Index, PageSpan
from connector.index.query import highlight
from connector.index.results import Hit, Match, Results, Search
from connector.index.synonyms import Synonyms, load_synonyms
from connector.language.detection import page_language
from connector.model import Document

if TYPE_CHECKING:
    from connector.blocks.types import Block
    from connector.ingest.extract.extractor import Extractor
    from connector.ingest.sync.report import Problem
    from connector.originals.files import Files
    from connector.originals.marks import Box, Highlight
    from connector.originals.page_blocks import PageBlocks
    from connector.originals.pictures import Pictures
    from connector.originals.preview import Word
    from connector.sources.settings import SourceSettings

PICTURE_WIDTH = 1600
_PAGES_AT_ONCE = 200
_STATUS_SHARE_OF_TIME = 0.1
_SLOW_STATUS_SECONDS = 0.2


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


class Member(NamedTuple):
    """An attachment, or a file in an archive. `name` is its path in there, and `page` the number of its first page."""

    id: str
    name: str
    page: int
    size: int


class Retriever:
    """Files are named by `file.id`, and all that is given of one goes through `page`. Safe to share between threads.

    Without an `extractor`, it starts workers of its own when they are first needed, and `close` ends them. `followed`
    gives a daemon's settings for a source, which may hold secrets that are not stored.

    It shows everything, as its owner holds the data folder. `for_reader` gives a copy that shows less, so what is made
    on first use is kept in `_whole`, the original.
    """

    def __init__(
        self,
        settings: Settings,
        index: Index,
        extractor: Extractor | None = None,
        followed: Callable[[str], SourceSettings | None] = lambda name: None,
    ) -> None:
        self._settings = settings
        self._advise = adviser(settings)
        self._destination = assembly.destination_of(settings)
        self._stored = index
        self._in_daemon = extractor is not None
        self._extractor = extractor
        self._followed = followed
        self._originals: tuple[Files, Pictures, PageBlocks] | None = None
        self._recent_status: tuple[float, dict[str, Any]] = (0, {})
        self._resources = ExitStack()
        self._lock = Lock()
        self.policy = Policy(settings)
        self._whole = self
        self._reader: Reader | None = None
        self._admin = True

    def for_reader(self, reader: Reader | str | None, *, admin: bool = False) -> Retriever:
        """The same door for one reader, to whom a file that they may not open is not there. It is cheap to make."""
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
        original, source = self._files.within_reach(document), self._source(document.placement.source)
        highlight, continues = self._highlight_with_edges(query, match, document)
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
        from connector.ingest.members import members_of

        place = self.page(file_id).placement
        self._upgrade_ledger()
        rows = members_of(self._destination, place, limit, offset)
        return [Member(row.id, row.member.removeprefix(place.member + MEMBER), row.low, row.size) for row in rows]

    def blocks(self, file_id: str, number: int) -> Sequence[Block]:
        """What the page's Markdown is made from. A worker reads a PDF's page again; failing that, it is as indexed."""
        return self._page_blocks.blocks(self.page(file_id, number))

    def has_blocks(self, file_id: str, number: int) -> bool:
        """Whether the page's blocks can be had without a worker."""
        return not self._page_blocks.needs_worker(self.page(file_id, number))

    def is_drawn(self, file_id: str, number: int) -> bool:
        """Whether the page's picture and marks can be had without a worker."""
        return self.page(file_id, number) in self._pictures

    def enlarged_picture(self, file_id: str, number: int) -> tuple[bytes, str]:
        """The picture with up to twice the usual width, and its media type."""
        preview = self._pictures.enlarge(self.page(file_id, number))
        return preview.image, preview.media_type

    def picture(self, file_id: str, number: int, width: int = PICTURE_WIDTH) -> tuple[bytes, str]:
        """A slide, or the page of a PDF or a picture file, at most this wide, and its media type."""
        from connector.originals.pictures import narrowed

        preview = self._pictures.draw(self.page(file_id, number))
        return narrowed(preview, width), preview.media_type

    def marks(self, file_id: str, number: int, query: str, match: Match = "all") -> list[Box]:
        """Where the query matches on the page's picture."""
        from connector.originals.marks import marked_boxes, marked_comments

        document = self.page(file_id, number)
        preview, (highlight, _) = self._pictures.draw(document), self._highlight_with_edges(query, match, document)
        comments = marked_comments(self._highlight(query, match, document), preview.comments)
        return marked_boxes(highlight, preview.words) + comments

    def words(self, file_id: str, number: int) -> Sequence[Word]:
        """The words on the page's picture, in reading order."""
        return self._pictures.draw(self.page(file_id, number)).words

    def original(self, file_id: str) -> AbstractContextManager[BinaryIO]:
        """A file in a source comes as it is now. A member is unpacked by a worker, and comes as it was indexed."""
        document = self.page(file_id)
        source = self._source(document.placement.source)
        if self._reader and source and not may_open_now(self._reader, source, document.placement.path):
            raise _not_indexed("file")
        return self._files.open(document)

    def status(self, *, may_be_recent: bool = False) -> dict[str, Any]:
        """Counting a large ledger is slow. With `may_be_recent`, it gets a small share of time however often asked."""
        from connector.ingest.status import summary

        self.require_admin()
        self._upgrade_ledger()
        expires, counts = self._whole._recent_status
        if (began := time.monotonic()) >= expires or not may_be_recent:
            composite = self._extractor.composite if self._extractor else assembly.composite_of(self._settings)
            counts = summary(self._destination, assembly.source_list_of(self._settings), composite, self._advise)
            if (spent := time.monotonic() - began) > _SLOW_STATUS_SECONDS:
                self._whole._recent_status = began + spent / _STATUS_SHARE_OF_TIME, counts
        return {"index": self._stored.describe(), **counts}

    def failures(self, status: str | None = None) -> Iterator[Problem]:
        """Each file that is not wholly indexed, or else has this status. One thread reads it, and may stop early."""
        from connector.ingest.status import failures

        self.require_admin()
        self._upgrade_ledger()
        found = failures(self._destination, assembly.source_list_of(self._settings), status)
        return (problem.advised(self._advise) for problem in found)

    def visible_causes(self, causes: dict[str, list[str]]) -> dict[str, list[str]]:
        """Of the causes for which each source is not wholly indexed, those that this reader may know of."""
        return self.policy.visible_causes(self._reader, causes, admin=self._admin) if self._reader else causes

    def close(self) -> None:
        self._resources.close()

    @property
    def _index(self) -> Index | RestrictedIndex:
        return self._restricted(self._whole._upgraded)

    def _restricted(self, index: Index) -> Index | RestrictedIndex:
        return RestrictedIndex(index, self.policy.visibility(self._reader)) if self._reader else index

    @cached_property
    def _upgraded(self) -> Index:
        """In the present format. A daemon has the lock, and upgrades it when it first reaches it."""
        if not self._in_daemon:
            upgrade_if_outdated(self._destination, self._stored, ledger=False)
        return self._stored

    @property
    def _synonyms(self) -> Synonyms | None:
        return load_synonyms(Path(path)) if (path := self._settings.search.synonyms) else None

    def _configured(self, request: Search) -> Search:
        return replace(request, synonyms=self._synonyms, model=self._whole._model if request.match == "best" else None)

    @cached_property
    def _model(self) -> Model | None:
        return open_model(self._settings.embeddings) if self._settings.embeddings else None

    def _highlight(self, query: str, match: Match, document: PageDocument) -> Highlight:
        language = page_language(document.page.text, document.content.meta.get("language"))
        if match == "best":
            from connector.index.questions.passages import keyword_marker

            return partial(keyword_marker(Search(query, synonyms=self._synonyms), language).marks, language=language)
        return partial(highlight, query, language=language, synonyms=self._synonyms)

    def _highlight_with_edges(self, query: str, match: Match, document: PageDocument) -> tuple[Highlight, bool]:
        """It also marks the page's share of a match over a page break. The flag says whether one goes on after it."""
        from connector.originals.page_breaks import NEIGHBOURS, edges

        highlight, page = self._highlight(query, match, document), document.page
        numbers = range(
            max(page.number - NEIGHBOURS, 1), min(page.number + NEIGHBOURS, document.content.page_count) + 1
        )
        around = self._index.read(PageSpan(document.placement.file_id, numbers)) if query and len(numbers) > 1 else []
        before = "\n".join(each.page.text for each in around if each.page.number < page.number)
        after = "\n".join(each.page.text for each in around if each.page.number > page.number)
        found = edges(highlight, before, page.text, after)
        return found.added_to(highlight), bool(found.end)

    def _upgrade_ledger(self) -> None:
        """With it the embedded index, but not a server's: the ledger can be read while that is down."""
        if not self._in_daemon:
            upgrade_if_outdated(self._destination, None if self._settings.elasticsearch.configured else self._stored)

    def _source(self, name: str) -> SourceSettings | None:
        return self._followed(name) or next(
            (each for each in assembly.source_list_of(self._settings).sources() if each.name == name), None
        )

    @property
    def _files(self) -> Files:
        return self._whole._open_originals()[0]

    @property
    def _pictures(self) -> Pictures:
        return self._whole._open_originals()[1]

    @property
    def _page_blocks(self) -> PageBlocks:
        return self._whole._open_originals()[2]

    def _open_originals(self) -> tuple[Files, Pictures, PageBlocks]:
        from tempfile import TemporaryDirectory

        from connector.originals.files import Files
        from connector.originals.page_blocks import PageBlocks
        from connector.originals.pictures import Pictures

        with self._lock:
            if not self._extractor:
                settings, hold = self._settings.changed(cluster=""), self._resources.enter_context
                scratch = Path(hold(TemporaryDirectory(prefix="pagedex-")))
                composite = assembly.composite_of(settings)
                self._extractor = hold(closing(assembly.extractor_of(settings, composite, scratch)))
            if not self._originals:
                files = Files(self._extractor, self.page, self._source)
                self._originals = files, Pictures(files, PICTURE_WIDTH), PageBlocks(files)
            return self._originals


def _not_indexed(what: str) -> NotIndexedError:
    return NotIndexedError(f"this {what} is not in the index", "it may have been moved or deleted; search again")
