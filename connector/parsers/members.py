"""What archives and mailboxes share: their members' names, the limits, and the report of what could not be read."""

from collections.abc import Sequence

from connector.errors import EncryptedError, ParseError, TooLargeError, UnsupportedError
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
        self._entries = self._bytes = self.members = 0

    def entries(self, count: int = 1) -> None:
        self._entries += count
        if self._entries > (most := _ENTRIES_PER_MEMBER * self._max_members):
            raise TooLargeError(f"it holds over {most:,} files, folders and links", limits=["max_members"])

    def member(self, size: int) -> None:
        self.members += 1
        self._bytes += size
        if self.members > self._max_members:
            raise TooLargeError(f"it holds over {self._max_members:,} files", limits=["max_members"])
        self.check_size(self._bytes)

    def excess(self, size: int) -> TooLargeError | None:
        """Why a member of this size is left out, if it is past the limit by itself. The others are still read."""
        return TooLargeError(f"unpacks to over {self.budget:,} bytes", limits=EXPANSION) if size > self.budget else None

    def check_size(self, size: int) -> None:
        if size > self.budget:
            raise TooLargeError(f"it unpacks to over {self.budget:,} bytes", limits=EXPANSION)


class DamageError(ParseError):
    """Stored bytes cannot be unpacked. Unlike an `OSError`, it is never about the disk."""

    def __init__(self, message: str, remedy: str | None = RESTORE) -> None:
        super().__init__(message, remedy)


def summary(failures: Sequence[tuple[str, ParseError]], total: int) -> ParseError:
    """One error for the members that cannot be read. A missing password comes first, as it has the simplest remedy."""
    errors = [error for _, error in failures]
    first = next((error for error in errors if isinstance(error, EncryptedError)), errors[0])
    named = ", ".join(f"{name} ({error.message})" for name, error in failures[:_NAMES_SHOWN])
    rest = f" and {len(failures) - _NAMES_SHOWN:,} more" if len(failures) > _NAMES_SHOWN else ""
    message = f"{len(failures):,} of its {total:,} files cannot be read: {named}{rest}"
    if isinstance(first, EncryptedError):
        return EncryptedError(message, first.remedy)
    whole = (kind for kind in (TooLargeError, UnsupportedError) if sum(isinstance(e, kind) for e in errors) == total)
    limits = sorted({limit for error in errors for limit in error.limits})
    return next(whole, ParseError)(message, first.remedy, limits=limits)
