"""What ingest asks about a source's permissions."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from connector.access.rules import ANY_READER, Rules
from connector.sources.base import Entry, Unreadable

UNKNOWN = "?"
"""The version of permissions that could not be read."""

_SEPARATOR = "\x1f"


class Reading(NamedTuple):
    """A file's rules now. `version` is what a listing would show for them."""

    rules: Rules
    version: str


class Permissions:
    """Permissions can change while all else in a fingerprint stays, so a listing's fingerprints are given a version.

    This class serves a source with `readers` alone. Subclasses narrow `limit` by each file's own permissions.
    """

    def __init__(self, readers: Iterable[str] | None) -> None:
        self.limit = ANY_READER if readers is None else Rules.only(readers)
        self._version = f"readers:{self.limit.id}"  # not that of an open folder, whose files have rules of their own

    def versioned(self, listing: Iterable[Entry | Unreadable]) -> Iterator[Entry | Unreadable]:
        """The listing with a version on each fingerprint. Raises `SourceError` if none of them can be read."""
        version, new = self._listed_version, tuple.__new__
        self._start_listing()
        for item in listing:
            if isinstance(item, Entry):
                path, size, modified, fingerprint, stamped = item
                item = new(Entry, (path, size, modified, f"{fingerprint}{_SEPARATOR}{version(path)}", stamped))
            yield item

    def read(self, path: bytes) -> Reading:
        """Raises `FileGoneError`, or `SourceError` if the file's permissions cannot be read."""
        return Reading(self.limit, self._version)

    def _start_listing(self) -> None:
        """Forget what an earlier listing saw."""

    def _listed_version(self, path: bytes) -> str:
        return self._version


def without_version(fingerprint: str) -> str:
    """The part of a fingerprint that stands for the file's bytes and attributes."""
    return fingerprint.partition(_SEPARATOR)[0]


def version_of(fingerprint: str) -> str:
    return fingerprint.partition(_SEPARATOR)[2]


def with_version(fingerprint: str, version: str) -> str:
    return f"{without_version(fingerprint)}{_SEPARATOR}{version}"
