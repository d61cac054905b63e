"""What differs between a listing and the ledger: a pure merge of two ordered streams."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from connector.errors import SourceError
from connector.sources.base import Entry, Unreadable


class Visit(NamedTuple):
    """A file that is new, or whose fingerprint differs."""

    entry: Entry
    known: bool


class Gone(NamedTuple):
    """A known file that was not listed. It may lie under something unreadable."""

    path: bytes


class Listed(NamedTuple):
    """The listing is complete, with this many files that need no visit."""

    unchanged: int


def plan(
    listing: Iterable[Entry | Unreadable], known: Iterable[tuple[bytes, str]]
) -> Iterator[Visit | Gone | Unreadable | Listed]:
    """`known` holds (path, fingerprint). Both must be in the order of the paths' bytes."""
    remaining = iter(known)
    path, fingerprint = next(remaining, (None, ""))
    previous, unchanged = b"", 0
    for item in listing:
        if isinstance(item, Unreadable):
            yield item
            continue
        listed = item.path
        if listed <= previous:
            raise SourceError(f"the listing is out of order at {listed!r}", "run again; nothing was deleted")
        previous = listed
        while path is not None and path < listed:
            yield Gone(path)
            path, fingerprint = next(remaining, (None, ""))
        if path != listed:
            yield Visit(item, known=False)
            continue
        if fingerprint == item.fingerprint and fingerprint:
            unchanged += 1
        else:
            yield Visit(item, known=True)
        path, fingerprint = next(remaining, (None, ""))
    if path is not None:
        yield Gone(path)
        yield from (Gone(path) for path, _ in remaining)
    yield Listed(unchanged)


def reason_to_hold(*, lost: int, had: int, deleted: int, empty: bool, max_deletes: int | None) -> str | None:
    """Why deletions wait for `--allow-mass-delete`, if they do.

    A file that was renamed is not `deleted`, and a deleted one is not `lost` while its bytes are still in the source.
    """
    if deleted and empty:
        return "the source is suddenly empty"
    if had > 20 and lost * 2 > had:
        return f"{lost:,} of its {had:,} files are gone"
    if max_deletes is not None and deleted > max_deletes:
        return f"{deleted:,} files are gone, over limits.max_deletes"
    return None
