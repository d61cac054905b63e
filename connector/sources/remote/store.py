"""What all remote stores share: walking, fetching and serving through an fsspec file system."""

import shutil
import tempfile
from abc import abstractmethod
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar
from urllib.parse import quote

from connector.errors import FileGoneError, PagedexError, SourceError
from connector.model import display_path
from connector.sources.base import Entry, Source, Unreadable
from connector.sources.locations import without_secrets
from connector.sources.remote.connections import Connections, is_gone
from connector.sources.remote.options import Options
from connector.sources.settings import SourceSettings

T = TypeVar("T")
CHUNK = 4 << 20
Kind = Literal["file", "folder", "other"]


class Listed(NamedTuple):
    """A name in a store. `version` is whatever else changes with a file: an ETag, a change time, a mode.

    A folder has an `identity` where the server shows a link to a folder as that folder.
    """

    name: bytes
    kind: Kind
    size: int = 0
    modified_ns: int = 0
    version: str = ""
    stamped_ns: int = 0
    identity: str = ""


class RemoteSource(Source):
    """A store says how to connect, and how to list, and how to describe or read the file at a place.

    A place is a path from the top of the store, as `path` is from the top of the source.
    """

    access_remedy = "check the credentials in the source's options, and what they may read"

    def __init__(self, settings: SourceSettings, options: Options, origin: str, location: bytes) -> None:
        super().__init__(settings)
        self.options = options
        self.connections = Connections(self._connect, self._disconnect, options.retries)
        self._origin = origin
        self._location = location
        self._top_is_known = False

    @abstractmethod
    def _connect(self) -> Any:
        """A new file system that caches nothing. Raises `SourceError` if trying again will not help."""

    def _disconnect(self, fs: Any) -> None:
        """Drop what `_connect` made."""

    @abstractmethod
    def _describe(self, fs: Any, place: bytes) -> Listed:
        """One name, exactly as a listing shows it."""

    def _top(self, fs: Any, place: bytes) -> Listed:
        """What the source's URL leads to."""
        return self._describe(fs, place)

    @abstractmethod
    def _stream(self, fs: Any, place: bytes) -> Any:
        """An open binary file."""

    def _read(self, stream: Any, offset: int, size: int) -> bytes:
        """The next bytes of a file that is being copied."""
        return bytes(stream.read(size))

    def fault(self, error: Exception, place: bytes) -> PagedexError:
        """A client's error as one line."""
        if isinstance(error, PagedexError):
            return error
        if is_gone(error):
            cause, remedy = "not found", "check the source's URL"
        else:
            cause = self.options.scrub(getattr(error, "strerror", None) or str(error) or type(error).__name__)
            denied = isinstance(error, PermissionError)
            remedy = self.access_remedy if denied else "check the URL, and that the server is up and within reach"
        return SourceError(f"{self._origin}{display_path(place)}: {cause}", remedy)

    def _check_top(self) -> Listed:
        """Make sure that the source is there, and learn whether it is one file."""
        try:
            top = self.connections.call(lambda fs: self._top(fs, self._location))
        except Exception as error:
            raise self.fault(error, self._location) from None
        if top.kind == "other":
            raise SourceError(f"{without_secrets(self.settings.url)}: neither a folder nor a regular file")
        self._only = self._location.rpartition(b"/")[2] if top.kind == "file" else b""
        self._top_is_known = True
        return top

    def _place(self, path: bytes) -> bytes:
        return self._location if self._only else self._prefix + path

    @property
    def _prefix(self) -> bytes:
        return self._location + b"/" if self._location else b""

    def _entry(self, path: bytes, listed: Listed) -> Entry:
        size, modified = listed.size, listed.modified_ns
        if self.settings.hints == "mtime":
            return Entry(path, size, modified, f"{size}:{modified}", modified)
        return Entry(path, size, modified, f"{size}:{modified}:{listed.version}", listed.stamped_ns)

    def walk(self, under: bytes = b"", skip: Collection[bytes] = ()) -> Iterator[Entry | Unreadable]:
        top = self._check_top()
        if not self._only:
            yield from self._tree(top, under, frozenset(skip))
        elif under in (b"", self._only) and self._only not in skip:
            yield self.stat(self._only)

    @abstractmethod
    def _tree(self, top: Listed, under: bytes, skip: frozenset[bytes]) -> Iterator[Entry | Unreadable]:
        """The walk of a source that is not one file."""

    @contextmanager
    def _reading(self, path: bytes) -> Iterator[bytes]:
        """The file's place. A file is gone only if the source is still there."""
        if not self._top_is_known:
            self._check_top()
        place = self._place(path)
        try:
            self._steps(path)
            yield place
        except Exception as error:
            if not is_gone(error):
                raise self.fault(error, place) from None
            self._check_top()
            raise FileGoneError(f"{self.real_path(path)}: not found") from None

    def _file(self, fs: Any, place: bytes) -> Listed:
        listed = self._describe(fs, place)
        if listed.kind != "file":
            raise FileNotFoundError
        return listed

    def _open_inside(self, fs: Any, place: bytes) -> Any:
        return self._stream(fs, place)

    def stat(self, path: bytes) -> Entry:
        with self._reading(path) as place:
            return self._entry(path, self.connections.call(lambda fs: self._file(fs, place)))

    def ask(self, path: bytes, question: Callable[[Any, bytes], T]) -> T:
        """The answer of `question(fs, place)` about a file. Raises `FileGoneError` or `SourceError`."""
        with self._reading(path) as place:
            return self.connections.call(lambda fs: question(fs, place))

    def _download(self, fs: Any, entry: Entry, copy: Path) -> None:
        """No more than the listed size is written, however the file grows."""
        place = self._place(entry.path)
        with self._open_inside(fs, place) as stream, copy.open("wb") as out:
            copied = 0
            while copied < entry.size and (chunk := self._read(stream, copied, min(CHUNK, entry.size - copied))):
                copied += out.write(chunk)
            whole = copied == entry.size and not stream.read(1)
        if not whole:
            if self._file(fs, place).size == entry.size:
                raise ConnectionError("the download was cut short")
            raise SourceError(f"{self.real_path(entry.path)}: changed while it was being read")

    @contextmanager
    def fetch(self, entry: Entry, scratch: Path) -> Iterator[Path]:
        if shutil.disk_usage(scratch).free < entry.size:
            raise SourceError(f"{self.real_path(entry.path)}: no room for a copy", f"free space in {scratch}")
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            copy = Path(folder, "copy")
            with self._reading(entry.path):
                self.connections.call(lambda fs: self._download(fs, entry, copy))
            yield copy

    @contextmanager
    def open(self, path: bytes) -> Iterator[Any]:
        def start() -> tuple[Any, ExitStack]:
            with ExitStack() as borrowed:
                stream = self._open_inside(borrowed.enter_context(self.connections.borrow()), place)
                return stream, borrowed.pop_all()

        with self._reading(path) as place:
            stream, borrowed = self.connections.retrying(start)
        with borrowed:
            try:
                yield stream
            finally:
                with suppress(Exception):
                    stream.close()

    def attributes(self, entry: Entry) -> dict[str, Any]:
        return {}

    def real_path(self, path: bytes) -> str:
        return self._origin + display_path(self._place(path))

    def url(self, path: bytes) -> str:
        return self.link(path) or self._origin + quote(self._place(path))

    def close(self) -> None:
        self.connections.close()
