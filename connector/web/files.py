"""From an indexed id to the file's bytes. No path ever comes from a request."""

import hashlib
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Condition
from typing import BinaryIO

from cachetools import LRUCache, cached

from connector.documents import MEMBER, split_path
from connector.errors import SourceError, TooLargeError
from connector.execution.base import CancelToken
from connector.execution.runner import IsolatedRunner
from connector.execution.threads import Threads
from connector.index.base import PageSpan
from connector.ingest.extract.members import distinct_names
from connector.model import GB, MB, Document
from connector.parsers.base import Input
from connector.sources.opening import open_source
from connector.web.backend import Backend
from connector.web.faults import ChangedError, NotIndexedError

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
    """A file is named by any of its page documents. Shared by any number of threads."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        kept: LRUCache[str, Copy] = LRUCache(_KEPT_BYTES, lambda copy: max(copy.size, _KEPT_BYTES // _KEPT_COPIES))
        self.copy = cached(kept, key=_checksum, condition=Condition())(self._copy)

    def page(self, file_id: str, number: int | None = None) -> Document:
        """The page of this number, or else the file's first document."""
        numbers = range(2) if number is None else range(number, number + 1)
        if found := self._backend.index.read(PageSpan(file_id, numbers)):
            return found[0].as_json()
        what = "file" if number is None else "page"
        raise NotIndexedError(f"this {what} is not in the index", "it may have been moved or deleted; search again")

    def within_reach(self, document: Document) -> Document:
        """The file itself or, if it lies in one too large to unpack while someone waits, the outermost."""
        outer, reachable = document, True
        while parent := outer["file"].get("parent_id"):
            outer = self.page(parent)
            reachable = reachable and outer["file"]["filesize"] <= _CONTAINER_BYTES
        return document if reachable else outer

    @contextmanager
    def open(self, document: Document) -> Iterator[BinaryIO]:
        """A file in a source comes as it is now. A member is unpacked by a worker, and comes as it was indexed."""
        if "parent_id" in document["file"]:
            copy = self.copy(document)
            with copy.path.open("rb") as stream:
                yield stream
            return
        name, virtual = document["source"], document["path"]["virtual"]
        located = split_path(document["path"]["relative"], virtual)
        if not (settings := self._backend.source(name)):
            raise SourceError(f"this server does not have the source {name}", "add it to the configuration")
        with closing(open_source(settings)) as source:
            if not source.selects(located[0]):
                raise SourceError(f"{virtual} is no longer a part of the source {name}")
            with source.open(located[0]) as stream:
                yield stream

    def input_of(self, document: Document, copy: Copy) -> Input:
        file, location, extractor = document["file"], document["path"]["virtual"][1:], self._backend.extractor
        return Input(
            copy.path, file["filename"], file["content_type"], location, None, extractor.limits, extractor.passwords
        )

    def _copy(self, document: Document) -> Copy:
        """Workers get a copy and not the file's path, at which a link could appear before they open it."""
        copy = Copy(self._backend.extractor.scratch, document["file"]["filesize"])
        if "parent_id" in document["file"]:
            self._unpack(document, copy.path)
        else:
            with self.open(document) as stream, copy.path.open("wb") as out:
                while out.tell() <= copy.size and (chunk := stream.read(MB)):
                    out.write(chunk)
        with copy.path.open("rb") as copied:
            if hashlib.file_digest(copied, "sha256").hexdigest() != document["file"].get("checksum"):
                raise _changed()
        return copy

    def _unpack(self, document: Document, to: Path) -> None:
        """Run the parent through its parser once more, and keep this one of its members."""
        parent, extractor = self.page(document["file"]["parent_id"]), self._backend.extractor
        if parent["file"]["filesize"] > _CONTAINER_BYTES:
            message = f"it lies in a file of over {_CONTAINER_BYTES // MB} MB"
            raise TooLargeError(message, f"open {parent['file']['filename']}")
        container, settings = self.copy(parent), self._backend.source(parent["source"])
        source = self.input_of(parent, container)
        parser = extractor.composite.choose(
            source.media_type, source.location, settings.strategy if settings else None
        ).parser
        wanted = document["path"]["virtual"].removeprefix(parent["path"]["virtual"] + MEMBER)
        with tempfile.TemporaryDirectory(dir=to.parent) as spool, closing(Threads(1)) as threads:
            runner = IsolatedRunner(extractor.executor, threads, CancelToken(urgent=True), Path(spool))
            members = runner.run(parser, source).members if parser else ()
            named = dict(zip(distinct_names(member.name for member in members), members, strict=True))
            if wanted not in named:
                raise _changed()
            named[wanted].path.rename(to)


def _checksum(document: Document) -> str:
    return str(document["file"].get("checksum"))


def _changed() -> ChangedError:
    return ChangedError("the file has changed since it was indexed", "search again once it has been indexed anew")
