"""Where a file stands: all that its documents say apart from its bytes."""

import hashlib
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import TypeAlias

from connector.access.rules import Rules
from connector.documents import Placement, timestamp
from connector.model import display_path
from connector.sources.base import Entry, Source
from connector.sources.path_tags import path_tags

Pairs: TypeAlias = Sequence[tuple[str, str]]

_LAST_SECOND = 253_402_300_799  # of the year 9999


def placement_of(
    source: Source, entry: Entry, *, readable: bool = True, access: Rules | None = None, sidecars: Iterable[Pairs] = ()
) -> Placement:
    """Nothing more is asked of the source about a file that is not `readable`. `sidecars` has the nearest last."""
    settings = source.settings
    from_path = list(path_tags(settings.path_tags, f"/{display_path(entry.path)}"))
    seconds = min(max(entry.modified_ns // 10**9, -(2**33)), _LAST_SECOND)
    return Placement(
        source.settings.name,
        entry.path,
        source.real_path(entry.path),
        source.url(entry.path),
        timestamp(datetime.fromtimestamp(seconds, UTC)),
        source.attributes(entry) if readable else {},
        _tags(settings.tags.items(), [from_path, *sidecars]),
        access=access,
    )


def _tags(own: Iterable[tuple[str, str]], layers: Iterable[Pairs]) -> tuple[str, ...]:
    """A key in a later layer replaces the same key before it. Bare words, which have no key, add up."""
    pairs = list(own)
    for layer in filter(None, layers):
        replaced = {key.casefold() for key, _ in layer if key}
        pairs = [pair for pair in pairs if pair[0].casefold() not in replaced] + [pair for pair in layer if pair[1]]
    return tuple(sorted({f"{key}={value}" if key else value for key, value in pairs}))


def digest(placement: Placement) -> str:
    """What the ledger keeps of a placement. It differs whenever the documents would."""
    said = (placement.real, placement.url, placement.modified, placement.attributes, list(placement.tags))
    rules = placement.access.id if placement.access else ""
    return hashlib.blake2b((ascii(said) + rules).encode(), digest_size=8).hexdigest()
