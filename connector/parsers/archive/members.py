"""What all archives share: their members' names, the limits, and the report of what could not be read."""

from collections.abc import Sequence

from connector.errors import ParseError, TooLargeError
from connector.model import EXPANSION
from connector.parsers.base import Input

RESTORE = "restore the archive, or fetch it again"

_SYSTEM_FILES = frozenset({"__macosx", ".ds_store", "thumbs.db", "desktop.ini", ".appledouble"})
_ENTRIES_PER_MEMBER = 2  # folders and links are entries but not members
_NAMES_SHOWN = 3


def member_name(stored: str) -> str | None:
    """A relative path with forward slashes, or `None` for what an operating system leaves behind."""
    parts = [part for part in stored.replace("\\", "/").split("/") if part not in {"", ".", ".."}]
    if any(part.lower() in _SYSTEM_FILES or part.startswith("._") for part in parts):
        return None
    return "/".join(parts) or "unnamed"


class MemberCounter:
    """Counts what an archive declares, and refuses it as soon as that is past a limit."""

    def __init__(self, source: Input) -> None:
        self.budget = source.limits.expansion_budget(source.path.stat().st_size)
        self._max_members = source.limits.max_members
        self._entries = self._members = self._bytes = 0

    def entries(self, count: int = 1) -> None:
        self._entries += count
        if self._entries > (most := _ENTRIES_PER_MEMBER * self._max_members):
            raise TooLargeError(f"it holds over {most:,} files, folders and links", limits=["max_members"])

    def member(self, size: int) -> None:
        self._members += 1
        self._bytes += size
        if self._members > self._max_members:
            raise TooLargeError(f"it holds over {self._max_members:,} files", limits=["max_members"])
        self.check_size(self._bytes)

    def check_size(self, size: int) -> None:
        if size > self.budget:
            raise TooLargeError(f"it unpacks to over {self.budget:,} bytes", limits=EXPANSION)


class DamageError(ParseError):
    """Stored bytes cannot be unpacked. Unlike an `OSError`, it is never about the disk."""

    def __init__(self, message: str, remedy: str | None = RESTORE) -> None:
        super().__init__(message, remedy)


def some_of(names: Sequence[str]) -> str:
    rest = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {rest:,} more" if rest > 0 else "")
