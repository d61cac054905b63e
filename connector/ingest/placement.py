"""Where a file stands: all that its documents say apart from its bytes."""

import hashlib
from datetime import UTC, datetime

from connector.access.rules import Rules
from connector.documents import Placement, timestamp
from connector.sources.base import Entry, Source

_LAST_SECOND = 253_402_300_799  # of the year 9999


def placement_of(source: Source, entry: Entry, *, readable: bool = True, access: Rules | None = None) -> Placement:
    """Nothing more is asked of the source about a file that is not `readable`."""
    seconds = min(max(entry.modified_ns // 10**9, -(2**33)), _LAST_SECOND)
    return Placement(
        source.settings.name,
        entry.path,
        source.real_path(entry.path),
        source.url(entry.path),
        timestamp(datetime.fromtimestamp(seconds, UTC)),
        source.attributes(entry) if readable else {},
        tuple(sorted(f"{key}={value}" for key, value in source.settings.tags.items())),
        access=access,
    )


def digest(placement: Placement) -> str:
    """What the ledger keeps of a placement. It differs whenever the documents would."""
    said = (placement.real, placement.url, placement.modified, placement.attributes, list(placement.tags))
    rules = placement.access.id if placement.access else ""
    return hashlib.blake2b((ascii(said) + rules).encode(), digest_size=8).hexdigest()
