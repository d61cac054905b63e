"""What every source offers. Paths are bytes, relative to the source, with `/` between their parts and none first."""

import errno
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from connector.sources.selection import Selection
from connector.sources.settings import SourceSettings


class Entry(NamedTuple):
    """A listed file. While `fingerprint` stays the same, its bytes and attributes are taken to be the same.

    `stamped_ns` is the latest of the times in the fingerprint, or 0 if it tells all versions apart (an ETag).
    """

    path: bytes
    size: int
    modified_ns: int
    fingerprint: str
    stamped_ns: int


ARCHIVED = "it is in archive storage"
"""Why a file cannot be read until someone restores it."""


class ArchivedEntry(Entry):
    """A file that is listed as archived, and not as restored. Some stores let it be read all the same."""


class Unreadable(NamedTuple):
    """A folder, or a name in one, that could not be read. Nothing is known about `path` or what lies under it."""

    path: bytes
    cause: str
    remedy: str = "check its permissions"


def remedy_for(error: OSError) -> str:
    """For a file or folder that cannot be read."""
    if error.errno == errno.ENAMETOOLONG:
        return "shorten its name or those of the folders above it, or exclude it"
    return "check its permissions" if isinstance(error, PermissionError) else "check the disk that it is on"


def permissions(mode: int) -> int:
    """A file mode as FSCrawler stores it: the octal digits, read as a decimal number."""
    return int(f"{mode & 0o777:o}")


class Source(ABC):
    """A tree of files, which is only ever read. Every method may be called from any thread."""

    def __init__(self, settings: SourceSettings) -> None:
        self.settings = settings
        self.selection = Selection(settings.include, settings.exclude, settings.hidden, settings.sidecars)
        self._only = b""  # the file's name, if the source is one file

    @abstractmethod
    def walk(self, under: bytes = b"", skip: Collection[bytes] = ()) -> Iterator[Entry | Unreadable]:
        """The selected files at or under a path, leaving out the paths in `skip` and all under them.

        They come in the order of their paths' bytes, where an `Unreadable` may stand at `path` or at `path + b"/"`.
        If `under` is gone or excluded, nothing comes. Raises `SourceError` if the source itself cannot be listed.
        """

    @abstractmethod
    def stat(self, path: bytes) -> Entry:
        """The file as it is now, just as `walk` would give it. Raises `FileGoneError` or `SourceError`."""

    @abstractmethod
    def fetch(self, entry: Entry, scratch: Path) -> AbstractContextManager[Path]:
        """A local file with the entry's bytes: the file itself, or a copy in `scratch` that is removed afterwards."""

    @abstractmethod
    def open(self, path: bytes) -> AbstractContextManager[Any]:
        """A binary stream of a file to serve, never from outside the source, whatever links have appeared."""

    @abstractmethod
    def attributes(self, entry: Entry) -> dict[str, Any]:
        """The document's `attributes`: those of `owner`, `group` and `permissions` that the source knows."""

    @abstractmethod
    def real_path(self, path: bytes) -> str:
        """The document's `path.real`, without secrets."""

    @abstractmethod
    def url(self, path: bytes) -> str:
        """The document's `file.url`: from `link_prefix` if there is one, percent-encoded, without secrets."""

    def selects(self, path: bytes) -> bool:
        """Whether `walk` would list a file at this path, going by its name alone."""
        return path == self._only if self._only else self.selection.selects(path)

    def enters(self, path: bytes) -> bool:
        """Whether `walk` would look into a folder at this path, going by its name alone."""
        return not path if self._only else self.selection.enters(path)

    def _steps(self, path: bytes) -> list[bytes]:
        """The parts of a path that stays inside the source."""
        steps = path.split(b"/")
        if b"\0" in path or not {b"", b".", b".."}.isdisjoint(steps) or self._only not in (b"", path):
            raise FileNotFoundError(errno.ENOENT, "not a file of this source")
        return steps

    def link(self, path: bytes) -> str | None:
        """The file's address under `link_prefix`, if there is one."""
        prefix = self.settings.link_prefix
        if not prefix:
            return None
        return prefix + ("" if prefix.endswith(("/", "=")) else "/") + quote(path)

    def local_root(self) -> Path | None:
        """The folder that paths are relative to, if it is on this machine and so can be watched."""
        return None

    def mount_points(self, expected: Collection[bytes] = ()) -> set[bytes]:
        """The folders on which a disk is mounted now. An automounter is first asked for those that are `expected`."""
        return set()

    def close(self) -> None:  # noqa: B027
        """Drop connections."""
