"""From an indexed page to its file's bytes. No path ever comes from a request."""

import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Condition
from typing import BinaryIO

from cachetools import LRUCache, cached

from connector.documents import PageDocument
from connector.errors import BusyError, ChangedError, PagedexError, ParseError, SourceError, TooLargeError
from connector.execution.base import Cancelled, CancelToken, T, Task, WorkerLostError
from connector.ingest.extract.extractor import Extractor
from connector.model import GB, MB
from connector.originals.tasks import Unpack, checksum_of
from connector.parsers.base import Input, Parser
from connector.sources.opening import open_source
from connector.sources.settings import SourceSettings
from connector.strategies.attempt import Attempt, describe
from connector.strategies.base import parser_name, unavailability
from connector.strategies.builtin.classic import without_rendering
from connector.strategies.recipe import leaves
from connector.strategies.scope import OCR

_CONTAINER_BYTES = 256 * MB
_KEPT_BYTES = 1 * GB
_KEPT_COPIES = 16


class Copy:
    """A file's indexed bytes in a private folder, which is removed when nothing refers to the copy any more."""

    def __init__(self, scratch: Path, size: int) -> None:
        folder = tempfile.mkdtemp(prefix="shown-", dir=scratch)
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        self.path = Path(folder, "file")
        self.size = size


class Files:
    """A file is named by any of its pages. `lookup` gives a page for a `file.id`. Shared by any number of threads."""

    def __init__(
        self,
        extractor: Extractor,
        lookup: Callable[[str], PageDocument],
        source: Callable[[str], SourceSettings | None],
    ) -> None:
        self.extractor = extractor
        self._lookup = lookup
        self._source = source
        kept: LRUCache[str, Copy] = LRUCache(_KEPT_BYTES, lambda copy: max(copy.size, _KEPT_BYTES // _KEPT_COPIES))
        self.copy = cached(kept, key=lambda document: document.content.info.checksum, condition=Condition())(self._copy)

    def within_reach(self, document: PageDocument) -> PageDocument:
        """The file itself or, if it lies in one too large to unpack while someone waits, the outermost."""
        outer, reachable = document, True
        while parent := outer.placement.parent_id:
            outer = self._lookup(parent)
            reachable = reachable and outer.content.info.size <= _CONTAINER_BYTES
        return document if reachable else outer

    @contextmanager
    def open(self, document: PageDocument) -> Iterator[BinaryIO]:
        """A file in a source comes as it is now. A member is unpacked by a worker, and comes as it was indexed."""
        place = document.placement
        if place.member:
            copy = self.copy(document)
            with copy.path.open("rb") as stream:
                yield stream
            return
        if not (settings := self._source(place.source)):
            raise SourceError(f"this server does not have the source {place.source}", "add it to the configuration")
        with closing(open_source(settings)) as source:
            if not source.selects(place.path):
                raise SourceError(f"{place.virtual} is no longer a part of the source {place.source}")
            with source.open(place.path) as stream:
                yield stream

    def input_of(self, document: PageDocument, copy: Copy) -> Input:
        place, media_type, extractor = document.placement, document.content.info.media_type, self.extractor
        location = place.virtual[1:]
        return Input(copy.path, place.filename, media_type, location, None, extractor.limits, extractor.passwords)

    def run(self, task: Task[T]) -> T:
        """On the next free worker, since someone waits."""
        try:
            return self.extractor.executor.call(task, self.extractor.limits, CancelToken(urgent=True))
        except Cancelled:
            raise BusyError("the workers are stopping", "try again in a moment") from None
        except WorkerLostError as lost:
            raise ParseError(lost.message, lost.remedy) from None
        except PagedexError:
            raise
        except Exception as error:
            failure = describe(error)
            raise ParseError(failure.message, failure.remedy) from None

    def _copy(self, document: PageDocument) -> Copy:
        """Workers get a copy and not the file's path, at which a link could appear before they open it."""
        info = document.content.info
        copy = Copy(self.extractor.scratch, info.size)
        if parent := document.placement.parent_id:
            self._unpack(document, self._lookup(parent), copy.path)
        else:
            with self.open(document) as stream, copy.path.open("wb") as out:
                while out.tell() <= copy.size and (chunk := stream.read(MB)):
                    out.write(chunk)
        if not copy.path.exists() or checksum_of(copy.path) != info.checksum:
            raise ChangedError(
                "the file has changed since it was indexed", "search again once it has been indexed anew"
            )
        return copy

    def _unpack(self, member: PageDocument, parent: PageDocument, to: Path) -> None:
        if parent.content.info.size > _CONTAINER_BYTES:
            message = f"it lies in a file of over {_CONTAINER_BYTES // MB} MB"
            raise TooLargeError(message, f"open {parent.placement.filename}")
        container = self.copy(parent)
        source, errors = self.input_of(parent, container), []
        with tempfile.TemporaryDirectory(dir=to.parent) as spool:
            for parser in self._unpackers(parent, source):
                try:
                    if found := self.run(Unpack(Attempt(parser, source, Path(spool)), member.content.info)):
                        found.rename(to)
                        return
                except ParseError as error:
                    errors.append(error)
        if errors:
            raise errors[0]

    def _unpackers(self, parent: PageDocument, source: Input) -> list[Parser]:
        """The file's parsers without OCR, and with LibreOffice last. Those that gave its pages come first."""
        settings, used = self._source(parent.placement.source), parent.content.parse.parsers or ()
        strategy = settings.strategy if settings else None
        chosen = self.extractor.composite.choose(source.media_type, source.location, strategy)
        parsers = [without_rendering(each) for each in leaves(chosen.parser)] if chosen.parser else []
        usable = (each for each in parsers if each.name != OCR and not unavailability(each))
        return sorted(usable, key=lambda each: (each.name == "libreoffice", parser_name(each) not in used))
