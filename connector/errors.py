"""The tree of errors. Each names its cause and, where there is one, the next step."""

from collections.abc import Sequence
from typing import ClassVar


class PagedexError(Exception):
    """Anything that Pagedex reports in one line rather than as a traceback."""

    exit_code: ClassVar[int] = 1

    def __init__(self, message: str, remedy: str | None = None) -> None:
        super().__init__(message, remedy)
        self.message = message
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.message} ({self.remedy})" if self.remedy else self.message


class ConfigError(PagedexError):
    """A wrong setting or argument."""

    exit_code = 2


class QueryError(PagedexError):
    """A query past a stated limit, or a filter whose value cannot be read."""

    exit_code = 2


class StoreError(PagedexError):
    """The index or the ledger cannot be used, and trying again will not help."""


class StoreUnavailableError(StoreError):
    """The index or the ledger cannot be used for now: an outage, a full disk, a write block."""


class IndexMissingError(StoreError):
    """The index has not been created yet, or was deleted."""


class LockedError(PagedexError):
    """Another process is writing to the same destination."""


class AccessError(PagedexError):
    """Whoever asks is not a known reader, or may not do this. A hidden file is never answered with it."""

    exit_code = 2


class ThrottledError(PagedexError):
    """Too many wrong passwords were tried."""


class DirectoryError(PagedexError):
    """The directory of accounts cannot be asked, so nobody's groups are known."""


class SourceError(PagedexError):
    """A source, or a file in it, cannot be listed or read."""


class FileGoneError(SourceError):
    """A listed file no longer exists."""


class NotIndexedError(PagedexError):
    """The index has no such file or page."""


class ChangedError(PagedexError):
    """The file's bytes are not those that were indexed."""


class BusyError(PagedexError):
    """No worker can be had for now."""


class ParseError(PagedexError):
    """A parser cannot read a file. `status` becomes the document's `parse.status`.

    `limits` names the fields of `Limits` that stood in the way. The file is read again when one of them changes, and
    raising them is the default remedy.
    """

    status: ClassVar[str] = "failed"
    transient: ClassVar[bool] = False
    limits: tuple[str, ...] = ()

    def __init__(self, message: str, remedy: str | None = None, *, limits: Sequence[str] = ()) -> None:
        if limits and not remedy:
            remedy = "raise " + " or ".join(f"limits.{name}" for name in limits)
        super().__init__(message, remedy)
        self.limits = tuple(limits)


class TransientParseError(ParseError):
    """A fault that is not the file's, such as a helper service that is down. The file is tried again."""

    transient = True


class EncryptedError(ParseError):
    """None of the configured passwords opens the file."""

    status = "encrypted"

    def __init__(
        self, message: str = "the file is encrypted", remedy: str | None = "add its password to parsing.passwords"
    ) -> None:
        super().__init__(message, remedy)


class TooLargeError(ParseError):
    """The file is past one of the limits."""

    status = "too_large"


class UnsupportedError(ParseError):
    """The file is sound, but of a kind that the parser does not read."""

    status = "unsupported"
